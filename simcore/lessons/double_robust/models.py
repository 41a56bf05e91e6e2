"""The methods and their models: what to call them, and which are really right in the world on the page."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import pandas as pd

from simcore.estimators.average_effect import Estimator
from simcore.estimators.bootstrap import RESAMPLES
from simcore.estimators.intervals import METHODS
from simcore.lessons.double_robust.batch import Model
from simcore.lessons.double_robust.patterns import Patterns
from simcore.lessons.double_robust.study import DoubleRobust
from simcore.lessons.double_robust.theory import model_checks
from simcore.teaching.lesson import Values
from simcore.teaching.page import Page
from simcore.teaching.wording import listed

NAMES = {"aipw": "AIPW", "tmle": "TMLE", "bounded_tmle": "Bounded TMLE", "regression": "Regression", "ipw": "IPW"}
DETAILS = {
    "tmle": ["one clever covariate", "a linear update"],
    "bounded_tmle": ["a logistic update"],
    "ipw": ["normalised weights"],
}
ROBUST: tuple[Estimator, ...] = ("aipw", "tmle")
State = Literal["right", "wrong", "“wrong” but right", "clipped", "right but for U"]


@dataclass(frozen=True)
class Scenario:
    """The state of each model. A box that is ticked or not only says which terms the model has."""

    propensity: State
    outcome: State

    def __str__(self) -> str:
        return f"Propensity {self.propensity}, outcome {self.outcome}"

    def having(self, *states: State) -> list[str]:
        return [name for name in ("propensity", "outcome") if getattr(self, name) in states]

    @property
    def right(self) -> list[str]:
        return self.having("right", "“wrong” but right")

    def remarks(self) -> list[str]:
        """A sentence for each way in which the models are not what their boxes say."""
        remarks = []
        if spared := self.having("“wrong” but right"):
            which = f"{listed(spared)} {'model is' if len(spared) == 1 else 'models are'}"
            remarks.append(f"With no interaction to miss, the “wrong” {which} now right.")
        if self.propensity == "clipped":
            remarks.append("The bound clips some patterns, which makes the propensity model wrong.")
        return remarks


def chosen(values: Values | Page) -> tuple[Model, Model]:
    """The propensity and outcome models that the page's boxes ask for."""
    return "wrong" if values["propensity_wrong"] else "right", "wrong" if values["outcome_wrong"] else "right"


def with_all_methods(study: DoubleRobust) -> DoubleRobust:
    """The screen runs only AIPW and TMLE. This fits regression and IPW to the same datasets too."""
    return replace(study, estimators=())


def pattern_names(table: pd.DataFrame) -> list[str]:
    return [f"{x1:+.0f}, {x2:+.0f}".replace("-", "−") for x1, x2 in zip(table.X1, table.X2, strict=True)]


def process(study: DoubleRobust) -> str:
    def plus(coefficient: float, term: str) -> str:
        return f" {'−' if coefficient < 0 else '+'} {abs(coefficient):g}·{term}"

    hidden = plus(study.confounding, "U") if study.confounding else ""
    covariates = "X1, X2 and the unmeasured confounder U" if study.confounding else "X1 and X2"
    return (
        f"{covariates} are each −1 or +1. The log-odds of treatment A are −0.2 + {study.steepness:g}·(0.7·X1 − 0.5·X2)"
        f"{plus(study.propensity_interaction, 'X1·X2')}{hidden}. Y = 1 + 0.5·X1 − 0.25·X2 + "
        f"A·(2{plus(study.outcome_interaction, 'X1·X2')}){hidden} + noise of SD {study.outcome_sd:g}, so the average "
        f"effect is {study.process.effect:g}. The wrong propensity model drops X1·X2, and the wrong outcome model "
        "drops A·X1·X2."
    )


def methods(study: DoubleRobust) -> str:
    def described(name: Estimator) -> str:
        errors = f"{METHODS[study.interval][name].se_method.replace(' ', '-')} standard errors"
        return f"{NAMES[name]}, with {listed([*DETAILS.get(name, []), errors])}"

    how = {
        "influence": "",
        "sandwich": " Each sandwich stacks the estimator's equations with those of its models.",
        "bootstrap": f" Each is the SD of the estimates, refitted to {RESAMPLES} resamples of the rows.",
    }
    bound = f"bounded at {study.bound:g}" if study.bound else "not bounded"
    each = "; ".join(map(described, study.estimators))
    return f"{each}.{how[study.interval]} Intervals are Wald's, and propensities are {bound}."


def scenario(study: DoubleRobust, propensity: str, outcome: str) -> Scenario:
    """`propensity` and `outcome` are "right" or "wrong", as the study's keys are."""
    states = _states(study.patterns, study.bound)
    return Scenario(states["propensity", propensity], states["outcome", outcome])


@lru_cache(maxsize=16)
def _states(process: Patterns, bound: float) -> dict[tuple[str, str], State]:
    states: dict[tuple[str, str], State] = {}
    for check in model_checks(process, bound).itertuples():
        has_its_terms = check.version == "right" or getattr(process, f"{check.model}_interaction") == 0
        if not has_its_terms:
            state: State = "wrong"
        elif check.clipped:
            state = "clipped"
        elif process.confounding:
            state = "right but for U"
        else:
            state = "right" if check.version == "right" else "“wrong” but right"
        states[check.model, check.version] = state
    return states
