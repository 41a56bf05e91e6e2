"""Read dagitty's text into a Diagram. Whatever is not understood is refused, never skipped."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise, product
from typing import Any

from lark import Token, Tree

from simcore.graphs.attributes import FORMAT, Owner, read_attribute, variable_name
from simcore.graphs.diagram import MOST_LINKS, MOST_VARIABLES, Diagram, Link, Variable
from simcore.graphs.model import CycleError
from simcore.graphs.source import Source
from simcore.inputs import InputError, quote

DEEPEST = 30
DAGS, OTHER_GRAPHS = ("dag", "digraph"), ("graph", "mag", "pag", "pdag", "cpdag")
_PLAIN_ARROWS = {"–—−‐‑": "-", "→⟶⇒➔➜⇨": "->", "←⟵": "<-", "↔⟷": "<->"}
_ARROWS = str.maketrans({mark: plain for marks, plain in _PLAIN_ARROWS.items() for mark in marks})


def read_graph(text: str) -> Diagram:
    return _Reader(Source(text)).diagram()


def _unquote(token: Token) -> str:
    if token.type != "STRING":
        return str(token)
    return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if token[0] == '"' else token[1:-1]


def _lone(statement: Any) -> Any:
    """The name or group of a statement that is nothing else."""
    is_chain = isinstance(statement, Tree) and statement.data == "chain"
    return (
        statement.children[0]
        if is_chain and len(statement.children) == 2 and not statement.children[1].children
        else None
    )


def _is_word(item: Any) -> bool:
    return isinstance(item, Token) and item.type == "NAME"


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.variables: dict[str, dict[str, Any]] = {}
        self.links: dict[tuple[str, str, bool], dict[str, Any]] = {}
        self.arrows: dict[tuple[str, str, bool], Token] = {}
        self.options: dict[str, Any] = {}
        self.mentions: Counter[str] = Counter()
        self.arrows_read = 0

    def diagram(self) -> Diagram:
        statements = self._unwrap(self.source.tree().children)
        self._block(statements, depth=0)
        if not self.variables:
            raise InputError("The graph is empty. Try: X [exposure]; Y [outcome]; X -> Y")
        self._refuse_split_names(statements)
        self.options.pop(FORMAT, None)
        variables = tuple(Variable(name, **fields) for name, fields in self.variables.items())
        try:
            return Diagram(variables, tuple(Link(**fields) for fields in self.links.values()), **self.options)
        except CycleError as error:
            arrows = [self.arrows[source, target, False] for source, target in pairwise(error.cycle)]
            raise self.source.error(max(arrows, key=lambda arrow: arrow.start_pos or 0), str(error)) from None

    @contextmanager
    def _at(self, token: Token) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.source.error(token, str(error)) from None

    def _unwrap(self, statements: list[Any]) -> list[Any]:
        """The inside of `[strict] dag [name] { … }`, if the text has that wrapper."""
        items = list(map(_lone, statements))
        for i, kind in enumerate(items):
            if not _is_word(kind) or kind.lower() not in DAGS + OTHER_GRAPHS:
                continue
            named = any(isinstance(item, Token) for item in items[i + 1 : i + 2])
            if not isinstance(group := next(iter(items[i + 1 + named :]), None), Tree):
                continue
            if kind.lower() in OTHER_GRAPHS:
                raise self.source.error(kind, f"a {quote(str(kind))} is not supported. Only a dag is.")
            before = i - (i > 0 and _is_word(items[i - 1]) and items[i - 1].lower() == "strict")
            if outside := [
                part for part in statements[:before] + statements[i + 2 + named :] if isinstance(part, Tree)
            ]:
                first = next(outside[0].scan_values(lambda value: True))
                raise self.source.error(first, f"this stands outside the braces of {quote(str(kind))}.")
            if named:
                with self._at(items[i + 1]):
                    self.options["name"] = variable_name(_unquote(items[i + 1]))
            return list(group.children[1:])
        return statements

    def _block(self, statements: list[Any], depth: int) -> list[str]:
        """Reads statements, and returns the variables that they mention."""
        names: list[str] = []
        for statement in statements:
            if isinstance(statement, Tree) and statement.data == "option":
                self._set(self.options, "the graph", "the graph", [statement])
            elif isinstance(statement, Tree):
                names += self._chain(statement.children, depth)
        return list(dict.fromkeys(names))

    def _chain(self, parts: list[Any], depth: int) -> list[str]:
        operands = [self._operand(part, depth) for part in parts[:-1:2]]
        attributes = [part for part in parts[-1].children if isinstance(part, Tree)]
        if len(operands) == 1:
            for name in operands[0]:
                self._set(self.variables[name], "a variable", quote(name), attributes)
        for arrow, (left, right) in zip(parts[1:-1:2], pairwise(operands), strict=True):
            if not (shape := re.fullmatch(r"(<?)[-=]+(>?)", arrow.translate(_ARROWS))) or not any(shape.groups()):
                raise self.source.error(arrow, f"the edge {quote(str(arrow))} is not supported. Use ->, <- or <->.")
            if not left or not right:
                raise self.source.error(arrow, "this arrow joins an empty group.")
            for ends in product(left, right) if shape[2] else product(right, left):
                link = Link(*ends, both=all(shape.groups()))
                self._set(self._link(link, arrow), "an arrow", quote(str(link)), attributes)
        return [name for operand in operands for name in operand]

    def _operand(self, part: Any, depth: int) -> list[str]:
        if isinstance(part, Tree):
            brace: Any = part.children[0]
            if depth >= DEEPEST:
                raise self.source.error(brace, f"groups are nested more than {DEEPEST} deep, which is the limit.")
            return self._block(part.children[1:], depth + 1)
        with self._at(part):
            if _is_word(part) and re.search("[-–—‐‑]", part):
                raise InputError(f'a name with a hyphen goes in quotes: "{part}". An arrow is written ->.')
            name = variable_name(_unquote(part))
            self.variables.setdefault(name, {})
            if len(self.variables) > MOST_VARIABLES:
                raise InputError(f"the graph has more than {MOST_VARIABLES} variables, which is the limit.")
        self.mentions[name] += 1
        return [name]

    def _link(self, link: Link, arrow: Token) -> dict[str, Any]:
        self.arrows_read += 1
        if self.arrows_read > 2 * MOST_LINKS:
            raise self.source.error(arrow, f"the graph has more than {MOST_LINKS:,} arrows, which is the limit.")
        if link.source == link.target:
            raise self.source.error(arrow, f"{quote(str(link))} is a cycle: a variable cannot cause itself.")
        self.arrows.setdefault(link.key, arrow)
        return self.links.setdefault(link.key, {"source": link.source, "target": link.target, "both": link.both})

    def _set(self, fields: dict[str, Any], owner: Owner, whose: str, attributes: list[Any]) -> None:
        for key, *value in (attribute.children for attribute in attributes):
            with self._at(key):
                field, meant = read_attribute(owner, _unquote(key), _unquote(value[0]) if value else None)
                if fields.setdefault(field, meant) != meant:
                    if field == "role":
                        raise InputError(f"{whose} cannot be both {fields[field]} and {meant}.")
                    raise InputError(f"{whose} is given two values of {field}: {fields[field]} and {meant}.")
                if meant in ("exposure", "outcome") and field == "role":
                    marked = [name for name, other in self.variables.items() if other.get("role") == meant]
                    if len(marked) > 1:
                        raise InputError(f"several {meant}s are not supported: {' and '.join(map(quote, marked))}.")

    def _refuse_split_names(self, statements: list[Any]) -> None:
        """To dagitty, `sleep time -> mood` is a lone variable and an arrow. Refuse what was surely one name."""
        linked = {name for key in self.links for name in key[:2]}
        pairs: Counter[tuple[str, str]] = Counter()
        for first, second in pairwise(statements):
            if not all(isinstance(part, Tree) and part.data == "chain" for part in (first, second)):
                continue
            left, right = first.children[-2], second.children[0]
            if first.children[-1].children or not (_is_word(left) and _is_word(right)) or left.line != right.line:
                continue
            pairs[left, right] += 1
            for lone, other in ((_lone(first), right), (_lone(second), left)):
                if lone and (pairs[left, right] > 1 or (lone not in linked and self.mentions[other] == 1)):
                    raise self.source.error(
                        left, f'"{left} {right}" reads as two names. Put it in quotes, or a semicolon between them.'
                    )
