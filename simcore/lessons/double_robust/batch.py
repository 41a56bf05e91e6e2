"""Datasets of a double-robustness study, with the right and wrong terms for each model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from simcore.core.matrices import Array
from simcore.estimators.average_effect import Estimator, all_estimators
from simcore.estimators.intervals import METHODS, Interval
from simcore.estimators.nuisance import Design, OutcomeDesign, PropensityFit, fit_outcome, fit_propensity
from simcore.sampling.cells import Cells

Model = Literal["right", "wrong"]
MODELS: tuple[Model, ...] = get_args(Model)


@dataclass(frozen=True)
class Batch:
    cells: Cells
    propensity: Mapping[Model, Design]
    outcome: Mapping[Model, OutcomeDesign]

    def estimate(
        self, bound: float, names: Sequence[Estimator], interval: Interval = "influence"
    ) -> tuple[Array, list[PropensityFit]]:
        """Fit each of the four models once. The array is that of `all_estimators`, right before wrong."""
        propensities = [fit_propensity(self.cells, self.propensity[model], bound) for model in MODELS]
        outcomes = [fit_outcome(self.cells, self.outcome[model]) for model in MODELS]
        return all_estimators(self.cells, propensities, outcomes, names, METHODS[interval]), propensities
