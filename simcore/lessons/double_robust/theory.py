"""Large-sample results for the four-pattern process: the estimators themselves, run on endless data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import chdtri, ndtr, ndtri

from simcore.core.matrices import Array
from simcore.estimators.average_effect import Estimator, aipw
from simcore.estimators.bootstrap import RESAMPLES
from simcore.estimators.intervals import Interval
from simcore.estimators.nuisance import OutcomeFit, PropensityFit, fit_outcome, fit_propensity
from simcore.lessons.double_robust.batch import MODELS, Model
from simcore.lessons.double_robust.patterns import POPULATION, Patterns
from simcore.sampling.cells import Cells

ROUNDING = 1e-9
NUDGE = 1e-4


def _snapped(values: Array) -> Array:
    """Zero wherever only rounding says otherwise."""
    return np.where(np.abs(values) < ROUNDING, 0, values)


def large_sample(
    process: Patterns, bound: float, names: Sequence[Estimator], sizes: Sequence[int], level: float, interval: Interval
) -> dict[str, Array]:
    """The limit of the bias and of model SE over true SD, and the coverage that they imply, by n and then by cell.

    An estimate is a smooth function of the cells' counts and means. Nudging each in turn gives its true variance by
    the delta method, whichever models are wrong. The bootstrap's standard error tends to the sandwich's, apart from
    the noise of having only so many resamples.
    """
    population, chances = process.population(), process.chances
    eye = np.eye(len(chances))
    nudges = NUDGE * np.vstack([0 * eye[:1], eye, -eye, 0 * eye, 0 * eye])
    shifts = NUDGE * np.vstack([0 * eye[:1], 0 * eye, 0 * eye, eye, -eye])
    cells = replace(population, count=population.count * (1 + nudges), mean=population.mean + shifts)
    results, _ = process.batch(cells).estimate(bound, names, "sandwich" if interval == "bootstrap" else interval)
    estimate, se = np.moveaxis(results.reshape(-1, 2, len(nudges)), 1, 0)
    more, fewer, higher, lower = np.split(estimate[:, 1:] / (2 * NUDGE), 4, axis=1)
    sd = np.sqrt(((more - fewer) ** 2 + (process.outcome_sd * (higher - lower)) ** 2) @ (1 / chances))
    bias, ratio = _snapped(estimate[:, 0] - process.effect), se[:, 0] * np.sqrt(POPULATION) / sd
    noise, weights = _resampling_noise() if interval == "bootstrap" else (np.ones(1), np.ones(1))
    reach = np.outer(-ndtri((1 - level) / 2) * ratio, noise)
    shift = np.outer(np.sqrt(sizes), bias / sd)[..., None]
    return {
        "limit_bias": np.tile(bias, len(sizes)),
        "limit_se_ratio": np.tile(ratio, len(sizes)),
        "expected_coverage": ((ndtr(reach - shift) - ndtr(-reach - shift)) @ weights).ravel(),
    }


def _resampling_noise() -> tuple[Array, Array]:
    """Quadrature points and weights for the SD of RESAMPLES standard normals."""
    points, weights = np.polynomial.hermite_e.hermegauss(9)
    return np.sqrt(chdtri(RESAMPLES - 1, ndtr(points)) / (RESAMPLES - 1)), weights / weights.sum()


def fits(
    process: Patterns, cells: Cells, propensity: Model, outcome: Model, bound: float
) -> tuple[PropensityFit, OutcomeFit]:
    batch = process.batch(cells)
    return fit_propensity(cells, batch.propensity[propensity], bound), fit_outcome(cells, batch.outcome[outcome])


def bias_by_pattern(process: Patterns, propensity: Model, outcome: Model, bound: float) -> pd.DataFrame:
    """AIPW's limiting bias as a sum over patterns of share × (e − e0) × [δ1/e + δ0/(1 − e)], with δa = m − m0."""
    e, m = fits(process, process.population(), propensity, outcome, bound)
    u, x1, x2, a = process.variables
    propensity_error = _snapped(1 / e.treated_weight[0] - process.propensity)
    errors = m.if_treated[0] - process.outcome(1), m.if_untreated[0] - process.outcome(0)
    outcome_error = _snapped(errors[0] * e.treated_weight[0] + errors[1] * e.untreated_weight[0])
    table = pd.DataFrame(
        {
            **({"U": u} if process.confounding else {}),
            "X1": x1,
            "X2": x2,
            "share": 2 / len(a),
            "true_propensity": process.propensity,
            "fitted_propensity": 1 / e.treated_weight[0],
            "propensity_error": propensity_error,
            "outcome_error": outcome_error,
            "bias": 2 / len(a) * propensity_error * outcome_error + 0.0,
        }
    )
    return table[a == 0].reset_index(drop=True)


def bias_map(process: Patterns, bound: float, grid: Array) -> pd.DataFrame:
    """AIPW's limiting bias with both models wrong, over a square grid of the two interactions."""
    first, second = (axis.reshape(-1, 1) for axis in np.meshgrid(grid, grid))
    cells = replace(process, propensity_interaction=first, outcome_interaction=second).population()
    bias = aipw(cells, *fits(process, cells, "wrong", "wrong", bound)).estimate - process.effect
    return pd.DataFrame(
        {"propensity_interaction": first[:, 0], "outcome_interaction": second[:, 0], "bias": _snapped(bias)}
    )


def model_checks(process: Patterns, bound: float = 0) -> pd.DataFrame:
    """Each model's largest error with endless data: against the truth, and against all that the data can show.

    `clipped` says whether the bound changes the fit.
    """
    cells, rows = process.population(), []
    count, seen = cells.count[0].reshape(-1, 4, 2), cells.count[0].reshape(-1, 4, 2).sum(axis=0)  # over U
    seen_propensity = np.repeat(seen[:, 1] / seen.sum(axis=1), 2)
    seen_outcome = ((count * cells.mean[0].reshape(-1, 4, 2)).sum(axis=0) / seen).ravel()
    for model in MODELS:
        e, m = fits(process, cells, model, model, bound)
        for name, fitted, truth, visible, clipped in (
            ("propensity", 1 / e.treated_weight[0], process.propensity, seen_propensity, e.clipped.any()),
            ("outcome", m.observed[0], cells.mean[0], seen_outcome, False),
        ):
            errors = np.array([np.abs(fitted - truth).max(), np.abs(fitted[:8] - visible).max()])
            rows.append((name, model, *_snapped(errors), clipped))
    return pd.DataFrame(rows, columns=["model", "version", "error", "visible_error", "clipped"])
