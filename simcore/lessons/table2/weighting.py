"""X's effect in the Table 2 study by weighting, beside least squares on the same rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np

from simcore.core import inputs
from simcore.core.matrices import Array
from simcore.estimators import weighting
from simcore.estimators.average_effect import ipw, wald
from simcore.estimators.least_squares import critical_value, least_squares, residual_df
from simcore.estimators.nuisance import Design, fit_propensity
from simcore.lessons.table2.study import CONTROLS, ON_OUTCOME, OUTCOME, TERMS, TREATMENT, Table2
from simcore.sampling.cells import Cells
from simcore.sampling.rows import draw_rows
from simcore.sampling.streams import Purpose, blocks, stream
from simcore.sampling.worlds import draw_worlds
from simcore.studies.performance import Estimates, Usable, with_mcse
from simcore.studies.regression import sample_size_rule
from simcore.studies.study import Columns, Progress, grid, no_progress, portion, sizes

ESTIMATORS = ("least_squares", "ipw", "ipw_fixed", "ipw_bayesian")
BALANCE = tuple(f"imbalance_{when}_{name}" for when in ("before", "after") for name in CONTROLS)
DRAWS = 100  # from the propensity model's posterior
LARGEST_N = 10_000
MOST_ROWS = 1_000_000_000
BATCH_ROWS = 40_000  # fitted together: few enough to stay in the processor's cache
_SIZE = sample_size_rule(len(TERMS))


@dataclass(frozen=True, kw_only=True)
class Table2Weighting(Table2):
    """Table 2's settings, and the rows of its `dataset`. The propensity model is logistic in the `controls`.

    `ipw` and `ipw_fixed` are one estimate, whose sandwich allows for the fitted weights or takes them as known.
    `ipw_bayesian` combines DRAWS sets of weights. A dataset that any estimator cannot fit is left out for all four.
    """

    n: Sequence[int] = sizes((2500,), inputs.Whole("With weighting, n", _SIZE.low, LARGEST_N, _SIZE.too_low))

    KEYS: ClassVar = ("confounded", "n", "estimator")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rows > MOST_ROWS:
            raise inputs.InputError(
                f"That is {self.rows:,} rows, and the limit is {MOST_ROWS:,}. Ask for fewer replicates."
            )

    @property
    def rows(self) -> int:
        return len(self.confounded) * sum(self.n) * self.replicates

    @property
    def slow(self) -> bool:
        return self.rows > 2_000_000

    @property
    def panels(self) -> Sequence[str]:
        return ESTIMATORS

    @property
    def main_columns(self) -> list[str]:
        return [*super(Table2, self).main_columns, "mean_half_width"]

    def theory(self) -> Columns:
        return {}

    def parts(self, progress: Progress = no_progress) -> Iterator[Estimates]:
        done = 0.0
        for confounded, n in product(self.confounded, self.n):
            share = n * self.replicates / self.rows
            fits = [self._fit(*batch) for batch in self._batches(confounded, n, portion(progress, done, share))]
            values = {name: np.hstack([fit[name] for fit in fits]) for name in fits[0]}
            yield Estimates(grid(confounded=[confounded], n=[n], estimator=ESTIMATORS), values)
            done += share

    def measures(self, part: Estimates) -> Columns:
        fitted = Usable(part.fitted)
        return part.measures() | with_mcse({name: fitted.mean_and_mcse(part.values[name]) for name in BALANCE})

    def _batches(self, confounded: bool, n: int, progress: Progress) -> Iterator[tuple[dict[str, Array], range]]:
        """Each variable's values, (replicates, rows), and which replicates those are."""
        model, step = self.regression(confounded).model, max(1, BATCH_ROWS // n)
        for block in blocks(self.seed, self.replicates):
            worlds = np.broadcast_to(draw_worlds(model, block), (len(model.arrows), block.size))
            for start in range(0, block.size, step):
                batch = range(block.start, block.start + block.size)[start : start + step]
                progress(batch.start / self.replicates)
                drawn = [np.hstack([*draw_rows(model, worlds[:, i - block.start], n, self.seed, i)]) for i in batch]
                yield dict(zip(model.names, np.stack(drawn, axis=1), strict=True)), batch

    def _fit(self, data: dict[str, Array], batch: range) -> dict[str, Array]:
        """The columns of the table of estimates, each (estimators, replicates)."""
        treated, outcome = data[TREATMENT], data[OUTCOME]
        columns = np.stack([data[name] for name in (*self.terms, OUTCOME)], axis=1)
        columns -= columns.mean(axis=-1, keepdims=True)
        regression = least_squares((columns @ columns.mT).transpose(1, 2, 0))
        df = residual_df(outcome.shape[1], len(self.terms))

        columns[:, 0] = 1  # X gives way to the intercept
        rows, design = Cells.of_rows(treated, outcome), Design(columns[:, :-1])
        propensity = fit_propensity(rows, design)
        normals = [stream(self.seed, Purpose.POSTERIOR, i).standard_normal((DRAWS, len(self.terms))) for i in batch]
        effects = [
            (regression.coefficients[0], regression.standard_errors(df)[0]),
            ipw(rows, propensity),
            weighting.fixed_weights(rows, propensity),
            weighting.bayesian(rows, propensity, np.array(normals)),
        ]
        estimate, se = np.where(np.isfinite(effects).all(axis=(0, 1)), effects, np.nan).swapaxes(0, 1)
        values = wald(estimate, se, self.level)
        half = critical_value(df, self.level) * se[0]  # least squares keeps its t interval
        values["lower"][0], values["upper"][0] = estimate[0] - half, estimate[0] + half

        covariates = np.stack([data[name] for name in CONTROLS])
        equal = np.where(np.isfinite(estimate[0]), 1.0, np.nan)[:, None]
        gaps = [weighting.imbalance(covariates, treated, equal * each) for each in (1, np.abs(propensity.clever))]
        shared = dict(zip(BALANCE, np.concatenate(gaps), strict=True))
        values = {"truth": np.array(ON_OUTCOME[TREATMENT]), **values, **shared}
        return {name: np.broadcast_to(each, estimate.shape) for name, each in values.items()}
