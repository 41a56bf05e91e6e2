"""Finds the ids and the answers among the columns of a form's CSV."""

import re
from collections.abc import Sequence

import pandas as pd

from simcore.core.inputs import InputError, quote
from simcore.teaching.homework.class_list import PART_NAME, WHOLE_NAME, ClassList
from simcore.teaching.homework.ids import folded
from simcore.teaching.homework.responses import Response
from simcore.teaching.homework.spreadsheet import TOP, Row, column, heading, id_rank, table_in

NUMBERED = re.compile(r"(?:(?:q|qn?|question|ex|exercise|answer|response)[ ._#-]*)?(\d{1,2})(?:$|[.):]?\s|[.):](?!\d))")
NO_ANSWER = re.compile(r".*\[(score|feedback)\]|(points|feedback) - .*")  # a quiz adds these for each question
SENT = re.compile(r"timestamp|completion time|completed|submitted( at| on)?|date")
ABOUT = re.compile(r"timestamp|(start|completion|last modified) time|date|time|(total )?(score|points)|quiz feedback")


def read_form(
    name: str, content: bytes, titles: Sequence[str], students: ClassList | None
) -> tuple[list[Response], str]:
    """Its rows, earliest first, and a note of which columns were read."""
    table = table_in(content, name, lambda cells: bool(_questions(cells, titles)))
    found = [_questions(cells, titles) for _, cells in table.rows[:TOP]]
    if not any(found):
        raise InputError(
            f"{quote(name)} has no header that can be read. It needs a column called Student id, and one for each "
            f"question, whose heading starts with its number: Q1 to Q{len(titles)}."
        )
    top = next(i for i, places in enumerate(found) if places)
    (_, header), places = table.rows[top], found[top]
    rows = [row for row in table.rows[top:] if row[1] != header]
    for number, same in places.items():
        if len(same) > 1:
            both = " and ".join(quote(header[i]) for i in same[:2])
            raise InputError(f"{quote(name)} has two columns for question {number}: {both}. Rename one.")
    read = [places[number][0] if number in places else None for number in range(1, len(titles) + 1)]
    if not rows:
        raise InputError(f"{quote(name)} has a header, but no answers.")
    who = _id_column(header, rows, read, students)
    if who is None:
        raise InputError(f"{quote(name)} has no column of ids. Call it Student id, with no number before that.")
    width = max(i for i, cell in enumerate(header) if cell) + 1
    for line, cells in rows:
        if any(cells[width:]):
            raise InputError(
                f"{quote(name)}, line {line}, has more cells than the header. Put quotation marks round an answer "
                f"that has {quote(table.delimiter)} in it."
            )

    when = next((i for i, cell in enumerate(header) if SENT.fullmatch(heading(cell))), None)
    responses = []
    for line, cells in rows if when is None else _by_time(rows, when):
        saved, *answers = ["" if i is None else cells[i] for i in (when, *read)]
        responses.append(Response(cells[who], answers, f"{name} line {line}", saved=saved))
    headings = ", ".join("none" if i is None else quote(header[i][:24]) for i in read)
    note = f"{name}: ids from {quote(header[who])}, and answers from {headings}."
    if lacking := [str(number) for number, i in enumerate(read, 1) if i is None]:
        note += f" WARNING: it has no column for question {', '.join(lacking)}, so nobody gets that mark."
    return responses, note


def _questions(cells: list[str], titles: Sequence[str]) -> dict[int, list[int]]:
    """The places of each question's columns, by its number. Empty if these cells are not a header."""
    texts = {i: folded(cell[:500]) for i, cell in enumerate(cells) if cell}
    texts = {i: text for i, text in texts.items() if not NO_ANSWER.fullmatch(text)}
    by_title = {heading(title): number for number, title in enumerate(titles, 1)}
    places: dict[int, list[int]] = {}
    for i, text in texts.items():
        numbered = NUMBERED.match(text)
        number = int(numbered[1]) if numbered else by_title.get(heading(text), 0)
        if 1 <= number <= len(titles):
            places.setdefault(number, []).append(i)
    has_id = any(map(id_rank, texts.values()))
    if places:
        return places if len(texts) > 1 and (has_id or len(places) >= min(len(titles), 2)) else {}
    rest = [i for i, text in texts.items() if not _is_about_the_student(text)]
    return {number: [i] for number, i in enumerate(rest, 1)} if has_id and len(rest) == len(titles) else {}


def _is_about_the_student(text: str) -> bool:
    words = heading(text).removeprefix("your ")
    return bool(id_rank(text)) or any(pattern.fullmatch(words) for pattern in (ABOUT, WHOLE_NAME, PART_NAME))


def _id_column(header: list[str], rows: list[Row], read: list[int | None], students: ClassList | None) -> int | None:
    """The one that names most of the class, and then the one with the surest heading."""
    places = [i for i in range(len(header)) if i not in read and any(column(rows, i))]
    if list(map(heading, header[:2])) == ["id", "start time"]:
        places = [i for i in places if i]  # Microsoft Forms numbers its responses there

    def fit(place: int) -> tuple[int, int]:
        known = sum(bool(students.matches(cell)) for cell in set(column(rows, place))) if students else 0
        return known, id_rank(header[place])

    headed = [i for i in places if id_rank(header[i])]
    if any(NUMBERED.match(folded(header[i])) and id_rank(header[i]) for i in read if i is not None):
        return None  # the form numbers the id as a question, so every other number is out by one
    best = max(headed if any(fit(i)[0] for i in headed) else places, key=fit, default=None)
    return best if best is not None and any(fit(best)) else None


def _by_time(rows: list[Row], place: int) -> list[Row]:
    """A sheet may have been sorted. Day and month go in the order that puts its times closest together."""
    texts = pd.Series([re.sub(r" ?([A-Z]{3,5}|[A-Z]{3}[-+][\d:]+)$", "", cell[:60]) for cell in column(rows, place)])
    readings = [pd.to_datetime(texts, "coerce", dayfirst, utc=True, format="mixed") for dayfirst in (False, True)]
    times = min(readings, key=lambda each: each.max() - each.min())
    return rows if times.hasnans else [rows[i] for i in times.argsort(kind="stable")]
