"""ggdag's formulas: `y ~ a + b` for the causes of y, and `a ~~ b` for a hidden common cause."""

import re

from lark import Token

from simcore.graphs.attributes import refuse_slip
from simcore.graphs.diagram import Link, Role
from simcore.graphs.draft import Draft
from simcore.graphs.scripts import Script

ROLE_ARGUMENTS: dict[str, Role] = {"exposure": "exposure", "outcome": "outcome", "latent": "latent"}


def read_dagify(draft: Draft, script: Script, call: int) -> list[tuple[Token, Role, list[str]]]:
    """Reads the arrows into the draft, and returns the roles that the call gives."""
    roles = []
    for comment in script.comments:
        draft.comment(comment, comment.lstrip("#"))
    for argument in script.arguments(call):
        name = argument.name
        if name and name in ROLE_ARGUMENTS:
            roles.append((name, ROLE_ARGUMENTS[name], script.names(argument)))
        elif name and argument.value[1:2] != ["~"]:
            with draft.source.at(name):
                refuse_slip("the graph", str(name), None)
            draft.ignored.append(str(name))
        else:
            _read_formula(draft, argument.value)
    return roles


def _is_name(token: Token) -> bool:
    return token.type in ("NAME", "STRING") and not token[0].isdigit()


def _read_formula(draft: Draft, tokens: list[Token]) -> None:
    names = list(filter(_is_name, tokens))
    shape = "".join("n" if _is_name(token) else token[0] for token in tokens)
    if not re.fullmatch(r"n~~?n(\+n)*", shape):
        understood = re.match(r"(n(~~?(n\+)*n?)?)?", shape)
        place = tokens[min(understood.end() if understood else 0, len(tokens) - 1)]
        raise draft.source.error(place, "dagify takes formulas such as y ~ a + b or a ~~ b, with commas between them.")
    effect, *causes = (draft.variable(name, name.strip("`\"'")) for name in names)
    for place, cause in zip(names[1:], causes, strict=True):
        draft.link(place, Link(cause, effect, both="~~" in shape))
