"""GML, in which DoWhy and NetworkX write graphs."""

import html
import re
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedInput

from simcore.core.inputs import quote
from simcore.graphs.diagram import Link
from simcore.graphs.draft import Attribute, Draft

GML = re.compile(r"\s*graph\s*\[(?!\s*\])(?=[^=]*?node\s*\[)")
_GRAMMAR = r"""
start: pair*
pair: KEY (VALUE | list)
list: "[" pair* "]"
KEY: /[A-Za-z_]\w*/
VALUE: /"[^"]*"|[-+]?[\d.]+([eE][-+]?\d+)?/
%ignore /\s+|#[^\n]*/
"""


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def _pairs(tree: Any) -> list[tuple[Token, Any]]:
    return [] if isinstance(tree, Token) else [tuple(pair.children) for pair in tree.children]


def _attributes(tree: Any) -> dict[str, Attribute]:
    return {
        key: Attribute(key, str(key), html.unescape(value.strip('"')) if isinstance(value, Token) else None)
        for key, value in _pairs(tree)
    }


def read_gml(draft: Draft, text: str) -> None:
    try:
        (start, graph), *others = _pairs(_parser().parse(text))
    except UnexpectedInput as error:
        problem = "this is not GML, in which every key has a number, text in quotes, or a list in [ ] that is closed."
        raise draft.source.error(error.pos_in_stream or 0, problem) from None
    if others:
        raise draft.source.error(others[0][0], "this stands outside the brackets of 'graph'.")
    options = _attributes(graph)
    if "directed" not in options or options["directed"].value != "1":
        raise draft.source.error(start, "this graph's edges have no direction. A causal graph in GML has: directed 1.")

    def take(place: Token, attributes: dict[str, Attribute], key: str) -> str:
        if key not in attributes or (value := attributes.pop(key).value) is None:
            raise draft.source.error(place, f"this {place} has no {key}.")
        return value

    names: dict[str, str] = {}
    for place, attributes in ((key, _attributes(value)) for key, value in _pairs(graph) if key == "node"):
        identity = take(place, attributes, "id")
        name = draft.variable(place, take(place, attributes, "label") if "label" in attributes else identity)
        if identity in names or name in names.values():
            raise draft.source.error(place, "an earlier node has the same id or label.")
        names[identity] = name
        draft.describe(place, name, list(attributes.values()))
    for place, attributes in ((key, _attributes(value)) for key, value in _pairs(graph) if key == "edge"):
        ends = take(place, attributes, "source"), take(place, attributes, "target")
        if unknown := [end for end in ends if end not in names]:
            raise draft.source.error(place, f"no node has the id {quote(unknown[0])}.")
        draft.link(place, Link(names[ends[0]], names[ends[1]]), list(attributes.values()))
    draft.ignored += [key for key in options if key not in ("node", "edge", "directed")]
