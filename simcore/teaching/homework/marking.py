"""From responses to a gradebook, and a report of all that the lecturer should know about it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from simcore.core.inputs import InputError, quote
from simcore.teaching.homework import gradebook, ids
from simcore.teaching.homework.against import Against, choose, rivals
from simcore.teaching.homework.class_list import MOST_STUDENTS, read_class_list
from simcore.teaching.homework.form import read_form
from simcore.teaching.homework.gradebook import Entry
from simcore.teaching.homework.responses import gather
from simcore.teaching.wording import counted

MOST_LINES = 60  # under one heading
FEWEST_FOR_CHANCE = 30  # answers, below which a weak class cannot be told from a wrong key


def mark(
    lesson: str, paths: Sequence[Path], class_list: Path | None, key: Path | None, secret: str | None, practising: bool
) -> tuple[pa.Table, str]:
    found = gather(paths)
    against = choose(lesson, found.hand_ins, key, secret, practising)
    students = read_class_list(class_list) if class_list else against.students
    responses, lines = list(found.hand_ins), [f"Marked against {against.name}{against.why}."]
    lines += students.notes if students else []
    for name, content in found.forms:
        rows, note = read_form(name, content, against.titles, students)
        responses += rows
        lines.append(note)
    if len({ids.bare(each.id[: ids.LONGEST]) for each in responses}) > MOST_STUDENTS + 500:
        raise InputError(f"The responses have too many different ids: the limit is {MOST_STUDENTS:,} students.")
    entries = gradebook.entries(responses, against, students)
    lines += _results(entries, against.titles)
    lines += _loose_ends(entries)
    lines += _section("Skipped files", found.skipped)
    if found.forms:  # a hand-in's code vouches for it
        lines += _misfit([entry for entry in entries if entry.attempts], against, rivals(lesson, against))
    report = "\n".join(f"{'  ' if line.startswith(' ') else ''}{ids.printable(line)}" for line in lines)
    return gradebook.table(entries, len(against.titles)), report


def _results(entries: Sequence[Entry], titles: Sequence[str]) -> Iterator[str]:
    sheets = [entry.marks for entry in entries if entry.marks]
    if not sheets:
        yield "WARNING: nobody could be marked."
        return
    mean = sum(mark.right for marks in sheets for mark in marks) / len(sheets)
    yield f"{counted(len(sheets), 'student')} marked, with a mean of {mean:.1f} out of {len(titles)}:"
    for number, (title, marks) in enumerate(zip(titles, zip(*sheets, strict=True), strict=True), 1):
        right = sum(mark.right for mark in marks)
        rest = {"blank": sum(not mark.typed for mark in marks), "unread": sum(bool(mark.unread) for mark in marks)}
        also = "".join(f", {count} {kind}" for kind, count in rest.items() if count)
        yield f"  {number}. {title}: {right} right ({right / len(marks):.0%}){also}"


def _loose_ends(entries: Sequence[Entry]) -> Iterator[str]:
    if missing := [_called(entry) for entry in entries if entry.status == "missing"]:
        yield f"Missing ({len(missing)}): {', '.join(missing)}"
    repeated, unknown, others, unread = [], [], [], []
    for entry in entries:
        who = _called(entry)
        others += [f"{who}: {each.place} is for {each.code}" for each in entry.others]
        if len(entry.attempts) > 1:
            repeated.append(f"{who}: {len(entry.attempts)} attempts, and the last counts, {entry.attempts[-1].place}")
        if entry.status == "unknown":
            unknown.append(f"{who}, {entry.attempts[-1].place}: {entry.doubt}")
        for number, each in enumerate(entry.marks or [], 1):
            if each.unread:
                unread.append(f"{who}, question {number}: {quote(each.typed)}, {each.unread}")
    yield from _section("Repeated", repeated)
    yield from _section("Unknown", unknown)
    yield from _section("Not marked, being for another assignment, which needs its own --key", others)
    yield from _section("Answers that could not be read, and got 0", unread)


def _called(entry: Entry) -> str:
    student = entry.student
    return f"{student.id} ({student.name})" if student.name else student.id or "(blank)"


def _section(title: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield f"{title} ({len(lines)}):"
        yield from (f"  {line}" for line in lines[:MOST_LINES])
    if len(lines) > MOST_LINES:
        yield f"  and {len(lines) - MOST_LINES} more"


def _misfit(entries: Sequence[Entry], against: Against, others: Iterable[Against]) -> Iterator[str]:
    """Warns if the answers fit other questions plainly better, or fit their own no better than a classmate's."""
    own = [bool(entry.marks and entry.marks[i].right) for entry in entries for i in range(len(against.titles))]

    def scored(rival: Against, owners: Sequence[Entry]) -> list[bool]:
        found = []
        for entry, owner in zip(entries, owners, strict=True):
            marks = gradebook.marked(entry.attempts[-1], rival.keys_of(owner.student.id) or [])
            found += [i < len(marks) and marks[i].right for i in range(len(against.titles))]
        return found

    known = [entry for entry in entries if entry.marks]
    for rival in others:
        if _is_plainly_better(theirs := scored(rival, entries), own) and sum(theirs) > 1.5 * sum(own):
            yield (
                f"WARNING: THESE MARKS ARE PROBABLY WRONG. {sum(own)} answers are right, but {sum(theirs)} would be "
                f"against {rival.name}. If the class answered those questions, give {rival.option}"
            )
            return
    if len(known) * len(against.titles) >= FEWEST_FOR_CHANCE:
        swapped = scored(against, [*entries[1:], entries[0]])
        if not _is_plainly_better(own, swapped):
            yield (
                f"WARNING: THESE MARKS MAY BE WRONG. {sum(own)} answers are right, and {sum(swapped)} would be on a "
                "classmate's sheet. Check the lesson, the secret and the order of the form's questions."
            )


def _is_plainly_better(first: Sequence[bool], second: Sequence[bool]) -> bool:
    """A sign test, at two standard errors."""
    differing = sum(a != b for a, b in zip(first, second, strict=True))
    return sum(first) - sum(second) > 2 * math.sqrt(differing)
