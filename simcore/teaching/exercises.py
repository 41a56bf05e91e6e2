"""Exercises whose answers a student reads off a page, on a seed of their own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from simcore.core.inputs import Real
from simcore.lessons.double_robust.study import DoubleRobust
from simcore.lessons.table2.study import Table2
from simcore.lessons.table2.tabs import fit_one
from simcore.lessons.your_graph.gallery import GALLERY
from simcore.lessons.your_graph.study import OwnGraph
from simcore.teaching.screen import REPLICATES

PERCENT, NUMBER = 0.51, 0.00101  # a page rounds to whole percentages and to three decimals


@dataclass(frozen=True)
class Exercise:
    question: str
    answer: Callable[[int], float]  # from the seed
    tolerance: float


def _table2(seed: int, **settings: Any) -> pd.DataFrame:
    return Table2(seed=seed, replicates=REPLICATES, **settings).summary().set_index("term")


def _printed(seed: int) -> float:
    """NaN for the rare dataset that cannot be fitted."""
    fit = fit_one(Table2(seed=seed), 10_000, False, 1)
    return fit.coefficients.set_index("term").estimate["J"] if fit else float("nan")


def _robust(seed: int, *cell: str, **settings: Any) -> pd.Series:
    return DoubleRobust(seed=seed, **settings).summary().set_index(["propensity", "outcome", "estimator"]).loc[cell]


def _graph(seed: int, example: str, term: str, **settings: Any) -> pd.Series:
    return replace(OwnGraph(GALLERY[example].text, seed=seed), **settings).summary().set_index("term").loc[term]


EXERCISES = {
    "table2": (
        Exercise(
            "Tick U → Z and set n to 150. What is Z's coverage, in %?",
            lambda seed: 100 * _table2(seed, n=150, confounded=True).coverage["Z"],
            PERCENT,
        ),
        Exercise(
            "With U → Z on and n = 1,000, which control has the highest coverage? Give that coverage, in %.",
            lambda seed: 100 * _table2(seed, n=1000, confounded=True).coverage.drop("X").max(),
            PERCENT,
        ),
        Exercise(
            "With U → Z on and n = 2,500, drop all four controls under Why. What is X's coverage, in %?",
            lambda seed: 100 * _table2(seed, n=2500, confounded=True, controls=[]).coverage["X"],
            PERCENT,
        ),
        Exercise(
            "J has no direct effect on Y. With all four controls, U → Z off and n = 10,000, what coefficient does the "
            "first dataset print for it?",
            _printed,
            NUMBER,
        ),
    ),
    "double-robust": (
        Exercise(
            "With both models wrong and n = 1,000, what is AIPW's coverage, in %?",
            lambda seed: 100 * _robust(seed, "wrong", "wrong", "aipw", n=1000).coverage,
            PERCENT,
        ),
        Exercise(
            "Under Results, add regression and IPW. At n = 500 with the propensity model wrong, what is IPW's bias?",
            lambda seed: _robust(seed, "wrong", "right", "ipw").bias,
            NUMBER,
        ),
        Exercise(
            "At n = 50 with both models right, how many datasets could AIPW not be fitted to?",
            lambda seed: _robust(seed, "right", "right", "aipw", n=50).failed,
            0.1,
        ),
        Exercise(
            "Under Why, set the propensity interaction to −2. At n = 5,000 with only the propensity model wrong, "
            "what is TMLE's coverage, in %?",
            lambda seed: 100 * _robust(seed, "wrong", "right", "tmle", n=5000, propensity_interaction=-2).coverage,
            PERCENT,
        ),
    ),
    "your-graph": (
        Exercise(
            "Open the M-bias graph. At n = 100, what is X's coverage, in %?",
            lambda seed: 100 * _graph(seed, "m-bias", "X", n=100).coverage,
            PERCENT,
        ),
        Exercise(
            "Open “HIV and stroke”. At n = 250, how often does Smoking's interval contain its total effect, in %?",
            lambda seed: 100 * _graph(seed, "stroke", "Smoking", n=250).coverage,
            PERCENT,
        ),
        Exercise(
            "In the same graph at the same n, how often does it contain its direct effect, in %?",
            lambda seed: 100 * _graph(seed, "stroke", "Smoking", n=250, against="direct").coverage,
            PERCENT,
        ),
    ),
}


def answers(lesson: str, seed: int) -> list[float]:
    return [float(exercise.answer(seed)) for exercise in EXERCISES[lesson]]


def is_right(typed: str, answer: float, exercise: Exercise) -> bool:
    return abs(Real("The answer", -1e9, 1e9)(typed.strip().removesuffix("%")) - answer) <= exercise.tolerance


def answer_key(lesson: str, seeds: tuple[int, ...]) -> pd.DataFrame:
    rows = [
        (seed, number, round(answer, 4), exercise.tolerance, exercise.question)
        for seed in seeds
        for number, (exercise, answer) in enumerate(zip(EXERCISES[lesson], answers(lesson, seed), strict=True), 1)
    ]
    return pd.DataFrame(rows, columns=["seed", "exercise", "answer", "tolerance", "question"])
