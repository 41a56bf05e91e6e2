"""The widgets that change a graph. Its text is the one source of truth, and every edit rewrites it."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from simcore.graphs import edits
from simcore.graphs.diagram import Diagram, Role
from simcore.graphs.source import decode
from simcore.graphs.writer import write_graph
from simcore.inputs import InputError
from simcore.lessons.gallery import GALLERY
from simcore.lessons.own_graph import edited, is_large
from simcore.ui import work
from simcore.ui.live import component
from simcore.ui.view import View

ROLE_TOOLS: dict[str, Role] = {"Adjust": "adjusted", "Hide": "latent", "Exposure": "exposure", "Outcome": "outcome"}
HINTS = {
    "Adjust": "Click a variable to adjust for it, or to stop. Drag it to move it.",
    "Hide": "Click a variable to hide it from the analyst, or to show it.",
    "Exposure": "Click the variable whose effect you want.",
    "Outcome": "Click the outcome.",
    "Binary": "Click a variable to make it binary, or continuous again.",
    "Arrow": "Click a cause, then its effect.",
    "Remove": "Click a variable or an arrow to remove it.",
}
MOST_UNDOS = 30


class GraphEditor:
    """For a view with the settings `example`, `graph` and `term`. `graph` is None until the example is changed."""

    def __init__(self, view: View) -> None:
        self.view, self.state = view, st.session_state
        self.history: list[dict[str, Any]] = self.state.setdefault("graph.history", [])

    @property
    def text(self) -> str:
        return GALLERY[self.view["example"]].text if self.view["graph"] is None else self.view["graph"]

    def _replace(self, **settings: object) -> None:
        self.history[:] = [*self.history[1 - MOST_UNDOS :], self.view.pick("example", "graph")]
        self.view.set(**settings)

    def _undo(self) -> None:
        if self.history:
            self.view.set(**self.history.pop())

    def edit(self, change: Callable[..., Diagram], *arguments: Any) -> None:
        try:
            commented = re.search(r"#|//|/\*", re.sub(r'"[^"\n]*"', "", self.text))
            self._replace(graph=work.once(edited, self.text, change, *arguments, slow=is_large(self.text)))
            if commented:
                self.view.say("The edit rewrote the text without its comments. Undo brings them back.")
        except InputError as error:
            self.view.say(str(error))

    def gallery(self) -> None:
        self.state["graph.example"] = self.view["example"] if self.view["graph"] is None else None
        st.selectbox(
            "Start from",
            list(GALLERY),
            format_func=lambda name: GALLERY[name].title,
            placeholder="Your own graph",
            label_visibility="collapsed",
            key="graph.example",
            on_change=lambda: self._replace(
                example=self.state["graph.example"] or self.view["example"], graph=None, term=""
            ),
        )

    def text_box(self) -> None:
        self.state["graph-text"] = self.text
        label = "dagitty text (Ctrl+Enter applies it)"
        st.text_area(
            label, height=350, key="graph-text", on_change=lambda: self._replace(graph=self.state["graph-text"])
        )

    def files(self, diagram: Diagram | None) -> None:
        def load() -> None:
            try:
                if file := self.state["graph.file"]:
                    self._replace(graph=decode(file.getvalue(), file.name))
            except InputError as error:
                self.view.say(str(error))

        with st.container(horizontal=True, gap="xsmall"):
            st.button("Undo", disabled=not self.history, on_click=self._undo)
            saved = partial(write_graph, diagram, versioned=True) if diagram else self.text.encode(errors="replace")
            st.download_button("Save", saved, "graph.dagitty.txt", "text/plain", on_click="ignore")
            with st.popover("Load"):
                st.file_uploader("A file of dagitty text", key="graph.file", on_change=load, max_upload_size=1)

    def tools(self) -> str:
        options: dict[str, Any] = {"default": "Adjust", "required": True, "label_visibility": "collapsed"}
        return (
            st.segmented_control("What a click does", list(HINTS), key="graph-tool", size="small", **options)
            or "Adjust"
        )

    def clickable(self, html: str, key: str, tool: str) -> None:
        def acted() -> None:
            self._act(st.session_state[key].get("acted"), tool)

        component("editor")(key=key, data={"html": html, "pairs": tool == "Arrow"}, on_acted_change=acted)

    def _act(self, action: object, tool: str) -> None:
        match action, tool:
            case ["term", str(term)], _:
                self.view.set(term=term)
            case ["regress", str(term), list(names)], _:
                self.edit(edits.regress, term, list(map(str, names)))
            case ["move", str(name), x, y], _:
                self.edit(edits.move, name, x, y)
            case ["arrow", str(source), str(target)], _:
                self.edit(edits.add_arrow, source, target)
            case ["link", *key], "Remove":
                self.edit(edits.remove_link, *key)
            case ["link", *key], _:
                self.state["graph.chosen_link"] = tuple(key)
            case ["node", str(name)], "Remove":
                self.edit(edits.remove_variable, name)
            case ["node", str(name)], "Binary":
                self.edit(edits.toggle_binary, name)
            case ["node", str(name)], _ if tool in ROLE_TOOLS:
                self.edit(edits.toggle_role, name, ROLE_TOOLS[tool])

    def details(self, diagram: Diagram) -> None:
        """Add a variable, and set an arrow's coefficient. A click on an arrow chooses it."""

        def add() -> None:
            if self.state["graph.new"].strip():
                self.edit(edits.add_variable, self.state["graph.new"])
            self.state["graph.new"] = ""

        def choose() -> None:
            self.state["graph.chosen_link"] = self.state["graph.link"]

        links = {link.key: (link, beta) for link, beta in zip(diagram.links, diagram.coefficients, strict=True)}
        new, arrow, coefficient = st.columns([3, 4, 3], gap="xsmall")
        new.text_input("Add a variable", placeholder="Name, Enter", key="graph.new", on_change=add)
        if links:
            key = self.state.get("graph.chosen_link")
            key = self.state["graph.link"] = key if key in list(links) else next(iter(links))
            self.state["graph.beta"] = f"{links[key][1]:.12g}"
            arrow.selectbox(
                "Arrow", list(links), format_func=lambda key: str(links[key][0]), key="graph.link", on_change=choose
            )
            coefficient.text_input(
                "Its coefficient",
                key="graph.beta",
                on_change=lambda: self.edit(edits.set_beta, key, self.state["graph.beta"]),
            )
