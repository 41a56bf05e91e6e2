"""The learner, a weighted average with weights exp(−|x − x′|/h), and the estimates that follow from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

import numpy as np
from scipy.linalg.blas import daxpy

from simcore.core.matrices import Array
from simcore.lessons.learned.process import FOLDS, POINTS, WHOLE, Datasets

Estimator = Literal["regression", "aipw", "tmle"]
ESTIMATORS: tuple[Estimator, ...] = get_args(Estimator)
BOUND = 0.025  # the propensities are kept this far from 0 and 1


class Fit(NamedTuple):
    """(points, arms, parts, replicates). A fold is predicted from the others, and the whole dataset from itself."""

    outcome: Array  # m(a, X)
    weight: Array  # 1/(1 − e) and 1/e, after the bound


@contextmanager
def _unbuffered() -> Iterator[None]:
    """NumPy would copy these arrays' strided rows into its buffer, at a fifth of the time. A missing arm gives NaN."""
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):  # which also restores the buffer's size
        np.setbufsize(128)
        yield


def smoothed(values: Array, bandwidth: float) -> Array:
    """Σ exp(−|x − x′|/h)·values[x′] along the first axis, times a constant that cancels in any weighted average.

    Each step along X multiplies a weight by the same factor, so one running sum each way does it.
    """
    factor, result = np.exp(-1 / (POINTS * bandwidth)), values.copy()
    rows = list(result.reshape(POINTS, -1))
    length = len(rows[0])
    for earlier, row in pairwise(rows):
        daxpy(earlier, row, length, factor)  # row += factor * earlier, in one pass
    rows[-1] /= 1 - factor**2
    for later, row in pairwise(reversed(rows)):
        daxpy(later, row, length, factor)
    return result


@_unbuffered()
def fit(data: Datasets, bandwidth: float) -> Fit:
    """A part whose training rows lack an arm has NaN for that arm's outcome."""
    count, total = smoothed(data.training, bandwidth).swapaxes(0, 1)
    outcome = np.divide(total, count, out=total)  # here and below, new arrays would push the old out of the cache
    weight = np.divide(count[:, :1] + count[:, 1:], count, out=count)
    return Fit(outcome, weight.clip(1 / (1 - BOUND), 1 / BOUND, out=weight))


def _sum(values: Array) -> Array:
    """Over the points, by BLAS, which is several times faster."""
    return (np.ones(POINTS) @ values.reshape(POINTS, -1)).reshape(values.shape[1:])


def _total(values: Array, weights: Array) -> Array:
    """Over the points: (arms, parts, replicates)."""
    return np.einsum("x...,x...->...", values, weights)


@_unbuffered()
def sums(data: Datasets, fitted: Fit) -> Array:
    """All that the estimates need of the rows, as `effects` names them: (7, arms, parts, replicates)."""
    weight, effect = fitted.weight, fitted.outcome[:, 1:] - fitted.outcome[:, :1]
    score = data.mean - fitted.outcome
    score *= weight
    np.subtract(effect[:, 0], score[:, 0], out=score[:, 0])
    score[:, 1] += effect[:, 0]
    product = data.count * score
    s, ss, sw = _sum(product), _total(product, score), _total(product, weight)
    np.multiply(data.count, weight, out=product)
    w, ww = _sum(product), _total(product, weight)
    ss += _total(np.multiply(data.spread, weight, out=product), weight)
    return np.array([data.rows, _total(data.count, effect), s, ss, w, sw, ww])


def pooled(by_part: Array) -> Array:
    """(..., parts, replicates) → (..., in sample or cross-fitted, replicates)"""
    return np.stack([by_part[..., WHOLE, :], by_part[..., :FOLDS, :].sum(axis=-2)], axis=-2)


@np.errstate(invalid="ignore", divide="ignore")
def effects(totals: Array) -> Array:
    """From `sums`, pooled or not: (estimate or se, ESTIMATORS, parts, replicates). The plug-in has no standard error.

    A row's weight is w, its plug-in effect d = m(1, X) − m(0, X), and its AIPW score s = d ± w·(Y − m(A, X)). TMLE
    moves each arm's predictions by ε, that arm's weighted mean residual. A row's score then moves by ∓ w·ε, and by
    a constant, which does not affect the standard error.
    """
    rows, d, s, ss, w, sw, ww = totals  # sums over each arm's rows, of 1, d, s, s², w, s·w and w²
    n, shift = rows.sum(axis=0), (s - d) / w  # ±ε

    def standard_error(total: Array, squares: Array) -> Array:
        return np.sqrt((squares.sum(axis=0) - total.sum(axis=0) ** 2 / n) / (n - 1) / n)

    plug_in = d.sum(axis=0) / n
    estimates = plug_in, s.sum(axis=0) / n, plug_in + shift.sum(axis=0)
    targeted = standard_error(d, ss - 2 * shift * sw + shift**2 * ww)
    return np.array([estimates, (np.full_like(n, np.nan), standard_error(s, ss), targeted)])


def squared_errors(data: Datasets, fitted: Fit) -> Array:
    """In predicting Y and then A, summed over each part's rows: (2, parts, replicates)."""
    of_outcome = _total(data.count, (data.mean - fitted.outcome) ** 2) + data.spread.sum(axis=0)
    return np.array([of_outcome, _total(data.count, (1 - 1 / fitted.weight) ** 2)]).sum(axis=1)


def estimates(data: Datasets, fitted: Fit) -> Array:
    """(estimate or se, ESTIMATORS, in sample or cross-fitted, replicates)"""
    return effects(pooled(sums(data, fitted)))
