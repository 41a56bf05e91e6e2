"""Practice sheets. A bank holds variants of each exercise, and a student's id picks one of each."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache

import pandas as pd
import pyarrow as pa

from simcore.runtime.cache import cached
from simcore.teaching.homework import answers, ids, sheet
from simcore.teaching.homework.question import Number, Question
from simcore.teaching.lesson import Lesson

VARIANTS = 50


def _variant(lesson: Lesson, place: int, number: int) -> Question:
    return sheet.made(lesson.exercises[place], hashlib.sha256(f"{lesson.name} {place} {number}".encode()).digest())


def payload(lesson: Lesson) -> bytes:
    """The bank with its keys, as the `data` of render/web/questions.js."""

    def table() -> pa.Table:
        places = range(len(lesson.exercises))
        bank = ([sheet.solved(_variant(lesson, place, number)) for number in range(VARIANTS)] for place in places)
        return pa.table({"payload": [sheet.packed(lesson, bank)]})

    request = lesson.name, lesson.source, [each.title for each in lesson.exercises]
    return cached(request, table, "practice")["payload"][0].as_py()


def sheets(lesson: Lesson) -> Callable[[str], list[Question]]:
    """A function from an id to its questions."""
    places = range(len(sheet.exercises_of(lesson)))
    variant = cache(lambda place, number: _variant(lesson, place, number))
    return lambda student: [
        variant(place, ids.digest(f"{ids.bare(student)} {place} {lesson.name}") % VARIANTS) for place in places
    ]


def answer_key(lesson: Lesson, students: Sequence[str]) -> pd.DataFrame:
    sheet_of = sheets(lesson)
    rows = [
        (student, number, answers.right_answer(each.key), _tolerance(each), _in_full(each))
        for student in students
        for number, each in enumerate(sheet_of(student), 1)
    ]
    table = pd.DataFrame(rows, columns=["seed", "exercise", "answer", "tolerance", "question"])
    return table.assign(**{name: table[name].map(ids.printable) for name in ("seed", "answer", "question")})


def _tolerance(question: Question) -> float | None:
    return float(question.key.tolerance) if isinstance(question.key, Number) else None


def _in_full(question: Question) -> str:
    if isinstance(question.key, Number):
        return question.prompt
    options = question.key.options
    lettered = [f"{letter}. {option}" for letter, option in zip(answers.letters(options), options, strict=False)]
    return f"{question.prompt} [{' | '.join(lettered or options)}]"
