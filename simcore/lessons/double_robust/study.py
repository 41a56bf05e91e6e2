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
from simcore.estimators.bootstrap import RESAMPLES
from simcore.estimators.intervals import INTERVAL, METHODS, Interval
from simcore.estimators.nuisance import TIE, PropensityFit
from simcore.lessons.double_robust import resampling
from simcore.lessons.double_robust.batch import MODELS
from simcore.lessons.double_robust.kang_schafer import KangSchafer
from simcore.lessons.double_robust.patterns import Patterns
from simcore.lessons.double_robust.theory import large_sample
from simcore.sampling.cells import Cells
from simcore.studies.performance import Estimates, Usable, with_mcse
from simcore.studies.study import MOST_DATASETS, Columns, Progress, Study, grid, no_progress, portion, sizes

DesignName = Literal["workshop", "kang-schafer"]
FOUR_PATTERNS, KANG_SCHAFER = get_args(DesignName)
DESIGN = inputs.Choice("design", get_args(DesignName))
# Without noise a right model fits perfectly, and coverage would be decided by rounding error.
NOISE = inputs.Real("the outcome SD", 0.001, inputs.OUTCOME_SD.high)
USUAL_N = {FOUR_PATTERNS: 500, KANG_SCHAFER: 1000}
PATTERNS_ONLY = ("propensity_interaction", "outcome_interaction", "steepness", "confounding")
MOST_ROWS = 1_000_000_000
LARGEST_RESAMPLED_N = 5000
EXTREME = 0.05  # a propensity this close to 0 or 1 counts as extreme
OVERLAP = ("extreme_share", "clipped_share", "largest_weight")
INTERVAL_NAMES = {"influence": "Influence function", "sandwich": "Stacked sandwich", "bootstrap": "Bootstrap"}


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
    interval: Interval = setting(
        "influence",
        INTERVAL,
        "Interval",
        "AIPW's and TMLE's standard error. The bootstrap is every estimator's, and needs n up to 5000.",
        phrase=lambda name: f"{name.replace('influence', 'influence-function')} intervals",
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
        if self.resampled:
            self._check_bootstrap()
        if self.design == KANG_SCHAFER:
            inputs.Whole("With Kang–Schafer, n", 10, inputs.LARGEST_N_BY_ROWS)(max(self.n))
            rows = sum(self.n) * self.replicates * (RESAMPLES if self.resampled else 1)
            if rows > MOST_ROWS:
                which = "resampled rows" if self.resampled else "rows"
                raise inputs.InputError(
                    f"That is {rows:,} {which}, and the limit is {MOST_ROWS:,}. Ask for fewer replicates."
                )
            for field in fields(self):
                if field.name in PATTERNS_ONLY and getattr(self, field.name) != field.default:
                    raise inputs.InputError(f"{field.name} belongs to the {FOUR_PATTERNS} design, not to Kang–Schafer.")

    def _check_bootstrap(self) -> None:
        if max(self.n) > LARGEST_RESAMPLED_N:
            allowed, hint = f"at most {LARGEST_RESAMPLED_N:,}", "The sandwich, which it tends to, takes more."
            raise inputs.refusal("With the bootstrap, n", allowed, max(self.n), hint)
        if (count := self.datasets * RESAMPLES) > MOST_DATASETS:
            raise inputs.InputError(
                f"That is {count:,} resamples, and the limit is {MOST_DATASETS:,}. Ask for fewer replicates or sizes."
            )

    @property
    def resampled(self) -> bool:
        return self.interval == "bootstrap"

    @property
    def main_columns(self) -> list[str]:
        extra = {"clipped_share": self.bound, "failed_resample_share": self.resampled}
        return [*super().main_columns, "limit_bias", "median_abs_error", *(name for name in extra if extra[name])]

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
        return self.datasets > 100_000 or self.design == KANG_SCHAFER or self.resampled

    @property
    def patterns(self) -> Patterns:
        return Patterns(self.outcome_sd, *(getattr(self, name) for name in PATTERNS_ONLY))

    @property
    def process(self) -> Patterns | KangSchafer:
        return KangSchafer(self.outcome_sd) if self.design == KANG_SCHAFER else self.patterns

    def parts(self, progress: Progress = no_progress) -> Iterator[Estimates]:
        keys = np.array(list(product(MODELS, self.estimators))).T
        shape = keys.shape[1], self.replicates
        cost = np.array(self.n if self.design == KANG_SCHAFER else np.ones(len(self.n)), float)
        cost /= cost.sum()
        for n, start, share in zip(self.n, np.cumsum(cost) - cost, cost, strict=True):
            stretch, resampled = portion(progress, start, share), {}
            estimate, se, overlap = self._fitted(n, no_progress if self.resampled else stretch)
            if self.resampled:
                se, failed = self._bootstrap(n, stretch)
                se = np.where(np.isnan(estimate), np.nan, se)
                resampled = {"failed_resample_share": failed}
            for i, model in enumerate(MODELS):
                yield Estimates(
                    {"n": np.full(shape[0], n), "propensity": np.full(shape[0], model)}
                    | {"outcome": keys[0], "estimator": keys[1]},
                    {"truth": np.broadcast_to(self.process.effect, shape), **wald(estimate[i], se[i], self.level)}
                    | {name: np.broadcast_to(row, shape) for name, row in zip(OVERLAP, overlap[i], strict=True)}
                    | {name: values[i] for name, values in resampled.items()},
                )

    def _fitted(self, n: int, progress: Progress) -> tuple[Array, Array, Array]:
        """Estimates and standard errors, (propensity, outcome and estimator, replicates), and the rows of OVERLAP."""
        results = np.empty((len(MODELS), len(MODELS) * len(self.estimators), 2, self.replicates))
        overlap, done = np.empty((len(MODELS), len(OVERLAP), self.replicates)), 0
        for batch in self.process.draw(n, self.replicates, self.seed):
            progress(done / self.replicates)
            span = slice(done, done + len(batch.cells.mean))
            done = span.stop
            estimates, propensities = batch.estimate(self.bound, self.estimators, self.interval)
            results[..., span] = estimates.reshape(*results.shape[:3], -1)
            overlap[..., span] = [overlap_of(batch.cells, fit) for fit in propensities]
        return results[:, :, 0], results[:, :, 1], overlap

    def _bootstrap(self, n: int, progress: Progress) -> Array:
        """Standard errors, and the share of resamples that failed, each shaped as the estimates are."""
        found, done = [], 0
        for pair in resampling.standard_errors(
            self.process, n, self.replicates, self.seed, self.bound, self.estimators
        ):
            found.append(pair)
            done += pair[0].shape[-1]
            progress(done / self.replicates)
        return np.concatenate(found, axis=-1).reshape(2, len(MODELS), -1, self.replicates)

    def measures(self, part: Estimates) -> Columns:
        usable, error = Usable(part.fitted), part.error
        alike = len(MODELS) * len(self.estimators)  # consecutive cells that share a propensity fit
        overlap = overlap_measures(*(part.values[name][::alike] for name in OVERLAP))
        own = {"median_error": usable.median(error), "median_abs_error": usable.median(np.abs(error))}
        if self.resampled:
            own["failed_resample_share"] = usable.mean_and_mcse(part.values["failed_resample_share"])
        return {
            **part.measures(),
            **with_mcse(own),
            **{name: np.repeat(value, alike) for name, value in overlap.items()},
            "se_method": np.array([METHODS[self.interval][name].se_method for name in part.keys["estimator"]]),
        }

    def theory(self) -> Columns:
        keys = grid(n=self.n, propensity=MODELS, outcome=MODELS, estimator=self.estimators)
        if self.design == FOUR_PATTERNS:
            return keys | large_sample(self.patterns, self.bound, self.estimators, self.n, self.level, self.interval)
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
