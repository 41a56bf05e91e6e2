"""Read a graph into a Diagram. What could change the answer is read or refused, and the rest gets a note."""

import re
from collections.abc import Sequence
from dataclasses import replace

from simcore.core.inputs import quote
from simcore.graphs import script_roles
from simcore.graphs.dagify import read_dagify
from simcore.graphs.diagram import Diagram, Role
from simcore.graphs.draft import Draft
from simcore.graphs.gml import GML, read_gml
from simcore.graphs.roles import names_in, reassigned
from simcore.graphs.scripts import Script
from simcore.graphs.source import Source, blank
from simcore.graphs.statements import read_dagitty

_PADDING = re.compile(r"^[ \t]*(```[\w{} ,=.-]*|library\([\"']?\w+[\"']?\)[ \t]*)$", re.MULTILINE)
_SOUNDS_HIDDEN = re.compile("unobserved|unmeasured", re.IGNORECASE)


def read_graph(
    text: str, exposure: str | None = None, outcome: str | None = None, adjust: str | Sequence[str] | None = None
) -> Diagram:
    """From dagitty's, Graphviz's or GML text, or an R or Python script that holds some, or a call of `dagify`.

    A role given here replaces the text's. `adjust` is a list of names, or a comma list.
    """
    diagram = _as_written(Source(text))
    given: dict[Role, str | Sequence[str] | None] = {"exposure": exposure, "outcome": outcome, "adjusted": adjust}
    if holders := {role: names_in(diagram, names) for role, names in given.items() if names is not None}:
        diagram = reassigned(diagram, holders)
    notes = _about_names(diagram)
    return replace(diagram, notes=(*diagram.notes, *notes)) if notes else diagram


def _as_written(source: Source) -> Diagram:
    text = _PADDING.sub(lambda match: blank(match[0]), source.text)
    draft, script, roles = Draft(source), Script(source, text), []
    if (start := script.graph()) is None:
        _read_text(draft, text)
        return draft.diagram()
    first = script.tokens[start]
    draft.notes.append(f"Read the graph on line {source.line(first)} of the script. The script itself is not run.")
    draft.notes += script_roles.notes(script)
    if first == "dagify":
        roles = read_dagify(draft, script, start)
    else:
        _read_text(draft, script.graph_text(start))
    diagram = draft.diagram()
    last_said = {role: (place, names) for place, role, names in [*roles, *script_roles.roles(script)]}
    holders = {}
    for role, (place, names) in last_said.items():
        holders[role] = names
        with source.at(place):
            diagram = reassigned(diagram, holders)
    return diagram


def _read_text(draft: Draft, text: str) -> None:
    read = read_gml if GML.match(re.sub(r"(?m)^[ \t]*#.*", "", text)) else read_dagitty
    read(draft, text)


def _about_names(diagram: Diagram) -> list[str]:
    notes = []
    for v in diagram.variables:
        if not v.role and _SOUNDS_HIDDEN.search(f"{v.name} {v.label}"):
            notes.append(f"{quote(v.name)} counts as observed, whatever it is called. To hide it, mark it [latent].")
        if v.name in ("graph", "node"):
            notes.append(f"dagitty cannot open a graph with a variable called {quote(v.name)}.")
    return notes
