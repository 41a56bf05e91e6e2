"""The estimators the obvious way, row by row on statsmodels fits: the tests' oracle and the benchmark's loop."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import statsmodels.api as sm
from scipy.optimize import brentq
from scipy.special import expit, logit

Pair = tuple[float, float]
OutcomeTerms = Callable[[np.ndarray], np.ndarray]


def four_pattern_terms(x1: np.ndarray, x2: np.ndarray) -> tuple[list[np.ndarray], list[OutcomeTerms]]:
    x = np.column_stack([np.ones(len(x1)), x1, x2])
    outcomes = [lambda a: np.column_stack([x, a, a * x1 * x2]), lambda a: np.column_stack([x, a])]
    return [np.column_stack([x, x1 * x2]), x], outcomes


def kang_schafer_terms(*zs: np.ndarray) -> tuple[list[np.ndarray], list[OutcomeTerms]]:
    z1, z2, z3, z4 = zs
    seen = [np.exp(z1 / 2), z2 / (1 + np.exp(z1)) + 10, (z1 * z3 / 25 + 0.6) ** 3, (z2 + z4 + 20) ** 2]
    z, x = np.column_stack([np.ones(len(z1)), *zs]), np.column_stack([np.ones(len(z1)), *seen])
    return [z, x], [lambda a: np.column_stack([z, a]), lambda a: np.column_stack([x, a])]


def slow_bounded_tmle(a: np.ndarray, y: np.ndarray, e: np.ndarray, m1: np.ndarray, m0: np.ndarray) -> Pair:
    least, span = y.min(), np.ptp(y)

    def updated(m: np.ndarray, weights: np.ndarray) -> np.ndarray:
        offset = logit(np.clip((m - least) / span, 0.0005, 0.9995))
        epsilon = brentq(lambda shift: weights @ ((y - least) / span - expit(offset + shift)), -50, 50)
        return least + span * expit(offset + epsilon)

    q1, q0 = updated(m1, a / e), updated(m0, (1 - a) / (1 - e))
    scores = q1 - q0 + a / e * (y - q1) - (1 - a) / (1 - e) * (y - q0)
    return (q1 - q0).mean(), scores.std(ddof=1) / np.sqrt(len(y))


def slow_effects(
    a: np.ndarray,
    y: np.ndarray,
    propensity_terms: Sequence[np.ndarray],
    outcome_terms: Sequence[OutcomeTerms],
    bounded: bool = False,
) -> Iterator[Pair]:
    """(estimate, se) by propensity model, outcome model and estimator. Each model is fitted once."""
    n, outcomes = len(y), []
    for terms in outcome_terms:
        fit, contrast = sm.OLS(y, terms(a)).fit(), terms(np.ones(n)) - terms(np.zeros(n))
        effect, pull = contrast @ fit.params, fit.model.exog @ fit.normalized_cov_params @ contrast.sum(axis=0)
        outcomes.append((effect, fit.resid, (effect.mean(), (effect + pull * fit.resid).std() / np.sqrt(n))))
    for x in propensity_terms:
        fit = sm.Logit(a, x).fit(disp=False)
        e = fit.predict()
        h, w1, w0 = a / e - (1 - a) / (1 - e), a / e, (1 - a) / (1 - e)
        mean1, mean0 = np.average(y, weights=w1), np.average(y, weights=w0)
        part1, part0 = w1 * (y - mean1) / w1.mean(), w0 * (y - mean0) / w0.mean()
        influence = part1 - part0 - (a - e) * (x @ fit.cov_params() @ x.T.dot(part1 * (1 - e) + part0 * e))
        for effect, residual, regression in outcomes:
            for epsilon in (0, h @ residual / (h @ h)):
                scores = effect + epsilon / (e * (1 - e)) + h * (residual - epsilon * h)
                yield scores.mean(), scores.std(ddof=1) / np.sqrt(n)
            if bounded:
                yield slow_bounded_tmle(a, y, e, y - residual + (1 - a) * effect, y - residual - a * effect)
            yield regression
            yield mean1 - mean0, influence.std() / np.sqrt(n)


def slow_bootstrap(
    a: np.ndarray,
    y: np.ndarray,
    covariates: np.ndarray,
    terms: Callable[..., tuple[list[np.ndarray], list[OutcomeTerms]]],
    resamples: Iterable[np.ndarray],
    bounded: bool = False,
) -> np.ndarray:
    """The SD of each estimate of `slow_effects`, refitted to each resample's rows. `covariates` is (columns, rows)."""
    results = [list(slow_effects(a[rows], y[rows], *terms(*covariates[:, rows]), bounded)) for rows in resamples]
    return np.std(results, axis=0, ddof=1)[:, 0]
