"""The plug-in, AIPW and TMLE with a learner in place of both formulas, with and without cross-fitting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from simcore.core import inputs
from simcore.core.settings import setting
from simcore.estimators.average_effect import wald
from simcore.lessons.learned import process
from simcore.lessons.learned.learner import ESTIMATORS, estimates, fit
from simcore.studies.performance import Estimates
from simcore.studies.study import Columns, Progress, Study, grid, no_progress, sizes

SIZE = inputs.Whole("n", 2 * process.FOLDS, inputs.LARGEST_N, "Each of the five folds needs two rows.")
BANDWIDTH = inputs.Real("the bandwidth", 0.002, 10)  # below this the furthest weights would round to 0
MOST_FITS = 5_000_000  # datasets times bandwidths: some minutes of work


@dataclass(frozen=True, kw_only=True)
class Learned(Study):
    """The study's settings. `regression` is the plug-in, which has no valid standard error, and so no interval."""

    n: Sequence[int] = sizes((500,), SIZE)
    replicates: int = 1000
    seed: int = 1
    level: float = 0.95
    bandwidth: Sequence[float] = setting(
        (0.2, 0.05, 0.005),
        inputs.Several("bandwidth", BANDWIDTH),
        "Bandwidth",
        "How far the learner's average reaches, as a comma list. Smaller is more flexible.",
    )
    cross_fit: Sequence[bool] = setting(
        (False, True),
        inputs.Several("cross_fit", inputs.Flag("cross_fit")),
        help="Whether each of five folds is predicted from the other four.",
    )

    KEYS: ClassVar = ("n", "bandwidth", "cross_fit", "estimator")
    WITHOUT_INTERVAL: ClassVar = ("regression",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if (fits := self.datasets * len(self.bandwidth)) > MOST_FITS:
            raise inputs.InputError(
                f"That is {fits:,} fits of the learner, and the limit is {MOST_FITS:,}. "
                "Ask for fewer replicates, sizes or bandwidths."
            )

    @property
    def main_columns(self) -> list[str]:
        return [*super().main_columns, "mean_half_width", "limit_bias"]

    @property
    def datasets(self) -> int:
        return len(self.n) * self.replicates

    @property
    def panels(self) -> Sequence[str]:
        return ESTIMATORS

    @property
    def estimates_per_dataset(self) -> int:
        return len(self.bandwidth) * len(self.cross_fit) * len(ESTIMATORS)

    @property
    def slow(self) -> bool:
        return self.datasets * (len(self.bandwidth) + 8) > 30_000  # drawing costs about as much as eight fits

    def parts(self, progress: Progress = no_progress) -> Iterator[Estimates]:
        for i, n in enumerate(self.n):
            results, done = np.empty((len(self.bandwidth), 2, len(ESTIMATORS), 2, self.replicates)), 0
            for data in process.draw(n, self.replicates, self.seed):
                progress((i + done / self.replicates) / len(self.n))
                span = slice(done, done + data.count.shape[-1])
                done = span.stop
                results[..., span] = [estimates(data, fit(data, bandwidth)) for bandwidth in self.bandwidth]
            for bandwidth, result in zip(self.bandwidth, results, strict=True):
                for cross_fit in self.cross_fit:
                    estimate, se = result[:, :, int(cross_fit)]
                    keys = grid(n=[n], bandwidth=[bandwidth], cross_fit=[cross_fit], estimator=ESTIMATORS)
                    truth = np.broadcast_to(process.EFFECT, estimate.shape)
                    yield Estimates(keys, {"truth": truth, **wald(estimate, se, self.level), "estimate": estimate})

    def theory(self) -> Columns:
        """The bias that endless data would leave at each bandwidth. Cross-fitting does not change it."""
        endless = process.endless()
        limits = np.array([estimates(endless, fit(endless, h))[0, :, 0, 0] for h in self.bandwidth])
        shape = len(self.n), len(self.bandwidth), len(self.cross_fit), len(ESTIMATORS)
        keys = grid(n=self.n, bandwidth=self.bandwidth, cross_fit=self.cross_fit, estimator=ESTIMATORS)
        return keys | {"limit_bias": np.broadcast_to(limits[:, None] - process.EFFECT, shape).ravel()}

    def dataset(self, n: int, replicate: int = 1) -> pd.DataFrame:
        """One replicate's rows of X, A and Y, with their folds."""
        return process.rows(inputs.DATASET_ROWS(SIZE(n)), self.seed, inputs.REPLICATE(replicate) - 1)
