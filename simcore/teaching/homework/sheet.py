"""Questions as render/web/questions.js reads them: gzipped JSON, with their keys only for practice."""

import gzip
import json
from collections.abc import Iterable, Sequence
from typing import Any

from markupsafe import escape
from numpy.random import default_rng

from simcore.core.inputs import InputError
from simcore.teaching.homework import answers, ids
from simcore.teaching.homework.question import Exercise, Number, Pick, Question, Ticks
from simcore.teaching.lesson import Lesson

Json = dict[str, Any]
RULES = {
    "spaces": ids.SPACES,
    "edges": ids.EDGES,
    "padded": ids.PADDED,
    "longest": ids.LONGEST,
    "number": answers.NUMBER,
    "ambiguous": answers.AMBIGUOUS,
    "slack": answers.SLACK,
}


def exercises_of(lesson: Lesson) -> Sequence[Exercise]:
    if not lesson.exercises:
        raise InputError(f"The lesson {lesson.name} has no exercises.")
    return lesson.exercises


def made(exercise: Exercise, seed: bytes) -> Question:
    return exercise.make(default_rng(list(seed)))


def asked(question: Question) -> Json:
    """What a student sees before answering."""
    key = question.key
    found: Json = {"prompt": question.prompt, "shown": escape(question.shown()), "kind": type(key).__name__.lower()}
    if not isinstance(key, Number):
        found |= {"options": list(key.options), "letters": answers.letters(key.options)}
    if isinstance(key, Ticks):
        found["nothing"] = answers.nothing(key.options)
    return found


def solved(question: Question) -> Json:
    """With its key. A set of options is the list of their places."""
    key = question.key
    found = asked(question) | {"explanation": question.explanation, "answer": answers.right_answer(key)}
    if isinstance(key, Number):
        slips = [(float(value), reason) for value, reason in key.slips]
        return found | {"right": list(map(float, key.right)), "tolerance": float(key.tolerance), "slips": slips}

    def places(chosen: Iterable[str]) -> list[int]:
        return sorted(map(key.options.index, chosen))

    if isinstance(key, Pick):
        return found | {"right": [places([key.right])], "slips": []}
    reasons = sorted((places(chosen), reason) for chosen, reason in key.slips().items())
    return found | {"right": list(map(places, key.right)), "slips": reasons}


def packed(lesson: Lesson, variants: Iterable[list[Json]], **more: object) -> bytes:
    """`variants` has a list for each exercise."""
    exercises = [{"title": each.title, "variants": own} for each, own in zip(lesson.exercises, variants, strict=True)]
    whole = {"lesson": lesson.name, "rules": RULES, "exercises": exercises, **more}
    return gzip.compress(json.dumps(whole, separators=(",", ":"), allow_nan=False).encode(), 6, mtime=0)
