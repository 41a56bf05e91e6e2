"""One dataset: fit the forest and the boosting, stack them, and estimate the effect with each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn import config_context, ensemble

from simcore.core.matrices import Array
from simcore.estimators import learners
from simcore.estimators.average_effect import aipw, bounded_tmle, regression
from simcore.estimators.learners import Folds, Learner
from simcore.lessons.real_learners.requests import Request
from simcore.lessons.real_learners.study import BOOSTING, FOLDS, FOREST, SEEN, SHAPE, RealLearners
from simcore.runtime.jobs.request import Fit
from simcore.sampling.cells import Cells
from simcore.sampling.streams import Purpose, stream


class Problem(NamedTuple):
    x: Array  # (rows, covariates)
    treated: Array
    y: Array
    folds: Folds
    bases: list[tuple[Learner, Learner]]  # the forest and then the boosting, each for e and for m


def problem(study: RealLearners, n: int, replicate: int) -> Problem:
    """It depends on the seed, n and the replicate, and on nothing else that was asked for."""
    rows, rng = study.dataset(n, replicate), stream(study.seed, Purpose.LEARNER, n, replicate)
    treated = rows.A.to_numpy(float)
    folds = learners.balanced_folds(treated, FOLDS, stream(study.seed, Purpose.FOLDS, n, replicate))
    pairs = [
        (ensemble.RandomForestClassifier(**FOREST), ensemble.RandomForestRegressor(**FOREST)),
        (ensemble.GradientBoostingClassifier(**BOOSTING), ensemble.GradientBoostingRegressor(**BOOSTING)),
    ]
    bases = [(learners.seeded(for_e, rng), learners.seeded(for_m, rng)) for for_e, for_m in pairs]
    return Problem(rows[SEEN].to_numpy(), treated, rows.Y.to_numpy(), folds, bases)


def _predictions(data: Problem, folds: Folds | None) -> Array:
    """(forest or boosting, e or m(1, X) or m(0, X), rows)"""
    x, treated, y = data.x, data.treated, data.y
    with config_context(assume_finite=True, skip_parameter_validation=True):  # both hold, and are slow to check
        return np.array(
            [
                [
                    learners.predict_propensity(for_e, x, treated, folds),
                    *learners.predict_outcomes(for_m, x, treated, y, folds),
                ]
                for for_e, for_m in data.bases
            ]
        )


def forest_shares(held_out: Array, treated: Array, y: Array) -> Array:
    """The forest's weight in the stack for each of the three models, (3, 1). The boosting has the rest.

    It is the weight between 0 and 1 that gives the held-out predictions the least squared error.
    """
    forest, boosting = held_out
    targets, judged = np.array([treated, y, y]), np.array([np.ones_like(treated), treated, 1 - treated])
    gap = judged * (forest - boosting)
    return np.clip(np.vecdot(gap, targets - boosting) / np.vecdot(gap, gap), 0, 1)[:, None]


def _estimates(data: Problem, predictions: Sequence[Array], bound: float) -> Array:
    """(ESTIMATORS, COLUMNS)"""
    cells, (e, if_treated, if_untreated) = Cells.of_rows(data.treated[None], data.y[None]), predictions
    propensity = learners.learned_propensity(cells, e, bound)
    outcome = learners.learned_outcome(cells, if_treated, if_untreated)
    effects = aipw(cells, propensity, outcome), bounded_tmle(cells, propensity, outcome), regression(cells, outcome)
    clipped = propensity.clipped.mean()
    return np.column_stack([np.array(effects)[..., 0], [clipped, clipped, np.nan]])


def fit_dataset(study: RealLearners, n: int, replicate: int) -> Array:
    """An array of SHAPE, with NaN where the study does not ask for that setting of cross-fitting.

    The stack fits nothing of its own. The cross-fitted predictions choose its weights, with cross-fitting on or off.
    """
    data, results = problem(study, n, replicate), np.full(SHAPE, np.nan)
    held_out = _predictions(data, data.folds)
    share = forest_shares(held_out, data.treated, data.y)
    for cross_fit in study.cross_fit:
        forest, boosting = held_out if cross_fit else _predictions(data, None)
        stack = share * forest + (1 - share) * boosting
        results[:, int(cross_fit)] = [_estimates(data, each, study.bound) for each in (forest, boosting, stack)]
    return results


def fit(request: Request, number: int) -> Fit:
    _, n, replicate = key = request.key(number)
    return Fit(number, *key, fit_dataset(request.study, n, replicate))
