"""Finds the lessons, and their commands, in the folders of `simcore.lessons`. Each is loaded when asked for."""

import pkgutil
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

import simcore.lessons
from simcore.core.inputs import Choice

if TYPE_CHECKING:
    from simcore.teaching.lesson import Lesson


def folders() -> list[str]:
    return [found.name for found in pkgutil.iter_modules(simcore.lessons.__path__) if found.ispkg]


def part(folder: str, name: str) -> ModuleType:
    """A folder's module of this name. A small lesson has everything in its `__init__.py`."""
    package = f"{simcore.lessons.__name__}.{folder}"
    return import_module(f"{package}.{name}" if find_spec(f"{package}.{name}") else package)


@cache
def lessons() -> dict[str, "Lesson"]:
    """By name, in teaching order."""
    found = filter(None, (getattr(part(folder, "lesson"), "LESSON", None) for folder in folders()))
    return {lesson.name: lesson for lesson in sorted(found, key=lambda lesson: (lesson.order, lesson.name))}


def find(name: str) -> "Lesson":
    return lessons().get(name) or lessons()[Choice("the lesson", list(lessons()))(name)]
