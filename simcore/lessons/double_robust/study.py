"""AIPW, TMLE, regression and IPW, with the propensity model, the outcome model, neither or both wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import product
from typing import ClassVar, Literal, get_args

import numpy as np
import pandas as pd

from simcore.core import inputs
from simcore.core.matrices import Array
from simcore.core.settings import setting
from simcore.estimators.average_effect import BOUND, ESTIMATORS, Estimator, wald
from simcore.estimators.nuisance import TIE, PropensityFit
from simcore.lessons.double_robust.batch import MODELS
from simcore.lessons.double_robust.kang_schafer import KangSchafer
from simcore.lessons.double_robust.patterns import Patterns
from simcore.lessons.double_robust.theory import large_sample
from simcore.sampling.cells import Cells
from simcore.studies.performance import Estimates, Usable, with_mcse
from simcore.studies.study import Columns, Progress, Study, grid, no_progress, sizes

DesignName = Literal["workshop", "kang-schafer"]
FOUR_PATTERNS, KANG_SCHAFER = get_args(DesignName)
DESIGN = inputs.Choice("design", get_args(DesignName))
# Without noise a right model fits perfectly, and coverage would be decided by rounding error.
NOISE = inputs.Real("the outcome SD", 0.001, inputs.OUTCOME_SD.high)
USUAL_N = {FOUR_PATTERNS: 500, KANG_SCHAFER: 1000}
PATTERNS_ONLY = ("propensity_interaction", "outcome_interaction", "steepness", "confounding")
MOST_ROWS = 1_000_000_000
EXTREME = 0.05  # a propensity this close to 0 or 1 counts as extreme
OVERLAP = ("extreme_share", "clipped_share", "largest_weight")


@dataclass(frozen=True, kw_only=True)
class DoubleRobust(Study):
    """The study's settings. Without `n`, it is 500 for the four-pattern design and 1,000 for Kang–Schafer.

    Without `estimators`, it runs all that the design allows. `tmle` is the linear update. `bounded_tmle` needs rows,
    which only Kang–Schafer draws.
    """

    n: Sequence[int] = sizes((), inputs.Whole("n", 10, inputs.LARGEST_N, "Fewer rows cannot fit both models."))
    replicates: int = 1000
    seed: int = 1
    level: float = 0.95
    design: DesignName = setting(FOUR_PATTERNS, DESIGN, help="The process that makes the data.")
    outcome_sd: float = setting(1.0, NOISE, "Outcome noise (SD)", phrase="outcome SD {:g}".format)
    bound: float = setting(
        0.0,
        BOUND,
        "Keep propensities this far from 0 and 1 (0 is off)",
        step=0.01,
        phrase="propensities bounded at {:g}".format,
    )
    propensity_interaction: float = setting(
        -0.4, inputs.Real("the propensity interaction", -3, 3), "Propensity interaction", "What its wrong model drops."
    )
    outcome_interaction: float = setting(
        0.6, inputs.Real("the outcome interaction", -3, 3), "Outcome interaction", "What its wrong model drops."
    )
    steepness: float = setting(
        1.0, inputs.Real("steepness", 0, 6), "Worsen overlap: multiply the covariates' pull on treatment by", step=0.25
    )
    confounding: float = setting(
        0.0,
        inputs.Real("confounding", 0, 2),
        "Add an unmeasured confounder U, with this effect on treatment's log-odds and on Y",
        phrase="hidden confounder U of strength {:g}".format,
    )
    estimators: Sequence[Estimator] = setting(
        (),
        inputs.Several("estimators", inputs.Choice("an estimator", tuple(ESTIMATORS))),
        help="By default, all. tmle is the linear update, and bounded_tmle is for Kang-Schafer.",
    )

    KEYS: ClassVar = ("n", "propensity", "outcome", "estimator")

    def __post_init__(self) -> None:
        design = DESIGN(self.design)
        allowed = [name for name, method in ESTIMATORS.items() if design == KANG_SCHAFER or not method.needs_rows]
        for name, usual in (("n", USUAL_N[design]), ("estimators", allowed)):
            if isinstance(getattr(self, name), tuple) and not getattr(self, name):
                object.__setattr__(self, name, usual)
        super().__post_init__()
        for name in self.estimators:
            if name not in allowed:
                raise inputs.InputError(
                    f"{name} needs every row, and the {FOUR_PATTERNS} design draws only each pattern's totals. "
                    "Use the kang-schafer design, or estimate_effect on one dataset."
                )
        if self.design == KANG_SCHAFER:
            inputs.Whole("With Kang–Schafer, n", 10, inputs.LARGEST_N_BY_ROWS)(max(self.n))
            rows = sum(self.n) * self.replicates
            if rows > MOST_ROWS:
                raise inputs.InputError(
                    f"That is {rows:,} rows, and the limit is {MOST_ROWS:,}. Ask for fewer replicates."
                )
            for field in fields(self):
                if field.name in PATTERNS_ONLY and getattr(self, field.name) != field.default:
                    raise inputs.InputError(f"{field.name} belongs to the {FOUR_PATTERNS} design, not to Kang–Schafer.")

    @property
    def main_columns(self) -> list[str]:
        return [*super().main_columns, "limit_bias", "median_abs_error", *(["clipped_share"] if self.bound else [])]

    @property
    def datasets(self) -> int:
        return len(self.n) * self.replicates

    @property
    def panels(self) -> Sequence[str]:
        return self.estimators

    @property
    def estimates_per_dataset(self) -> int:
        return len(MODELS) ** 2 * len(self.estimators)

    @property
    def slow(self) -> bool:
        return self.datasets > 100_000 or self.design == KANG_SCHAFER

    @property
    def patterns(self) -> Patterns:
        return Patterns(self.outcome_sd, *(getattr(self, name) for name in PATTERNS_ONLY))

    @property
    def process(self) -> Patterns | KangSchafer:
        return KangSchafer(self.outcome_sd) if self.design == KANG_SCHAFER else self.patterns

    def parts(self, progress: Progress = no_progress) -> Iterator[Estimates]:
        process, keys = self.process, np.array(list(product(MODELS, self.estimators))).T
        cost = np.cumsum([0, *(self.n if self.design == KANG_SCHAFER else np.ones(len(self.n)))])
        for i, n in enumerate(self.n):
            results = np.empty((len(MODELS), keys.shape[1], 2, self.replicates))
            overlap, done = np.empty((len(MODELS), len(OVERLAP), self.replicates)), 0
            for batch in process.draw(n, self.replicates, self.seed):
                progress(np.interp(i + done / self.replicates, range(len(cost)), cost / cost[-1]))
                span = slice(done, done + len(batch.cells.mean))
                done = span.stop
                estimates, propensities = batch.estimate(self.bound, self.estimators)
                results[..., span] = estimates.reshape(*results.shape[:3], -1)
                overlap[..., span] = [overlap_of(batch.cells, fit) for fit in propensities]
            for model, result, diagnostics in zip(MODELS, results, overlap, strict=True):
                shape = result[:, 0].shape
                yield Estimates(
                    {"n": np.full(shape[0], n), "propensity": np.full(shape[0], model)}
                    | {"outcome": keys[0], "estimator": keys[1]},
                    {"truth": np.broadcast_to(process.effect, shape), **wald(result[:, 0], result[:, 1], self.level)}
                    | {name: np.broadcast_to(row, shape) for name, row in zip(OVERLAP, diagnostics, strict=True)},
                )

    def measures(self, part: Estimates) -> Columns:
        usable, error = Usable(part.fitted), part.error
        alike = len(MODELS) * len(self.estimators)  # consecutive cells that share a propensity fit
        overlap = overlap_measures(*(part.values[name][::alike] for name in OVERLAP))
        return {
            **part.measures(),
            **with_mcse({"median_error": usable.median(error), "median_abs_error": usable.median(np.abs(error))}),
            **{name: np.repeat(value, alike) for name, value in overlap.items()},
            "se_method": np.array([ESTIMATORS[name].se_method for name in part.keys["estimator"]]),
        }

    def theory(self) -> Columns:
        keys = grid(n=self.n, propensity=MODELS, outcome=MODELS, estimator=self.estimators)
        if self.design == FOUR_PATTERNS:
            return keys | large_sample(self.patterns, self.bound, self.estimators, self.n, self.level)
        unknown = np.full(len(self.n) * self.estimates_per_dataset, np.nan)
        return keys | dict.fromkeys(["limit_bias", "limit_se_ratio", "expected_coverage"], unknown)

    def dataset(self, n: int, replicate: int = 1) -> pd.DataFrame:
        """One replicate's rows. `estimate_effect` with the same bound and TMLE gives that replicate's estimates."""
        return self.process.dataset(inputs.DATASET_ROWS(n), self.seed, inputs.REPLICATE(replicate) - 1)


def overlap_of(cells: Cells, fit: PropensityFit) -> Array:
    """The columns of OVERLAP, (3, replicates): NaN where the propensity model failed."""
    largest = (np.abs(fit.clever) * (cells.count > 0)).max(axis=-1)
    shares = cells.average(np.abs(fit.unbounded - 0.5) > 0.5 - EXTREME + TIE), cells.average(fit.clipped)
    return np.where(np.isnan(largest), np.nan, [*shares, largest])


def overlap_measures(extreme: Array, clipped: Array, weight: Array) -> Columns:
    """From the columns of OVERLAP, each (propensity fits, replicates)."""
    converged = Usable(np.isfinite(weight))
    measures = {
        "extreme_share": converged.mean_and_mcse(extreme),
        "clipped_share": converged.mean_and_mcse(clipped),
        "median_largest_weight": converged.median(weight),
    }
    return with_mcse(measures) | {"max_largest_weight": np.fmax.reduce(weight, axis=1)}
