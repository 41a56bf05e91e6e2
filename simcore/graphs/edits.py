"""Changes to a diagram, as the picture asks for them. Each returns a new diagram, or refuses."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from simcore.core.inputs import InputError, Real, quote
from simcore.graphs.attributes import BETA, variable_name
from simcore.graphs.diagram import Diagram, Link, Role, Subject, Variable
from simcore.graphs.layout import pinned
from simcore.graphs.reader import read_graph
from simcore.graphs.roles import variable_called, with_roles
from simcore.graphs.writer import write_graph


def edited(text: str, change: Callable[..., Diagram], *arguments: Any) -> str:
    return write_graph(change(read_graph(text), *arguments))


def saved(text: str) -> str:
    """The text as a file to keep. One with a mistake in it is kept as it was typed."""
    try:
        return write_graph(read_graph(text), versioned=True)
    except InputError:
        return text


def toggle_role(diagram: Diagram, name: str, role: Role) -> Diagram:
    """Adjust for or hide a variable, or undo that; or make it the exposure or outcome."""
    now = variable_called(diagram, name).role
    if role in ("exposure", "outcome"):
        before = diagram.having(role)
        swapped = now if len(before) == 1 and now != "latent" else ""
        return with_roles(diagram, {**dict.fromkeys(before, swapped), name: role})
    if now in ("exposure", "outcome"):
        raise InputError(f"{quote(name)} is the {now}. Choose another {now} first.")
    if (now, role) == ("latent", "adjusted"):
        raise InputError(f"{quote(name)} is hidden, so no analyst can adjust for it. Unhide it first.")
    return with_roles(diagram, {name: "" if now == role else role})


def choose(diagram: Diagram, name: str) -> Diagram:
    """A plain click. It picks the exposure, then the outcome, and once the graph has both it adjusts."""
    if diagram.open_role == "outcome" and name in diagram.having("exposure"):
        raise InputError(f"{quote(name)} is the exposure. Click another variable for the outcome.")
    return toggle_role(diagram, name, diagram.open_role or "adjusted")


def toggle_binary(diagram: Diagram, name: str) -> Diagram:
    variables = (replace(v, binary=not v.binary) if v.name == name else v for v in diagram.variables)
    return replace(diagram, variables=tuple(variables))


def regress(diagram: Diagram, term: str, adjusted: Collection[str]) -> Diagram:
    """Make `term` the exposure, and adjust for exactly these."""
    for name in (term, *adjusted):
        if (role := variable_called(diagram, name).role) in ("latent", "outcome"):
            raise InputError(f"{quote(name)} is marked {role}, so it cannot be a term.")
    roles: dict[str, Role] = dict.fromkeys(diagram.terms, "")
    return with_roles(diagram, {**roles, **dict.fromkeys(adjusted, "adjusted"), term: "exposure"})


def _unused(diagram: Diagram, typed: str) -> str:
    if (name := variable_name(typed)) in diagram.model.position:
        raise InputError(f"The graph already has {quote(name)}. Choose another name.")
    return name


def add_variable(diagram: Diagram, typed: str) -> Diagram:
    diagram = pinned(diagram, {})
    return pinned(replace(diagram, variables=(*diagram.variables, Variable(_unused(diagram, typed)))), {})


def rename(diagram: Diagram, old: str, typed: str) -> Diagram:
    """It keeps its place, role, arrows and comments."""
    if variable_called(diagram, old).name == variable_name(typed):
        return diagram
    diagram, new = pinned(diagram, {}), _unused(diagram, typed)
    names = {v.name: v.name for v in diagram.variables} | {old: new}
    links = {link.key: replace(link, source=names[link.source], target=names[link.target]) for link in diagram.links}
    subjects: dict[Any, Subject] = {old: new, **{key: link.key for key, link in links.items()}}
    return replace(
        diagram,
        variables=tuple(replace(v, name=names[v.name]) for v in diagram.variables),
        links=tuple(links.values()),
        comments=tuple(replace(each, subject=subjects.get(each.subject, each.subject)) for each in diagram.comments),
    )


def remove_variable(diagram: Diagram, name: str) -> Diagram:
    diagram = pinned(diagram, {})
    if not (variables := tuple(v for v in diagram.variables if v.name != name)):
        raise InputError("A graph needs at least one variable.")
    return replace(diagram, variables=variables, links=tuple(link for link in diagram.links if name not in link.key))


def move(diagram: Diagram, name: str, x: float, y: float) -> Diagram:
    place = Real("A position", -100, 100)
    return pinned(diagram, {variable_called(diagram, name).name: (place(x), place(y))})


def add_arrow(diagram: Diagram, source: str, target: str) -> Diagram:
    link = Link(variable_called(diagram, source).name, variable_called(diagram, target).name)
    if any(other.key == link.key for other in diagram.links):
        raise InputError(f"The graph already has {quote(str(link))}.")
    return replace(pinned(diagram, {}), links=(*diagram.links, link))


def remove_link(diagram: Diagram, *key: object) -> Diagram:
    return replace(pinned(diagram, {}), links=tuple(link for link in diagram.links if link.key != key))


def set_beta(diagram: Diagram, key: tuple[object, ...], beta: object) -> Diagram:
    if all(link.key != key for link in diagram.links):
        raise InputError(f"The coefficient {quote(beta)} was for an arrow that the graph no longer has.")
    links = (replace(link, beta=BETA(beta)) if link.key == key else link for link in diagram.links)
    return replace(diagram, links=tuple(links))
