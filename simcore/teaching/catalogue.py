"""Finds the lessons, and their commands, in the folders of `simcore.lessons`. Each is loaded when asked for."""

import logging
import pkgutil
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

import simcore.lessons
from simcore.core.inputs import Choice, InputError

if TYPE_CHECKING:
    from simcore.teaching.lesson import Lesson


log = logging.getLogger(__name__)


def folders() -> list[str]:
    return [found.name for found in pkgutil.iter_modules(simcore.lessons.__path__) if found.ispkg]


def part(folder: str, name: str) -> ModuleType | None:
    """A folder's module of this name. A small lesson has everything in its `__init__.py`."""
    package = _loaded(f"{simcore.lessons.__name__}.{folder}")
    if package and find_spec(f"{package.__name__}.{name}"):
        return _loaded(f"{package.__name__}.{name}")
    return package


@cache
def _loaded(name: str) -> ModuleType | None:
    """One author's unfinished lesson must not take the others down."""
    try:
        return import_module(name)
    except Exception as error:
        log.warning("%s is left out: %s", name, error, exc_info=not isinstance(error, InputError))
        return None


def lesson_in(folder: str) -> "Lesson | None":
    module = part(folder, "lesson")
    if module and not hasattr(module, "LESSON") and not hasattr(part(folder, "command"), "COMMANDS"):
        log.warning("%s is left out: it has no LESSON.", module.__name__)
    return getattr(module, "LESSON", None)


@cache
def lessons() -> dict[str, "Lesson"]:
    """By name, in teaching order."""
    found = filter(None, map(lesson_in, folders()))
    return {lesson.name: lesson for lesson in sorted(found, key=lambda lesson: (lesson.order, lesson.name))}


def all_at(place: str) -> list["Lesson"]:
    """The lessons that a command's argument stands for."""
    return list(lessons().values()) if place == "all" else [find(place)]


def find(name: str) -> "Lesson":
    return lessons().get(name) or lessons()[Choice("the lesson", list(lessons()))(name)]
