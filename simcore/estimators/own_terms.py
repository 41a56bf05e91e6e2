"""The two nuisance models as regressions, fitted to a user's dataset or to a resample of its rows."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

import numpy as np
import pandas as pd
from scipy.special import expit

from simcore.core.inputs import InputError
from simcore.core.matrices import Array
from simcore.estimators.average_effect import Method
from simcore.estimators.bootstrap import RESAMPLES, resamples
from simcore.estimators.columns import which_rows
from simcore.estimators.logistic import logistic
from simcore.estimators.nuisance import Design, OutcomeDesign, OutcomeFit, PropensityFit, fit_outcome, weights_from
from simcore.sampling.cells import Cells

LOST = 1e-10  # the sum of squares of a unit column, below which a resample has none of it


def rows_as_cells(a: Array, y: Array) -> Cells:
    """Centred, so that a large mean costs no digits."""
    return Cells.of_rows(a[None], y[None] - y.mean())


def propensity_from(cells: Cells, columns: Array, bound: float, index: pd.Index) -> PropensityFit:
    fit = logistic(columns, cells.treated[0])
    if fit.separated.any():
        raise InputError(
            f"The propensity model's terms predict the treatment perfectly (separation) in "
            f"{which_rows(fit.separated, index)}. The other arm has no rows like those. Use fewer terms, merge rare "
            "categories, or leave out the groups that have only one arm."
        )
    return weights_from(cells, Design(columns[None]), (fit.coefficients @ columns)[None], bound)


def outcome_from(
    cells: Cells, y: Array, columns: Sequence[Array], is_logistic: bool, index: pd.Index
) -> tuple[OutcomeFit, list[str]]:
    """The fit, centred as the cells are, and any caution. `columns` are those of `model_columns`."""
    observed, all_treated, none_treated = columns
    if not is_logistic:
        return fit_outcome(cells, OutcomeDesign(observed[None], all_treated - none_treated)), []
    fit = logistic(observed, y)
    risk, risk_1, risk_0 = (expit(fit.coefficients @ each) for each in columns)
    slope, slope_1, slope_0 = (each * (1 - each) for each in (risk, risk_1, risk_0))
    gradient = all_treated @ slope_1 - none_treated @ slope_0
    direction = np.linalg.solve(fit.information, gradient)
    cautions = []
    if fit.separated.any():  # a group with no events is ordinary, and has a risk of 0
        perfect = f"The outcome model predicts the outcome perfectly (separation) in {which_rows(fit.separated, index)}"
        variance = gradient @ direction / len(y) ** 2  # of a risk difference: above 1, the fit leaves it undecided
        if variance > 1 or np.abs(y - risk).max() < 1e-6:
            raise InputError(
                f"{perfect}, and cannot say what the other treatment would do. Use fewer terms, and none that follows "
                'from the outcome, or set outcome_model="linear".'
            )
        cautions.append(f"{perfect}. Their risks are taken as certain, so the interval may be too narrow.")

    def pull(by_observed: Array, by_effect: Array) -> Array:
        total = observed @ (slope * by_observed[0])
        total += all_treated @ (slope_1 * by_effect[0]) - none_treated @ (slope_0 * by_effect[0])
        return (np.linalg.solve(fit.information, total) @ observed)[None]

    arrays = (risk - y.mean(), risk_1 - risk_0, y - risk, direction @ observed, cells.treated[0])
    fitted, effect, residual, leverage, treated = (array[None] for array in arrays)
    return OutcomeFit(fitted, effect, residual, leverage, treated, pull), cautions


def resampled_estimates(
    a: Array,
    y: Array,
    propensity_columns: Array,
    outcome_columns: Sequence[Array],
    is_logistic: bool,
    bound: float,
    methods: Sequence[Method],
    seed: int,
) -> Array:
    """(methods, RESAMPLES). It is NaN where a model that the method uses would be refused on that resample."""
    estimates, index = np.full((len(methods), RESAMPLES), np.nan), pd.RangeIndex(len(y))
    for i, rows in enumerate(chain.from_iterable(resamples(len(y), seed))):
        if np.ptp(a[rows]) == 0 or np.ptp(y[rows]) == 0:
            continue
        cells, fits = rows_as_cells(a[rows], y[rows]), dict[str, object]()
        with suppress(InputError):
            fits["propensity"] = propensity_from(cells, _taken([propensity_columns], rows)[0], bound, index)
        with suppress(InputError):
            fits["outcome"], _ = outcome_from(cells, y[rows], _taken(outcome_columns, rows), is_logistic, index)
        for k, method in enumerate(methods):
            if fits.keys() >= set(method.models):
                estimates[k, i] = method.effect(cells, *map(fits.get, method.models)).estimate[0]
    return estimates


def _taken(columns: Sequence[Array], rows: np.ndarray) -> list[Array]:
    """These rows of a model's columns. What they lack, such as a rare category, is dropped unless it is needed."""
    taken = [each.take(rows, axis=1) for each in columns]
    sizes, directions = np.linalg.eigh(taken[0] @ taken[0].T)
    lost = sizes < LOST
    if not lost.any():
        return taken
    if any(np.square(directions.T[lost] @ each).sum() > LOST for each in taken[1:]):
        raise InputError("The resample cannot say what the other treatment would do.")
    return [directions.T[~lost] @ each for each in taken]
