"""The cross-fitted real learners against a loop over DoubleML, on the same datasets, learners, folds and clipping."""

import time
import warnings
from collections.abc import Iterator

import numpy as np
from doubleml import DoubleMLData, DoubleMLIRM
from doubleml.utils import PSProcessorConfig

from benchmarks.timing import report
from simcore import RealLearners, run_learners
from simcore.estimators.learners import splits
from simcore.lessons.real_learners.fitting import Problem, forest_shares, problem
from simcore.runtime.processes import cores

MODELS = ("ml_m", "ml_g1", "ml_g0")  # DoubleML's names for e, m(1, X) and m(0, X)


def by_doubleml(data: Problem, bound: float) -> Iterator[float]:
    """AIPW with the forest, the boosting and the stack. Like ours, this stack fits nothing again."""
    table = DoubleMLData.from_arrays(data.x, data.y, data.treated)
    folds = [tuple(map(np.flatnonzero, split)) for split in splits(len(data.y), data.folds)]

    def model(for_e: object, for_m: object, clip: float) -> DoubleMLIRM:
        clipping = PSProcessorConfig(clipping_threshold=clip)
        irm = DoubleMLIRM(table, for_m, for_e, ps_processor_config=clipping, draw_sample_splitting=False)
        return irm.set_sample_splitting(folds)

    with warnings.catch_warnings(action="ignore"):  # about extreme propensities
        # It keeps only clipped predictions, and the stack needs them as they were fitted.
        fitted = [model(*pair, clip=1e-12).fit().predictions for pair in data.bases]
        forest, boosting = held_out = np.array([[each[name].ravel() for name in MODELS] for each in fitted])
        share = forest_shares(held_out, data.treated, data.y)
        for predictions in (forest, boosting, share * forest + (1 - share) * boosting):
            given = {"d": dict(zip(MODELS, predictions[..., None], strict=True))}
            yield model(*data.bases[0], clip=bound).fit(external_predictions=given).coef[0]


def main() -> None:
    study = RealLearners(replicates=60, cross_fit=[True])
    (n,), start = study.n, time.perf_counter()
    theirs = [list(by_doubleml(problem(study, n, i + 1), study.bound)) for i in range(study.replicates)]
    slow, start = time.perf_counter() - start, time.perf_counter()
    ours = run_learners(study).by_cell.where(estimator="aipw").values["estimate"]
    fast = time.perf_counter() - start
    np.testing.assert_allclose(ours.T, theirs, rtol=0, atol=1e-8)
    detail = f"{study.replicates} datasets in {fast:.0f} s against {slow:.0f} s"
    report(f"{cores()} workers, faster than DoubleML by", slow / fast, "×", detail, least=1.6)
