"""An assignment's key, as it is stored. It is enough to mark by, whatever becomes of the lesson."""

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simcore.core.inputs import InputError, quote
from simcore.runtime.folders import home
from simcore.teaching.homework.answers import Key
from simcore.teaching.homework.class_list import Student
from simcore.teaching.homework.question import Number, Pick, Ticks
from simcore.teaching.homework.spreadsheet import content_of

FORMAT, VERSION = "nuisance-lab key", 1
LARGEST = 100 * 2**20


@dataclass(frozen=True)
class KeyFile:
    lesson: str
    code: str
    secret_mark: str
    published: str
    titles: list[str]
    students: list[Student]  # the class list that it was last published for
    sheets: dict[str, list[Key]]  # by bare id, also of those who were only on an earlier list

    def save(self) -> Path:
        """Whole or not at all, and readable only by its owner."""
        path = place_of(self.lesson, self.code)
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        students = [{"id": student.id, "name": student.name} for student in self.students]
        sheets = {student: list(map(as_json, keys)) for student, keys in self.sheets.items()}
        whole = {"format": FORMAT, "version": VERSION, **vars(self), "students": students, "sheets": sheets}
        handle, partial = tempfile.mkstemp(".part", dir=path.parent)
        with os.fdopen(handle, "wb") as file:
            file.write(json.dumps(whole, allow_nan=False).encode())
        return Path(partial).replace(path)


def place_of(lesson: str, code: str) -> Path:
    return home() / "assignments" / lesson / f"{code}.json"


def stored(lesson: str) -> list[Path]:
    return sorted(place_of(lesson, "").parent.glob("*.json"))


def load(path: Path) -> KeyFile:
    content = content_of(path, LARGEST)
    try:
        whole = json.loads(content)
        if whole["format"] != FORMAT:
            raise ValueError
        if whole["version"] == VERSION:
            return _of_version_1(whole)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise InputError(f"{str(path)!r} is not an assignment's key, or is damaged.") from None
    raise InputError(f"{str(path)!r} is a key of format {quote(whole['version'])}. Upgrade Nuisance Lab to read it.")


def _of_version_1(whole: dict[str, Any]) -> KeyFile:
    titles = list(map(str, whole["titles"]))
    sheets = {student: list(map(_key, keys)) for student, keys in whole["sheets"].items()}
    if {len(keys) for keys in sheets.values()} != {len(titles)}:
        raise ValueError
    lesson, code, mark, published = (str(whole[name]) for name in ("lesson", "code", "secret_mark", "published"))
    students = [Student(str(each["id"]), str(each["name"])) for each in whole["students"]]
    return KeyFile(lesson, code, mark, published, titles, students, sheets)


def as_json(key: Key) -> dict[str, Any]:
    """Numbers are rounded, so that their last digits, which may differ between machines, change no code."""
    if isinstance(key, Number):
        tolerance, *right = (round(float(value), 10) + 0.0 for value in (key.tolerance, *key.right))
        return {"kind": "number", "right": right, "tolerance": tolerance}
    if isinstance(key, Pick):
        return {"kind": "pick", "options": list(key.options), "right": key.right}
    return {"kind": "ticks", "options": list(key.options), "right": sorted(map(sorted, key.right))}


def _key(found: dict[str, Any]) -> Key:
    if found["kind"] == "number":
        return Number(list(map(float, found["right"])), float(found["tolerance"]))
    options = list(map(str, found["options"]))
    if found["kind"] == "pick":
        return Pick(options, options[options.index(found["right"])])
    if found["kind"] == "ticks":
        return Ticks(options, list(map(frozenset, found["right"])))
    raise ValueError
