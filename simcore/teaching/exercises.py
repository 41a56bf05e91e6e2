"""Exercises whose answers a student reads off a page, on a seed of their own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from simcore.core.inputs import Real

if TYPE_CHECKING:
    from simcore.teaching.lesson import Lesson

PERCENT, NUMBER = 0.51, 0.00101  # a page rounds to whole percentages and to three decimals


@dataclass(frozen=True)
class Exercise:
    question: str
    settings: Mapping[str, Any]  # those that the question asks for; the rest are at their defaults
    read: Callable[[pd.DataFrame, Any], float]  # from the cells there, indexed by panel, and from their study
    tolerance: float = PERCENT

    def is_right(self, typed: str, answer: float) -> bool:
        return abs(Real("The answer", -100_000, 100_000)(typed.strip().removesuffix("%")) - answer) <= self.tolerance


def percent_covered(panel: str) -> Callable[[pd.DataFrame, Any], float]:
    return lambda cells, study: 100 * cells.coverage[panel]


def answers(lesson: "Lesson", seed: int, replicates: int | str = 0) -> list[float]:
    """By default from the number of replicates that a link gets."""
    student = {"seed": seed, "replicates": replicates or lesson.defaults["replicates"]}
    found = []
    for exercise in lesson.exercises:
        values = lesson.defaults | student | dict(exercise.settings)
        study = lesson.narrowed(lesson.study_for(values), values)
        found.append(float(exercise.read(lesson.cells(study.summary(), values), study)))
    return found


def answer_key(lesson: "Lesson", seeds: tuple[int, ...]) -> pd.DataFrame:
    rows = [
        (seed, number, round(answer, 4), exercise.tolerance, exercise.question)
        for seed in seeds
        for number, (exercise, answer) in enumerate(zip(lesson.exercises, answers(lesson, seed), strict=True), 1)
    ]
    return pd.DataFrame(rows, columns=["seed", "exercise", "answer", "tolerance", "question"])
