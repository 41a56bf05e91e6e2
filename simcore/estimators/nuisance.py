"""The two nuisance models, fitted to a batch of datasets. A fit that fails is NaN throughout."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from simcore.core.matrices import Array, cholesky, row_dot, solve
from simcore.sampling.cells import Cells

NEWTON_STEPS = 25  # a separated fit gains about one unit of log-odds a step, for ever
CONVERGED = 1e-5  # the last step's root-mean-square change in log-odds; what remains is about its square
TIE = 1e-8  # so that a propensity that equals the bound, such as 1 in 20 and 0.05, never counts as clipped
LARGEST_LOG_ODDS = 100  # keeps the powers of the weights finite
MOST_POOLED = 64  # cells. A design with more is of rows, which seldom repeat


@dataclass(frozen=True)
class Design:
    """A model's terms, intercept included: (terms, cells), or (replicates, terms, cells) where datasets differ."""

    columns: Array

    def predict(self, coefficients: Array) -> Array:
        """X·b: (terms, replicates) → (replicates, cells)"""
        if self.columns.ndim == 2:
            return (self.columns.T @ coefficients).T
        return (np.ascontiguousarray(coefficients.T)[:, None] @ self.columns)[:, 0]

    def total(self, values: Array) -> Array:
        """X′·v: (replicates, cells) → (terms, replicates)"""
        if self.columns.ndim == 2:
            return self.columns @ values.T
        return (self.columns @ values[..., None])[..., 0].T

    def factor(self, weights: Array) -> Array:
        """The Cholesky factor of X′·W·X: (replicates, cells) → (terms, terms, replicates)"""
        if self.columns.ndim == 2:
            return cholesky((self._products @ weights.T).reshape(len(self.columns), -1, len(weights)), np.nan)
        return cholesky(((self.columns * weights[:, None]) @ self.columns.mT).transpose(1, 2, 0), np.nan)

    @cached_property
    def _products(self) -> Array:
        return (self.columns[:, None] * self.columns).reshape(-1, self.columns.shape[1])

    @cached_property
    def patterns(self) -> tuple["Design", Array]:
        """A shared design's distinct cells, and a 0/1 matrix of the cells that each one pools."""
        columns, pattern = np.unique(self.columns, axis=1, return_inverse=True)
        return Design(columns), np.eye(columns.shape[1])[:, pattern]

    @cached_property
    def saturated(self) -> bool:
        return np.linalg.matrix_rank(self.columns) == len(self.columns) == self.columns.shape[1]

    def keep(self, replicates: NDArray) -> "Design":
        return self if self.columns.ndim == 2 else Design(self.columns[replicates])


def logistic_regression(cells: Cells, design: Design) -> Array:
    """Fitted log-odds of treatment, (replicates, cells). NaN where the likelihood has no maximum."""
    count, successes = np.broadcast_to(cells.count, cells.mean.shape), cells.count * cells.treated
    if design.columns.ndim == 3 or design.columns.shape[1] > MOST_POOLED:
        return _newton(count, successes, design)
    design, pooling = design.patterns
    count, successes, failures = ((pooling @ values.T).T for values in (count, successes, count - successes))
    log_odds = _observed_log_odds(successes, failures) if design.saturated else _newton(count, successes, design)
    return (pooling.T @ log_odds.T).T


def _observed_log_odds(successes: Array, failures: Array) -> Array:
    mixed = (np.minimum(successes, failures) > 0).all(axis=1, keepdims=True)
    return np.log(np.where(mixed, successes, np.nan) / failures)


def _newton(count: Array, successes: Array, design: Design) -> Array:
    # The start is zero. From the patterns' observed log-odds, a badly wrong model's steps can overshoot for ever.
    fitted, log_odds, chance = (np.full_like(successes, start, float) for start in (np.nan, 0, 0.5))
    active = np.arange(len(count))
    for _ in range(NEWTON_STEPS):
        expected = count * chance
        step = design.predict(solve(design.factor(expected * (1 - chance)), design.total(successes - expected)))
        log_odds += step
        size = np.sqrt(row_dot(step, step) / step.shape[1])
        going, done = size > CONVERGED, size <= CONVERGED  # a fit that has become NaN is neither
        if not going.all():
            fitted[active[done]] = log_odds[done]
            if not going.any():
                break
            active, log_odds, count, successes = active[going], log_odds[going], count[going], successes[going]
            design = design.keep(going)
        chance = 1 / (1 + np.exp(-np.maximum(log_odds, -LARGEST_LOG_ODDS)))
    return fitted


@dataclass(frozen=True)
class PropensityFit:
    """e(X) = P(A = 1 | X). Arrays are (replicates, cells)."""

    design: Design
    unbounded: Array  # e as fitted
    clipped: NDArray[np.bool_]
    treated_weight: Array  # 1/e, after any bound
    untreated_weight: Array  # 1/(1 − e)
    clever: Array  # H = A/e − (1 − A)/(1 − e)

    def influence(self, cells: Cells, by_log_odds: Array) -> Array:
        """A row's influence on a mean over rows, by way of this model's coefficients.

        `by_log_odds` is the derivative of each row's term of that mean. A clipped weight has none.
        """
        design, e = self.design, self.unbounded
        derivative = design.total(cells.count * by_log_odds * ~self.clipped)
        return (cells.treated - e) * design.predict(solve(design.factor(cells.count * e * (1 - e)), derivative))


def fit_propensity(cells: Cells, design: Design, bound: float = 0) -> PropensityFit:
    return weights_from(cells, design, logistic_regression(cells, design), bound)


def weights_from(cells: Cells, design: Design, log_odds: Array, bound: float) -> PropensityFit:
    """With a `bound`, the weights use propensities clipped to [bound, 1 − bound]."""
    limit = min(-logit(bound), LARGEST_LOG_ODDS)
    odds = np.exp(np.clip(log_odds, -limit, limit))
    treated, untreated = 1 + 1 / odds, 1 + odds
    clever = cells.treated * treated - (1 - cells.treated) * untreated
    unbounded = expit(log_odds) if bound else 1 / treated
    return PropensityFit(design, unbounded, np.abs(log_odds) > limit + TIE, treated, untreated, clever)


@dataclass(frozen=True)
class OutcomeDesign:
    """The outcome model's columns, each shaped as for a Design."""

    observed: Array
    contrast: Array  # with everyone treated, less with no one


@dataclass(frozen=True)
class OutcomeFit:
    """m(a, X) = E[Y | A = a, X]. Arrays are (replicates, cells)."""

    observed: Array  # m(A, X)
    effect: Array  # m(1, X) − m(0, X)
    residual: Array  # Y − m(A, X)
    leverage: Array  # n times the pull of one row's outcome on the mean of `effect`
    treated: Array
    # The same for any mean, from the derivatives of a row's term by `observed` and by `effect`. A learner has none.
    pull: Callable[[Array, Array], Array] | None = None

    @cached_property
    def if_untreated(self) -> Array:
        return self.observed - self.treated * self.effect

    @cached_property
    def if_treated(self) -> Array:
        return self.if_untreated + self.effect


def fit_outcome(cells: Cells, terms: OutcomeDesign) -> OutcomeFit:
    """Least squares."""
    design, contrast = Design(terms.observed), Design(terms.contrast)
    count = np.broadcast_to(cells.count, cells.mean.shape)
    factor = design.factor(count)
    coefficients = solve(factor, design.total(count * cells.mean))
    observed, leverage = design.predict(coefficients), design.predict(solve(factor, contrast.total(count)))

    def pull(by_observed: Array, by_effect: Array) -> Array:
        return design.predict(solve(factor, design.total(count * by_observed) + contrast.total(count * by_effect)))

    return OutcomeFit(observed, contrast.predict(coefficients), cells.mean - observed, leverage, cells.treated, pull)
