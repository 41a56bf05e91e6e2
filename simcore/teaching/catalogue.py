"""Finds the lessons: those in the folders of `simcore.lessons`, and lesson files. Each is loaded when asked for."""

import logging
import os
import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import simcore.lessons
from simcore.core.inputs import Choice, InputError, quote

if TYPE_CHECKING:
    from simcore.teaching.lesson import Lesson
    from simcore.teaching.lesson_file.folder import LessonFile

SERVED = "NUISANCE_LAB_LESSONS"  # names the folder of lesson files
PAGES = ("home", "room", "glossary", "index", "all", "view")
ROUTES = ("assets", "static", "media", "app", "component", "auth", "oauth2callback")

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
def built_in() -> dict[str, "Lesson"]:
    return _in_order(filter(None, map(lesson_in, folders())))


def _in_order(found: Iterable["Lesson"]) -> dict[str, "Lesson"]:
    return {lesson.name: lesson for lesson in sorted(found, key=lambda lesson: (lesson.order, lesson.name))}


@cache
def reserved() -> frozenset[str]:
    """The names that a lesson file cannot have."""
    return frozenset([*PAGES, *ROUTES, *(folder.replace("_", "-") for folder in folders())])


def served() -> list["LessonFile"]:
    """The served folder's files, as they are now."""
    if not (place := os.environ.get(SERVED)):
        return []
    from simcore.teaching.lesson_file.folder import in_folder

    return in_folder(Path(place).expanduser(), reserved())


def lessons(files: Iterable["LessonFile"] | None = None) -> dict[str, "Lesson"]:
    """Ours and those in `files`, by default the served ones. By name, in teaching order."""
    others = (each.lesson for each in (served() if files is None else files))
    return _in_order([*built_in().values(), *filter(None, others)])


def find(name: str, source: str = "") -> "Lesson":
    """With a lesson file's text, the lesson as it was then."""
    if source:
        from simcore.teaching.lesson_file.folder import from_text

        return from_text(name, source)
    found = built_in() if name in built_in() else lessons()
    return found.get(name) or found[Choice("the lesson", list(found))(name)]


def one_at(place: str) -> "Lesson":
    """A lesson's name, or its file."""
    if _is_folder(place):
        raise InputError(f"{quote(place)} is a folder. Name one lesson, or its file.")
    if place in built_in():
        return find(place)
    files, path = [each for each in served() if each.name and each.name == place.lower()], Path(place)
    if not files and (path.suffix or path.name != place or os.path.isfile(place)):  # noqa: PTH113
        from simcore.teaching.lesson_file.folder import in_file

        files = [in_file(path, reserved())]
    return _sound(files)[0] if files else find(place)


def all_at(place: str) -> list["Lesson"]:
    """The lessons that a command's argument stands for: a name, a file, a folder or `all`."""
    if place.lower() == "all":
        return list(_in_order([*built_in().values(), *_sound(served())]).values())
    if not _is_folder(place):
        return [one_at(place)]
    from simcore.teaching.lesson_file.folder import in_folder

    if not (files := in_folder(Path(place), reserved())):
        raise InputError(f"The folder {quote(place)} has no lesson files, whose names end in .md.")
    return list(_in_order(_sound(files)).values())


def are_several(place: str) -> bool:
    return place.lower() == "all" or _is_folder(place)


def _is_folder(place: str) -> bool:
    """A lesson's name comes first. Unlike pathlib, os.path takes any text."""
    return os.path.isdir(place) and place not in lessons()  # noqa: PTH112


def _sound(files: list["LessonFile"]) -> list["Lesson"]:
    if mistakes := list(filter(None, (each.mistake() for each in files))):
        raise InputError("\n".join(mistakes))
    return [each.lesson for each in files if each.lesson]
