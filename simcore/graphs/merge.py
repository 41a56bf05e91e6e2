"""Join two changes that were made to one graph, each without sight of the other."""

from collections.abc import Hashable, Mapping
from dataclasses import fields, replace
from typing import TypeVar

from simcore.core.inputs import InputError, quote
from simcore.graphs.diagram import Link, Variable
from simcore.graphs.reader import read_graph
from simcore.graphs.writer import write_graph

Key = TypeVar("Key", bound=Hashable)
Part = TypeVar("Part", Variable, Link)


def merged(base: str, clicked: str, typed: str) -> str:
    """The text with both the clicks' and the typing's changes to `base`. Where both set one value, typing wins."""
    diagrams = old, drawn, written = read_graph(base), read_graph(clicked), read_graph(typed)
    variables = _parts(*({v.name: v for v in diagram.variables} for diagram in diagrams))
    links = _parts(*({link.key: link for link in diagram.links} for diagram in diagrams))
    for link in links.values():
        if link.source not in variables or link.target not in variables:
            raise InputError(f"{quote(str(link))} needs a variable that was removed.")
    both = replace(
        written,
        variables=tuple(variables.values()),
        links=tuple(links.values()),
        bb=drawn.bb if written.bb == old.bb else written.bb,
    )
    return write_graph(both)


def _parts(old: Mapping[Key, Part], drawn: Mapping[Key, Part], written: Mapping[Key, Part]) -> dict[Key, Part]:
    parts = {}
    for key in {**written, **drawn}:
        part = written[key] if key in written else drawn[key]
        if key not in old:
            parts[key] = part
        elif key in drawn and key in written:
            untouched = [f.name for f in fields(part) if getattr(part, f.name) == getattr(old[key], f.name)]
            parts[key] = replace(part, **{name: getattr(drawn[key], name) for name in untouched})
        elif key in written and part != old[key]:  # removed by a click, but then typed anew
            parts[key] = part
    return parts
