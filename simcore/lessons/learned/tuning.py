"""Where cross-validation would set the slider, dataset by dataset, and how AIPW then does."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simcore.estimators.average_effect import wald
from simcore.lessons.learned import learner, process
from simcore.lessons.learned.study import Learned
from simcore.studies.performance import Estimates
from simcore.studies.study import Progress, grid, no_progress

TARGETS = ("Y", "A")  # what the bandwidth is chosen to predict
AIPW = learner.ESTIMATORS.index("aipw")


@dataclass(frozen=True)
class Tuning:
    chosen: pd.DataFrame  # target, bandwidth, and the share of datasets that chose it
    summary: pd.DataFrame  # target, cross_fit, and AIPW's measures at each dataset's own choice


def tuned(study: Learned, progress: Progress = no_progress) -> Tuning:
    """On the study's own datasets and folds, choosing among its bandwidths. One choice sets both models."""
    choices: list[np.ndarray] = []
    results = []
    for data in process.draw(study.n[0], study.replicates, study.seed):
        progress(len(choices) * process.TOGETHER / study.replicates)
        losses, effects = [], []
        for bandwidth in study.bandwidth:
            fitted = learner.fit(data, bandwidth)
            losses.append(learner.pooled(learner.squared_errors(data, fitted))[:, 1])
            effects.append(learner.estimates(data, fitted)[:, AIPW])
        best, usable = np.argmin(losses, axis=0), np.isfinite(losses).all(axis=(0, 1))  # (targets, replicates)
        picked = np.take_along_axis(np.array(effects), best[:, None, None], axis=0)
        choices.append(np.where(usable, best, -1))
        results.append(np.where(usable, picked, np.nan))  # (targets, estimate or se, cross_fit, replicates)

    estimate, se = np.concatenate(results, axis=-1).swapaxes(0, 1).reshape(2, -1, study.replicates)
    values = {"truth": np.full(estimate.shape, process.EFFECT), **wald(estimate, se, study.level)}
    counts = (np.hstack(choices)[:, None] == np.arange(len(study.bandwidth))[:, None]).sum(axis=-1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return Tuning(
        pd.DataFrame(grid(target=TARGETS, bandwidth=study.bandwidth) | {"share": shares.ravel()}),
        pd.DataFrame(Estimates(grid(target=TARGETS, cross_fit=(False, True)), values).measures()),
    )
