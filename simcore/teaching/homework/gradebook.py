"""Matches responses to students, and marks them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import pyarrow as pa

from simcore.core.inputs import InputError
from simcore.teaching.homework import ids
from simcore.teaching.homework.against import Against
from simcore.teaching.homework.answers import Key, is_right
from simcore.teaching.homework.class_list import ROUNDED_CAUSE, ClassList, Student, is_rounded
from simcore.teaching.homework.responses import Response

Status = Literal["marked", "repeated", "missing", "unknown", "other assignment"]


@dataclass(frozen=True)
class Mark:
    typed: str
    right: bool = False
    unread: str = ""  # why it could not be read


@dataclass
class Entry:
    """A row of the gradebook."""

    student: Student
    doubt: str = ""  # why the student is unknown
    attempts: list[Response] = field(default_factory=list)  # the last counts
    others: list[Response] = field(default_factory=list)  # hand-ins with another code
    marks: list[Mark] | None = None

    @property
    def status(self) -> Status:
        if not self.attempts:
            return "other assignment" if self.others else "missing"
        if self.doubt:
            return "unknown"
        return "repeated" if len(self.attempts) > 1 else "marked"


def marked(response: Response, keys: Sequence[Key]) -> list[Mark]:
    def mark(typed: str, key: Key) -> Mark:
        if not ids.tidied(typed):
            return Mark("")
        try:
            return Mark(typed, is_right(typed, key))
        except InputError as error:
            return Mark(typed, unread=str(error))

    return list(map(mark, _answers(response, len(keys)), keys))


def _answers(response: Response, count: int) -> list[str]:
    return [typed[: 5 * ids.LONGEST] for typed in [*response.answers, *[""] * count][:count]]


def entries(responses: Sequence[Response], against: Against, students: ClassList | None) -> list[Entry]:
    """The class in its order, and then everyone else."""
    found: dict[object, Entry] = {student: Entry(student) for student in (students.students if students else [])}
    for response in responses:
        typed = ids.tidied(response.id[: ids.LONGEST])
        matches = students.matches(typed) if students else []
        if len(matches) == 1:
            entry = found[matches[0]]
        elif doubt := _no_one(typed, matches):
            entry = found[object()] = Entry(Student(typed), doubt)  # two such rows may be two students
        else:
            entry = found.setdefault(
                ids.bare(typed), Entry(Student(typed), "not on the class list" if students else "")
            )
        (entry.attempts if response.code in ("", against.code) else entry.others).append(response)
    for entry in found.values():
        if entry.attempts and not _no_one(entry.student.id, []):
            if keys := against.keys_of(entry.student.id):
                entry.marks = marked(entry.attempts[-1], keys)
            else:
                entry.doubt = entry.doubt or "the assignment was not published for this id"
    return list(found.values())


def _no_one(typed: str, matches: Sequence[Student]) -> str:
    if not typed:
        return "no id"
    if is_rounded(typed):
        return ROUNDED_CAUSE
    return f"it may be {' or '.join(student.id for student in matches)}" if matches else ""


def table(rows: Sequence[Entry], questions: int) -> pa.Table:
    """Whoever was not marked has no marks and no total, which is not the same as 0."""

    def text(values: Sequence[str]) -> pa.Array:
        return pa.array([ids.printable(value[: ids.LONGEST]) or None for value in values], pa.string())

    columns = {"id": text([row.student.id for row in rows])}
    if any(row.student.name for row in rows):
        columns["name"] = text([row.student.name for row in rows])
    columns["status"] = text([row.status for row in rows])
    columns["time"] = text([row.attempts[-1].saved if row.attempts else "" for row in rows])
    typed = [_answers(row.attempts[-1], questions) if row.attempts else [""] * questions for row in rows]
    for i in range(questions):
        columns[f"q{i + 1}"] = pa.array([int(row.marks[i].right) if row.marks else None for row in rows], pa.int64())
        columns[f"q{i + 1}_answer"] = text([answers[i] for answers in typed])
    totals = [sum(mark.right for mark in row.marks) if row.marks else None for row in rows]
    return pa.table(columns | {"total": pa.array(totals, pa.int64())})
