"""The learned-models study on rows, written as its definition reads."""

import numpy as np
from scipy.special import expit


def slow_rows(n, rng):
    x = (rng.integers(200, size=n) + 0.5) / 200
    a = (rng.random(n) < expit(1.5 * np.sin(2 * np.pi * x))).astype(int)
    y = x + 2 * np.sin(2 * np.pi * x) + a * (2 + np.cos(2 * np.pi * x)) + rng.standard_normal(n)
    return x, a, y, np.arange(n) % 5


def slow_predictions(x, a, y, fold, bandwidth, cross_fit):
    """e, m(1, X) and m(0, X) for each row. Rows with the same X share one average, which is a fair saving."""
    predictions = np.empty((3, len(x)))
    splits = [(fold != k, fold == k) for k in np.unique(fold)] if cross_fit else [(fold >= 0, fold >= 0)]
    for seen, judged in splits:
        values, place = np.unique(x[judged], return_inverse=True)
        weights = np.exp(-np.abs(values[:, None] - x[seen]) / bandwidth)
        treated, untreated = weights @ a[seen], weights @ (1 - a[seen])
        e = np.clip(treated / (treated + untreated), 0.025, 0.975)
        found = e, weights @ (a * y)[seen] / treated, weights @ ((1 - a) * y)[seen] / untreated
        predictions[:, judged] = np.array(found)[:, place]
    return predictions


def slow_estimates(x, a, y, fold, bandwidth, cross_fit):
    """The estimate and standard error of the plug-in, AIPW and TMLE."""
    e, m1, m0 = slow_predictions(x, a, y, fold, bandwidth, cross_fit)
    w1, w0 = a / e, (1 - a) / (1 - e)
    q1, q0 = m1 + np.average(y - m1, weights=w1), m0 + np.average(y - m0, weights=w0)
    scores = m1 - m0 + w1 * (y - m1) - w0 * (y - m0)
    influence = q1 - q0 + w1 * (y - q1) - w0 * (y - q0)
    root = np.sqrt(len(x))
    return [
        ((m1 - m0).mean(), np.nan),
        (scores.mean(), scores.std(ddof=1) / root),
        ((q1 - q0).mean(), influence.std(ddof=1) / root),
    ]
