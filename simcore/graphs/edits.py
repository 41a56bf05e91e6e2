"""Changes to a diagram, as the picture asks for them. Each returns a new diagram, or refuses."""

from collections.abc import Collection
from dataclasses import replace

from simcore.graphs.attributes import BETA, variable_name
from simcore.graphs.diagram import Diagram, Link, Role, Variable
from simcore.graphs.layout import pinned
from simcore.inputs import InputError, Real, quote


def _variable(diagram: Diagram, name: str) -> Variable:
    for variable in diagram.variables:
        if variable.name == name:
            return variable
    raise InputError(f"The graph has no variable called {quote(name)}.")


def _with_roles(diagram: Diagram, roles: dict[str, Role]) -> Diagram:
    return replace(diagram, variables=tuple(replace(v, role=roles.get(v.name, v.role)) for v in diagram.variables))


def toggle_role(diagram: Diagram, name: str, role: Role) -> Diagram:
    """Adjust for or hide a variable, or undo that; or make it the exposure or outcome."""
    now = _variable(diagram, name).role
    if role in ("exposure", "outcome"):
        return _with_roles(diagram, {**dict.fromkeys(diagram.having(role), "" if now == "latent" else now), name: role})
    if now in ("exposure", "outcome"):
        raise InputError(f"{quote(name)} is the {now}. Choose another {now} first.")
    if (now, role) == ("latent", "adjusted"):
        raise InputError(f"{quote(name)} is hidden, so no analyst can adjust for it. Unhide it first.")
    return _with_roles(diagram, {name: "" if now == role else role})


def toggle_binary(diagram: Diagram, name: str) -> Diagram:
    return replace(diagram, variables=tuple(replace(v, binary=v.binary != (v.name == name)) for v in diagram.variables))


def regress(diagram: Diagram, term: str, adjusted: Collection[str]) -> Diagram:
    """Make `term` the exposure, and adjust for exactly these."""
    for name in (term, *adjusted):
        if (role := _variable(diagram, name).role) in ("latent", "outcome"):
            raise InputError(f"{quote(name)} is marked {role}, so it cannot be a term.")
    roles: dict[str, Role] = dict.fromkeys(diagram.terms, "")
    return _with_roles(diagram, {**roles, **dict.fromkeys(adjusted, "adjusted"), term: "exposure"})


def add_variable(diagram: Diagram, typed: str) -> Diagram:
    if (name := variable_name(typed)) in diagram.model.position:
        raise InputError(f"The graph already has {quote(name)}.")
    diagram = pinned(diagram, {})
    return pinned(replace(diagram, variables=(*diagram.variables, Variable(name))), {})


def remove_variable(diagram: Diagram, name: str) -> Diagram:
    diagram = pinned(diagram, {})
    if not (variables := tuple(v for v in diagram.variables if v.name != name)):
        raise InputError("A graph needs at least one variable.")
    return replace(diagram, variables=variables, links=tuple(link for link in diagram.links if name not in link.key))


def move(diagram: Diagram, name: str, x: float, y: float) -> Diagram:
    place = Real("A position", -100, 100)
    return pinned(diagram, {_variable(diagram, name).name: (place(x), place(y))})


def add_arrow(diagram: Diagram, source: str, target: str) -> Diagram:
    link = Link(_variable(diagram, source).name, _variable(diagram, target).name)
    if any(other.key == link.key for other in diagram.links):
        raise InputError(f"The graph already has {quote(str(link))}.")
    return replace(pinned(diagram, {}), links=(*diagram.links, link))


def remove_link(diagram: Diagram, *key: object) -> Diagram:
    return replace(pinned(diagram, {}), links=tuple(link for link in diagram.links if link.key != key))


def set_beta(diagram: Diagram, key: tuple[object, ...], beta: object) -> Diagram:
    links = (replace(link, beta=BETA(beta)) if link.key == key else link for link in diagram.links)
    return replace(diagram, links=tuple(links))
