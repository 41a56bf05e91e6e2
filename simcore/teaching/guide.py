"""The guided paths. Each step asks for a prediction, changes the controls, and says what the result means."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from simcore.lessons.double_robust.study import DoubleRobust
from simcore.lessons.double_robust.words import model, width_verdict
from simcore.lessons.table2.study import CONTROLS, Table2
from simcore.teaching.screen import REPLICATES
from simcore.teaching.wording import listed, number, percent

Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Step:
    question: str
    options: Mapping[str, float]  # the right one is the nearest to the measured value
    before: Settings  # the page's settings while the class predicts; the rest are at their defaults
    change: Settings
    measure: Callable[[pd.DataFrame], float]
    meaning: Callable[[pd.DataFrame], str]
    covered: tuple[str, ...] = ()  # scenarios still to come, of which this step uncovers the first

    def settings(self, shown: bool) -> dict[str, Any]:
        return {**self.before, **(self.change if shown else {})}


def _coverage(name: str) -> Callable[[pd.DataFrame], float]:
    return lambda cells: cells.coverage[name]


def _sound(cells: pd.DataFrame) -> list[str]:
    return [name for name in CONTROLS if cells.limit_abs_error[name] == 0]


_OF_90 = {"About 90%": 0.9, "Around half": 0.5, "Close to 0": 0}
_OF_95 = {"About 95%": 0.95, "Somewhat lower": 0.9, "Close to 0": 0}
_BOTH = {"propensity_wrong": True, "outcome_wrong": True}

GUIDES = {
    "table2": (
        Step(
            "A 90% interval should contain the truth 90% of the time. What happens to Z's if hidden U also causes Z?",
            _OF_90,
            {"n": 100},
            {"confounded": True},
            _coverage("Z"),
            lambda c: f"Z's coverage is {percent(c.coverage['Z'])}. Its coefficient now picks up U's effect on Y.",
        ),
        Step(
            "Surely more data will help. With 2,500 rows in place of 100, what will Z's coverage be?",
            _OF_90,
            {"n": 100, "confounded": True},
            {"n": 2500},
            _coverage("Z"),
            lambda c: (
                f"It is {percent(c.coverage['Z'])}. Each interval shrank around its own dataset's wrong value, "
                f"{number(c.mean_abs_error['Z'], 2)} off on average."
            ),
        ),
        Step(
            "Now a million rows. What will the coverage be for the treatment, X?",
            _OF_90,
            {"n": 2500, "confounded": True},
            {"n": 1_000_000},
            _coverage("X"),
            lambda c: (
                f"X holds, at {percent(c.coverage['X'])}. The controls were chosen to identify X, not each other."
            ),
        ),
        Step(
            "Take the arrow from U to Z away again. How many of the four controls will recover?",
            {"All four": 4, "One": 1, "None": 0},
            {"n": 1_000_000, "confounded": True},
            {"confounded": False},
            lambda c: len(_sound(c)),
            lambda c: (
                f"Only {listed(_sound(c))}, and only for its direct effect. The others share a hidden cause with Y."
            ),
        ),
        Step(
            "Back to 2,500 rows with the arrow on. If the outcome is five times noisier, what will Z's coverage be?",
            _OF_90,
            {"n": 2500, "confounded": True},
            {"outcome_sd": 1.0},
            _coverage("Z"),
            lambda c: (
                f"It rises to {percent(c.coverage['Z'])}, with the same bias. Wide intervals hide bias, and cure "
                "nothing."
            ),
        ),
        Step(
            "So far each dataset had its own random coefficients. In one fixed world, where will W's estimates fall?",
            {"Around the truth": 0, "Piled on one wrong value": 1},
            {"n": 10_000, "confounded": True},
            {"worlds": "fixed"},
            lambda c: abs(c.bias["W"]) > 2 * c.empirical_sd["W"],
            lambda c: (
                f"They pile up {number(c.bias['W'], 2)} from the truth. A replication would only confirm the error."
            ),
        ),
    ),
    "double-robust": (
        Step(
            "With both models right, all is well. If we break the propensity model, what will AIPW's coverage be?",
            _OF_95,
            {"n": 5000},
            {"propensity_wrong": True},
            _coverage("aipw"),
            lambda c: (
                f"It is {percent(c.coverage['aipw'])}. The right outcome model leaves the weights no bias to correct."
            ),
            ("wrong-right", "right-wrong", "wrong-wrong"),
        ),
        Step(
            "Now mend it, and break the outcome model instead. What will the coverage be?",
            _OF_95,
            {"n": 5000, "propensity_wrong": True},
            {"propensity_wrong": False, "outcome_wrong": True},
            _coverage("aipw"),
            lambda c: (
                f"It is {percent(c.coverage['aipw'])}. The right weights correct the wrong model: that is double "
                "robustness."
            ),
            ("right-wrong", "wrong-wrong"),
        ),
        Step(
            "Each mistake alone was harmless. What will the coverage be with both at once?",
            _OF_95,
            {"n": 5000, "outcome_wrong": True},
            _BOTH,
            _coverage("aipw"),
            lambda c: (
                f"It is {percent(c.coverage['aipw'])}. The bias, {number(c.limit_bias['aipw'])}, comes from one "
                "model's error times the other's."
            ),
            ("wrong-wrong",),
        ),
        Step(
            "Keep both broken, with only 100 rows. How will the coverage compare with 95%?",
            _OF_95,
            {"n": 5000, **_BOTH},
            {"n": 100},
            _coverage("aipw"),
            lambda c: f"It is {percent(c.coverage['aipw'])}. The bias is still there, mostly hidden by wide intervals.",
        ),
        Step(
            "Only the propensity model is broken, but now it misses a five times stronger interaction. What of "
            "coverage?",
            _OF_95,
            {"n": 5000, "propensity_wrong": True},
            {"propensity_interaction": -2.0},
            _coverage("aipw"),
            lambda c: (
                f"It is {percent(c.coverage['aipw'])}. AIPW is unbiased, but its intervals are "
                f"{width_verdict(c.limit_se_ratio['aipw'])}."
            ),
        ),
        Step(
            "Both models drop their interaction. If the outcome never had one, what will the coverage be?",
            _OF_95,
            {"n": 5000, **_BOTH},
            {"outcome_interaction": 0.0},
            _coverage("aipw"),
            lambda c: f"It is {percent(c.coverage['aipw'])}. A model is right or wrong only relative to the world.",
        ),
    ),
}


def answer(page: str, number: int) -> tuple[str, str]:
    """The right option of a step, counted from 1, and its meaning. Both come from the simulation that is on screen."""
    step = GUIDES[page][number - 1]
    settings: dict[str, Any] = step.settings(shown=True) | {"replicates": REPLICATES}
    if page == "table2":
        cells = Table2(confounded=settings.pop("confounded", False), **settings).summary().set_index("term")
    else:
        scenario = model(settings.pop("propensity_wrong", False)), model(settings.pop("outcome_wrong", False))
        cells = (
            DoubleRobust(**settings)
            .summary()
            .set_index(["propensity", "outcome", "estimator"])
            .sort_index()
            .loc[scenario]
        )
    value = step.measure(cells)
    return min(step.options, key=lambda option: abs(step.options[option] - value)), step.meaning(cells)
