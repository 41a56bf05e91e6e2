"""Cross-fitting worked through on one dataset."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from simcore.lessons.learned import learner, process
from simcore.lessons.learned.picture import Canvas
from simcore.lessons.learned.process import FOLDS, WHOLE
from simcore.teaching import markup
from simcore.teaching.wording import number

LINES = (*(f"Fold {fold + 1}" for fold in range(FOLDS)), "Cross-fitted", "In sample")


@dataclass(frozen=True)
class Worked:
    pictures: tuple[Markup, ...]  # for each fold
    table: Markup
    sentence: str


def _lines(by_part: np.ndarray) -> np.ndarray:
    """(..., parts, 1) → (..., LINES, 1)"""
    return np.concatenate([by_part[..., :WHOLE, :], learner.pooled(by_part)[..., ::-1, :]], axis=-2)


def worked(n: int, seed: int, replicate: int, bandwidth: float) -> Worked:
    data, canvas = process.one(n, seed, replicate - 1), Canvas(process.rows(n, seed, replicate - 1))
    fitted = learner.fit(data, bandwidth)
    (plug_in, aipw, _), (_, se, _) = learner.effects(_lines(learner.sums(data, fitted)))[..., 0]
    rows = _lines(data.rows).sum(axis=0)[:, 0]
    residual = np.sqrt(_lines(learner.squared_errors(data, fitted))[0, :, 0] / rows)
    columns = {"Plug-in": plug_in, "Correction": aipw - plug_in, "AIPW": aipw, "Residual (RMS)": residual}
    table = markup.table(
        {"Rows": LINES} | {title: [number(value) for value in values] for title, values in columns.items()},
        f"Dataset {replicate:,} at bandwidth {bandwidth:g}: plug-in + correction = AIPW",
    )
    if np.isnan(aipw).any():
        sentence = "This dataset cannot be cross-fitted: some fold has no rows of one arm to learn from."
    else:
        sentence = (
            f"The noise in Y has an SD of 1. The learner misses rows that it has seen by {number(residual[-1], 2)}, "
            f"and rows that it has not by {number(residual[-2], 2)}. AIPW's standard error is built from those "
            f"residuals and the weights: it is {number(se[-1])} in sample, and {number(se[-2])} cross-fitted."
        )
    return Worked(tuple(canvas.drawn(fitted, fold) for fold in range(FOLDS)), table, sentence)
