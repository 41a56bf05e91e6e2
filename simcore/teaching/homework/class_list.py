"""A class list: each student's id, and perhaps their name."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

from simcore.core.inputs import InputError, quote
from simcore.teaching.homework import ids
from simcore.teaching.homework.spreadsheet import TOP, Row, column, content_of, heading, id_rank, table_in
from simcore.teaching.wording import shortlist

MOST_STUDENTS, MOST_NAMED = 2000, 30
WHOLE_NAME = re.compile(r"(full |student(?:'s)? ?)?names?|students?")
PART_NAME = re.compile(r"(first|given|fore|last|family|sur) ?names?")
LIKE_AN_ID = re.compile(r"(?=.*[\d@])\S+")
ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+")
ROUNDED_CAUSE = "a spreadsheet has rounded this long id. Use the file as it was exported, or format its ids as text"


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""


class ClassList:
    def __init__(self, students: Iterable[Student], notes: Iterable[str] = ()) -> None:
        self.students, self.notes = list(students), list(notes)  # on how its file was read
        self._exact = {ids.folded(student.id): student for student in self.students}
        self._bare = defaultdict(list)
        for student in self.students:
            self._bare[ids.bare(student.id)].append(student)

    def matches(self, typed: str) -> list[Student]:
        """Those whom an id may mean: several, if only their leading zeros differ."""
        exact = self._exact.get(ids.folded(typed))
        return [exact] if exact else self._bare.get(ids.bare(typed), [])


def is_rounded(typed: str) -> bool:
    """Such as 1.23457E+11."""
    return bool(ROUNDED.fullmatch(ids.folded(typed)))


def read_class_list(path: Path) -> ClassList:
    rows = table_in(content_of(path), path.name, _is_header).rows
    tops = [i for i, (_, cells) in enumerate(rows[:TOP]) if _is_header(cells)]
    if not tops and _has_foreign_header(rows):
        tops = [0]
    if tops:
        top = max(tops, key=lambda i: (sum(map(bool, rows[i][1])), max(map(id_rank, rows[i][1]))))  # and not a title
        header = rows[top][1]
        rows = [row for row in rows[top:] if row[1] != header]
    if not rows:
        raise InputError(f"{quote(path.name)} lists no students. Give one id a line.")
    place, names = _headed(header, rows) if tops else _unheaded(rows)
    if not tops and 2 * sum(map(_like_an_id, column(rows, place))) >= len(rows):
        rows = list(dropwhile(lambda row: len(row[1][place].split()) != 1, rows))  # a title
    if len(rows) > MOST_STUDENTS:
        raise InputError(f"{quote(path.name)} has {len(rows):,} students, and the limit is {MOST_STUDENTS:,}.")
    notes = []
    if tops:
        notes.append(
            f"{path.name}: ids from {quote(header[place])}. To use another column, call only that one Student id."
        )
    if blank := [
        f"line {line} ({quote(next(filter(None, cells)))})" for line, cells in rows if not ids.tidied(cells[place])
    ]:
        notes.append(f"WARNING: left out of the class, for lack of an id: {shortlist(blank, MOST_NAMED)}.")
    found: dict[str, Student] = {}
    for line, cells in (row for row in rows if ids.tidied(row[1][place])):
        try:
            student = Student(_checked(cells[place]), " ".join(filter(None, (cells[i] for i in names)))[: ids.LONGEST])
            if found.setdefault(ids.folded(student.id), student).name != student.name:
                raise InputError(f"two students have the id {quote(student.id)}.")
        except InputError as error:
            raise InputError(f"{quote(path.name)}, line {line}: {error}") from None
    if not found:
        raise InputError(f"{quote(path.name)} lists no students. Give one id a line.")
    return ClassList(found.values(), notes)


def _checked(cell: str) -> str:
    if is_rounded(cell):
        raise InputError(f"{quote(cell)}: {ROUNDED_CAUSE}.")
    return ids.ID(ids.tidied(cell))


def _like_an_id(cell: str) -> bool:
    return bool(LIKE_AN_ID.fullmatch(cell[: ids.LONGEST]))


def _is_header(cells: list[str]) -> bool:
    """The word Student may also be someone's role, and a heading such as HW1 looks like an id."""
    words = [cell for cell in cells if not _like_an_id(cell)]
    named = any(WHOLE_NAME.fullmatch(heading(cell)) for cell in words)
    return any(id_rank(cell) > 1 for cell in words) or (named and words == cells)


def _has_foreign_header(rows: list[Row]) -> bool:
    """Whether a full first row has nothing like an id, although each of several others has."""
    first, *others = [any(map(_like_an_id, cells)) for _, cells in rows] or [True]
    return not first and all(rows[0][1]) and len(rows[0][1]) > 1 and len(others) >= 5 and all(others)


def _headed(header: list[str], rows: list[Row]) -> tuple[int, list[int]]:
    """The place of the ids, and those of the name or its parts."""
    filled = [i for i in range(len(header)) if any(column(rows, i))]
    place = max(filled, key=lambda i: (id_rank(header[i]), _likeness(column(rows, i))))
    whole, parts = (
        [i for i in filled if i != place and pattern.fullmatch(heading(header[i]))]
        for pattern in (WHOLE_NAME, PART_NAME)
    )
    return place, whole[:1] if len(parts) < 2 and whole else parts


def _unheaded(rows: list[Row]) -> tuple[int, list[int]]:
    places = range(len(rows[0][1]))
    place = max(places, key=lambda i: _likeness(column(rows, i)))
    return place, [i for i in places if i != place and 2 * sum(map(_like_an_id, column(rows, i))) < len(rows)]


def _likeness(cells: list[str]) -> tuple[bool, bool]:
    """Whether most of a column are different ids, and whether it does more than count the rows."""
    alike = list(filter(_like_an_id, cells))
    return 2 * len(set(alike)) >= len(cells), not alike or alike != [str(i + 1) for i in range(len(alike))]
