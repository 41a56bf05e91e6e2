"""Weighting on the propensity, for a batch of datasets of real rows: with fixed weights, and over a posterior."""

import numpy as np

from simcore.core.matrices import Array, invert_lower, row_dot
from simcore.estimators.average_effect import Effect
from simcore.estimators.nuisance import PropensityFit
from simcore.sampling.cells import Cells


def shares(treated: Array, weights: Array) -> tuple[Array, Array]:
    """Each row's share of the treated arm's weight, and of the untreated arm's: (replicates, rows)."""
    first, second = treated * weights, (1 - treated) * weights
    return first / first.sum(axis=-1, keepdims=True), second / second.sum(axis=-1, keepdims=True)


def fixed_weights(rows: Cells, propensity: PropensityFit) -> Effect:
    """The difference between the arms' weighted means. The sandwich takes the weights as known."""
    treated, untreated = shares(rows.treated, np.abs(propensity.clever))
    mean_1, mean_0 = row_dot(treated, rows.mean), row_dot(untreated, rows.mean)
    pull = treated * (rows.mean - mean_1[:, None]) - untreated * (rows.mean - mean_0[:, None])
    return Effect(mean_1 - mean_0, np.sqrt(row_dot(pull, pull)))


def bayesian(rows: Cells, propensity: PropensityFit, normals: Array) -> Effect:
    """`fixed_weights` for K draws from the propensity model's posterior, combined by Rubin's rules.

    With a flat prior that posterior is close to N(the fit, the inverse information). Its draws are made from the
    standard `normals`, (replicates, K, terms). The propensities must have no bound.
    """
    design, odds = propensity.design, propensity.untreated_weight / propensity.treated_weight
    precision = 1 / (propensity.treated_weight * propensity.untreated_weight)  # e·(1 − e)
    root = invert_lower(design.factor(precision)).transpose(2, 0, 1)  # A, where the inverse information is A′A
    fitted = design.total(precision * np.log(odds)).T[:, None] @ root.mT @ root  # the coefficients that give these odds
    coefficients = fitted + normals @ root

    estimates, variances = np.full((2, *normals.shape[:2]), np.nan)
    for i in np.flatnonzero(np.isfinite(coefficients).all(axis=(1, 2))):
        treated, outcome, columns = rows.treated[i] == 1, rows.mean[i], design.columns[i]
        mean_1, variance_1 = _weighted_means(outcome[treated], columns[:, treated], -coefficients[i])
        mean_0, variance_0 = _weighted_means(outcome[~treated], columns[:, ~treated], coefficients[i])
        estimates[i], variances[i] = mean_1 - mean_0, variance_1 + variance_0
    between = (1 + 1 / normals.shape[1]) * estimates.var(axis=1, ddof=1)
    return Effect(estimates.mean(axis=1), np.sqrt(variances.mean(axis=1) + between))


def _weighted_means(outcome: Array, columns: Array, coefficients: Array) -> tuple[Array, Array]:
    """One arm's mean and its variance Σw²(Y − mean)²/(Σw)², for K sets of weights w = 1 + exp(coefficients·columns).

    Nearly all the time goes on the (K, rows) weights, so they are in single precision and are changed in place.
    """
    weights = coefficients.astype(np.float32) @ columns.astype(np.float32)
    largest = weights.max(axis=1, keepdims=True, initial=0)  # each set is scaled down by this, and so cannot overflow
    weights -= largest
    np.exp(weights, out=weights)
    weights += np.exp(-largest)
    centre = outcome.mean()
    centred = outcome - centre
    powers = np.array([np.ones_like(centred), centred, centred**2], np.float32).T
    total, weighted = (weights @ powers[:, :2]).T.astype(float)
    ones, first, second = (np.square(weights, out=weights) @ powers).T.astype(float)
    mean = weighted / total
    return centre + mean, np.maximum(second - 2 * mean * first + mean**2 * ones, 0) / total**2


def imbalance(covariates: Array, treated: Array, weights: Array) -> Array:
    """The gap between the arms' weighted means, in the whole sample's unweighted SDs and without its sign.

    (covariates, replicates, rows) → (covariates, replicates)
    """
    return np.abs(row_dot(covariates, np.subtract(*shares(treated, weights)))) / covariates.std(axis=-1, ddof=1)
