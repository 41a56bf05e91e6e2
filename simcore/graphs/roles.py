"""Give a diagram's variables their roles by name."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from simcore.core.inputs import InputError, quote
from simcore.graphs.attributes import variable_name
from simcore.graphs.diagram import Diagram, Role, Variable

MOST_LISTED = 12


def variable_called(diagram: Diagram, name: str) -> Variable:
    names = [variable.name for variable in diagram.variables]
    if name in names:
        return diagram.variables[names.index(name)]
    spellings = {other.casefold(): other for other in names}
    if close := difflib.get_close_matches(name.casefold(), spellings, 1):
        hint = f"Did you mean {quote(spellings[close[0]])}?"
    else:
        hint = f"It has {', '.join(names[:MOST_LISTED])}{' and more' if len(names) > MOST_LISTED else ''}."
    raise InputError(f"The graph has no variable called {quote(name)}. {hint}")


def with_roles(diagram: Diagram, roles: Mapping[str, Role]) -> Diagram:
    return replace(diagram, variables=tuple(replace(v, role=roles.get(v.name, v.role)) for v in diagram.variables))


def reassigned(diagram: Diagram, holders: Mapping[Role, Sequence[str]]) -> Diagram:
    """Each of these roles passes to exactly the variables named for it."""
    roles: dict[str, Role] = {name: "" for role in holders for name in diagram.having(role)}
    for role, names in holders.items():
        for name in map(variable_name, names):
            written = variable_called(diagram, name).role
            now = roles.get(name, written if role == "adjusted" else "")
            if (now, role) == ("latent", "adjusted"):
                raise InputError(f"{quote(name)} is hidden, so no analyst can adjust for it.")
            if now not in ("", role):
                raise InputError(f"{quote(name)} cannot be both {now} and {role}.")
            roles[name] = role
    return with_roles(diagram, roles)


def names_in(diagram: Diagram, given: str | Sequence[str]) -> list[str]:
    """The names in a comma list, or in several. `none` is the empty list, unless a variable is called that."""
    known, names = {variable.name for variable in diagram.variables}, []
    for text in [given] if isinstance(given, str) else map(str, given):
        if text in known:
            names.append(text)
        elif text.lower() != "none":
            names += [name for name in text.split(",") if name.strip()]
    return names
