"""The settings in which a study differs from its usual form, in words."""

from collections.abc import Callable, Collection
from dataclasses import fields
from typing import Any

from simcore.lessons.double_robust.study import DoubleRobust
from simcore.lessons.table2.study import Table2
from simcore.teaching.wording import level_percent, listed

PHRASES: dict[str, Callable[[Any], str]] = {
    "level": lambda level: f"{level_percent(level)} intervals",
    "outcome_sd": "outcome SD {:g}".format,
    "strength": "U → Z of strength {:g}".format,
    "worlds": {"fixed": "one fixed world", "random": "random worlds"}.__getitem__,
    "controls": lambda names: f"adjusting for {listed(names) if names else 'nothing'}",
    "confounding": "hidden confounder U of strength {:g}".format,
    "bound": "propensities bounded at {:g}".format,
}


def phrase(name: str, value: object) -> str:
    """A setting without an entry in PHRASES is given by its name."""
    return PHRASES[name](value) if name in PHRASES else f"{name.replace('_', ' ')} {str(value).removesuffix('.0')}"


def changes(study: Table2 | DoubleRobust, usual: Table2 | DoubleRobust, apart_from: Collection[str]) -> list[str]:
    """A phrase for every such setting."""
    values = {field.name: getattr(study, field.name) for field in fields(study) if field.name not in apart_from}
    return [phrase(name, value) for name, value in values.items() if value != getattr(usual, name)]
