"""What homework chooses among: processes, analysts' models, and what each analysis gives with endless data."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from simcore.estimators.average_effect import ESTIMATORS, Effect, Estimator, all_estimators
from simcore.estimators.nuisance import Design, OutcomeDesign, OutcomeFit, PropensityFit, fit_outcome, fit_propensity
from simcore.lessons.double_robust.patterns import Patterns
from simcore.lessons.double_robust.theory import ROUNDING
from simcore.sampling.cells import Cells

METHODS: tuple[Estimator, ...] = ("regression", "ipw", "aipw")
# The columns of the lesson's right models, after the intercept.
TERMS = {"propensity": ("X1", "X2", "X1·X2"), "outcome": ("X1", "X2", "A", "A·X1·X2")}
OMISSIONS = ("", "interaction", "X1")
PROCESSES = [
    Patterns(1.0, *values) for values in product((0, -0.8, -0.5, 0.6), (0, -1.5, 0.9, 1.2), (0.6, 1.0), (0, 0.5))
]


@dataclass(frozen=True)
class Analysis:
    """A process, and what each of the analyst's models omits."""

    process: Patterns
    propensity: str
    outcome: str

    def kept(self, model: str) -> list[str]:
        return [term for term in TERMS[model] if term != self.omitted(model)]

    def omitted(self, model: str) -> str:
        omission = getattr(self, model)
        return TERMS[model][-1] if omission == "interaction" else omission

    def is_right(self, model: str) -> bool:
        """Apart from any hidden confounder."""
        omission = getattr(self, model)
        return not omission or (omission == "interaction" and not getattr(self.process, f"{model}_interaction"))

    def bias(self, method: Estimator) -> float:
        """With endless data."""
        index = OMISSIONS.index(self.propensity), OMISSIONS.index(self.outcome), METHODS.index(method)
        bias = float(_limits(self.process)[index]) - self.process.effect
        return bias if abs(bias) > ROUNDING else 0.0

    def should_work(self, method: Estimator) -> bool:
        """Whether a model that it relies on is right. A bias of 0 without that is luck."""
        return not self.process.confounding and any(map(self.is_right, models_of(method)))

    def propensity_fit(self, cells: Cells) -> PropensityFit:
        design = self.process.batch(cells).propensity["right"]
        return fit_propensity(cells, Design(design.columns[self._columns("propensity")]))

    def outcome_fit(self, cells: Cells) -> OutcomeFit:
        design, kept = self.process.batch(cells).outcome["right"], self._columns("outcome")
        return fit_outcome(cells, OutcomeDesign(design.observed[kept], design.contrast[kept]))

    def _columns(self, model: str) -> list[int]:
        return [0, *(1 + TERMS[model].index(term) for term in self.kept(model))]

    def estimate(self, cells: Cells, method: Estimator) -> Effect:
        return ESTIMATORS[method].effect(cells, *(getattr(self, f"{model}_fit")(cells) for model in models_of(method)))


def models_of(method: Estimator) -> list[str]:
    return ESTIMATORS[method].models


@cache
def _limits(process: Patterns) -> np.ndarray:
    """(propensity, outcome, method)"""
    cells, analyses = process.population(), [Analysis(process, omission, omission) for omission in OMISSIONS]
    fits = [each.propensity_fit(cells) for each in analyses], [each.outcome_fit(cells) for each in analyses]
    return all_estimators(cells, *fits, METHODS)[..., 0, 0]


ANALYSES = [Analysis(*choice) for choice in product(PROCESSES, OMISSIONS, OMISSIONS)]
