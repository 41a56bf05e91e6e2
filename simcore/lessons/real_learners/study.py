"""Three real learners on the covariates that make Kang and Schafer's formulas wrong, with cross-fitting on and off."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np
import pandas as pd

from simcore.core import inputs
from simcore.core.matrices import Array
from simcore.core.settings import as_typed, setting
from simcore.estimators.average_effect import BOUND, wald
from simcore.lessons.double_robust.kang_schafer import KangSchafer
from simcore.studies.performance import Estimates, Usable, with_mcse
from simcore.studies.study import Columns, Progress, Study, grid, no_progress, sizes

PROCESS = KangSchafer(outcome_sd=1)
SEEN = ["X1", "X2", "X3", "X4"]
FOLDS = 5
FOREST = {"n_estimators": 30, "min_samples_leaf": 5}
BOOSTING = {"n_estimators": 30, "max_depth": 3, "learning_rate": 0.3}

LEARNERS = ("forest", "boosting", "stack")
ESTIMATORS = ("aipw", "bounded_tmle", "regression")
COLUMNS = ("estimate", "se", "clipped_share")
SHAPE = (len(LEARNERS), 2, len(ESTIMATORS), len(COLUMNS))  # of one dataset's results: in sample, then cross-fitted
ROWS = inputs.Whole("n", 100, inputs.LARGEST_N_BY_ROWS)


@dataclass(frozen=True)
class RealLearners(Study):
    """Its `summary` fits in this process, on one core. `run_learners` uses every core, and can resume."""

    KEYS: ClassVar = ("n", "learner", "cross_fit", "estimator")

    n: Sequence[int] = sizes((500,), ROWS)
    replicates: int = 500
    seed: int = 1
    level: float = 0.95
    cross_fit: Sequence[bool] = setting(
        (False, True),
        inputs.Several("cross_fit", inputs.Flag("cross_fit")),
        "Cross-fitting",
        f"Whether each row is predicted from the other folds, of {FOLDS}.",
        phrase=lambda values: f"cross-fitting {as_typed(values)}",
    )
    bound: float = setting(
        0.025, inputs.Real(BOUND.name, 0.001, BOUND.high), "Bound", "Propensities are clipped to [B, 1 − B]."
    )

    @property
    def datasets(self) -> int:
        return len(self.n) * self.replicates

    @property
    def panels(self) -> Sequence[str]:
        return ESTIMATORS

    @property
    def estimates_per_dataset(self) -> int:
        return len(LEARNERS) * len(self.cross_fit) * len(ESTIMATORS)

    @property
    def slow(self) -> bool:
        return True

    @property
    def main_columns(self) -> list[str]:
        shown = "replicates", "coverage", "bias", "median_error", "empirical_sd", "mean_half_width", "clipped_share"
        return [*self.KEYS, *shown]

    def dataset(self, n: int, replicate: int = 1) -> pd.DataFrame:
        """One replicate's rows, counted from 1. The learners see X1 to X4, and never the Z's."""
        return PROCESS.dataset(ROWS(n), self.seed, inputs.REPLICATE(replicate) - 1)

    def parts(self, progress: Progress = no_progress) -> Iterator[Estimates]:
        from simcore.lessons.real_learners.fitting import fit_dataset

        results = []
        for n, replicate in product(self.n, range(1, self.replicates + 1)):
            results.append(fit_dataset(self, n, replicate))
            progress(len(results) / self.datasets)
        yield self.by_cell(np.reshape(results, (len(self.n), self.replicates, *SHAPE)))

    def by_cell(self, results: Array, attempted: np.ndarray | None = None) -> Estimates:
        """From (sizes, replicates, *SHAPE). `attempted` counts each size's datasets, if some are still to come."""
        asked = results[:, :, :, list(map(int, self.cross_fit))]
        estimate, se, clipped = np.moveaxis(asked, (-1, 1), (0, -1)).reshape(len(COLUMNS), -1, results.shape[1])
        keys = grid(n=self.n, learner=LEARNERS, cross_fit=self.cross_fit, estimator=ESTIMATORS)
        values = {"truth": np.full_like(estimate, PROCESS.effect), **wald(estimate, se, self.level)}
        values |= {"estimate": estimate, "clipped_share": clipped}  # the plug-in has an estimate, though no interval
        return Estimates(keys, values, None if attempted is None else attempted.repeat(self.estimates_per_dataset))

    def measures(self, part: Estimates) -> Columns:
        fitted, clipped = Usable(part.fitted), part.values["clipped_share"]
        half_width = (part.values["upper"] - part.values["lower"]) / 2
        own = {
            "median_error": fitted.median(part.error),
            "median_abs_error": fitted.median(np.abs(part.error)),
            "median_half_width": fitted.having(part.has_interval).median(half_width),
            "clipped_share": fitted.having(np.isfinite(clipped)).mean_and_mcse(clipped),
        }
        return part.measures() | with_mcse(own)
