"""What a visitor does to their graph. Its text is the one source of truth, and every edit rewrites it.

The browser numbers each action, and repeats it until we confirm that number (web/graph_outbox.js). So actions take
effect once each and in order, however quickly they come and however slow the network is.
"""

import base64
import binascii
import secrets
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from simcore.core.inputs import InputError, quote
from simcore.graphs import edits
from simcore.graphs.attributes import variable_name
from simcore.graphs.diagram import Diagram, Role
from simcore.graphs.merge import merged
from simcore.graphs.source import Example, decode
from simcore.ui import work
from simcore.ui.view import View

ROLE_TOOLS: dict[str, Role] = {"Hide": "latent", "Exposure": "exposure", "Outcome": "outcome"}
NODE_TOOLS = {"Adjust": edits.choose, "Binary": edits.toggle_binary, "Remove": edits.remove_variable}
MOST_UNDOS = 30
SETTINGS = ("example", "graph", "term")  # `graph` is None until the example is changed


class Desk:
    def __init__(self, view: View, examples: Mapping[str, Example]) -> None:
        self.view, self.examples = view, examples
        self.session = secrets.token_hex(8)  # a browser's numbers count only for the session that it gave them to
        self.done = 0
        self.refusal = ""  # of the latest actions
        self.saved: tuple[int, str] | None = None  # the number of a Save, and its file
        self.earlier: list[dict[str, Any]] = []
        self.undone: list[dict[str, Any]] = []
        self.before_clicks: list[str] = []  # texts that differ from the present one only by edits to the picture
        self.lock = threading.Lock()  # a page's run may start before the last has stopped

    @property
    def text(self) -> str:
        return self.examples[self.view["example"]].text if self.view["graph"] is None else self.view["graph"]

    @property
    def receipt(self) -> dict[str, object]:
        return {"session": self.session, "done": self.done}

    def take(self, sent: object) -> None:
        """Carry out those of the browser's actions that are new."""
        match sent:
            case {"session": self.session, "first": int(first), "actions": list(actions)}:
                with self.lock:
                    if self.saved and self.saved[0] < first:
                        self.saved = None
                    if new := [(number, action) for number, action in enumerate(actions, first) if number > self.done]:
                        self._carry_out(new)

    def _carry_out(self, actions: list[tuple[int, object]]) -> None:
        refusals = []
        for number, action in actions:
            try:
                self._act(number, action)
            except InputError as error:
                refusals.append(str(error))
            except Exception:
                self.done = number  # or else every later run would meet the same fault
                raise
            self.done = number
        self.refusal = " ".join(dict.fromkeys(refusals))

    def _act(self, number: int, action: object) -> None:
        match action:
            case ["text", str(text), str(base)] if text not in (self.text, base):
                self._type(text, base)
            case ["example", str(name)] if name in self.examples:
                self._replace(example=name, graph=None, term="")
            case ["load", str(name), str(content)]:
                try:
                    self._replace(graph=decode(base64.b64decode(content), name))
                except binascii.Error:
                    raise InputError(f"{quote(name)} was damaged on its way. Load it again.") from None
            case ["save"]:
                self.saved = number, work.once(edits.saved, self.text, slow=False)
            case ["undo"]:
                self._step(self.earlier, self.undone)
            case ["redo"]:
                self._step(self.undone, self.earlier)
            case ["term", str(term)]:
                self.view.set(term=term)
            case ["regress", str(term), list(names)]:
                self._edit(edits.regress, term, list(map(str, names)))
            case ["add", str(name)]:
                self._edit(edits.add_variable, name)
            case ["rename", str(old), str(new)]:
                self._edit(edits.rename, old, new)
                if self.view["term"] == old:
                    self.view.set(term=variable_name(new))
            case ["move", str(name), x, y]:
                self._edit(edits.move, name, x, y)
            case ["arrow", str(source), str(target)]:
                self._edit(edits.add_arrow, source, target)
            case ["beta", list(key), str(beta)]:
                self._edit(edits.set_beta, tuple(key), beta)
            case ["unlink", list(key)]:
                self._edit(edits.remove_link, *key)
            case ["node", str(name), str(tool)] if tool in NODE_TOOLS:
                self._edit(NODE_TOOLS[tool], name)
            case ["node", str(name), str(tool)] if tool in ROLE_TOOLS:
                self._edit(edits.toggle_role, name, ROLE_TOOLS[tool])

    def _type(self, text: str, base: str) -> None:
        """`base` is what the box held when the typing began. The answer to a click may not have reached it by then."""
        if base == self.text:
            return self._replace(graph=text)
        if base in self.before_clicks:
            with suppress(InputError):
                self._replace(graph=work.once(merged, base, self.text, text, slow=False))
                self.before_clicks = [text]
                return None
        self._replace(graph=text)
        raise InputError(
            "You began typing before your last change reached the text, and the two could not be joined. "
            "Your typing is kept. Make that change again, or go back to it with Undo."
        )

    def _edit(self, change: Callable[..., Diagram], *arguments: Any) -> None:
        before = [*self.before_clicks, self.text]
        self._replace(graph=work.once(edits.edited, self.text, change, *arguments, slow=False))
        self.before_clicks = before[-MOST_UNDOS:]

    def _replace(self, **settings: object) -> None:
        self.earlier = [*self.earlier[1 - MOST_UNDOS :], self.view.pick(*SETTINGS)]
        self.undone, self.before_clicks = [], []
        self.view.set(**settings)

    def _step(self, source: list[dict[str, Any]], target: list[dict[str, Any]]) -> None:
        if source:
            target.append(self.view.pick(*SETTINGS))
            self.before_clicks = []
            self.view.set(**source.pop())
