"""The nuisance models as scikit-learn estimators, on one dataset. `x` is (rows, covariates), and the rest (rows,).

With `folds`, each row is predicted by a model that never saw its fold. With None, one model predicts its own rows.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from simcore.core.inputs import InputError
from simcore.core.matrices import Array
from simcore.estimators.nuisance import Design, OutcomeFit, PropensityFit, weights_from
from simcore.sampling.cells import Cells

Learner: TypeAlias = Any  # a scikit-learn estimator, which is cloned and never itself fitted
Folds: TypeAlias = NDArray[np.intp]  # each row's fold, from 0
Mask: TypeAlias = NDArray[np.bool_]


def balanced_folds(treated: Array, count: int, rng: np.random.Generator) -> Folds:
    """Random folds, equal to within a row both overall and in each arm. So every training set has both arms."""
    if not 2 <= count <= len(treated):
        raise InputError(f"Cross-fitting {len(treated):,} rows needs from 2 to {len(treated):,} folds, not {count:,}.")
    for arm, name in ((1, "treated"), (0, "untreated")):
        if (rows := np.count_nonzero(treated == arm)) < 2:
            raise InputError(f"Cross-fitting needs at least 2 {name} rows, and the data have {rows}.")
    shuffled = rng.permutation(len(treated))
    folds = np.empty(len(treated), np.intp)
    folds[shuffled[np.argsort(treated[shuffled], kind="stable")]] = np.arange(len(treated)) % count
    return folds


def seeded(learner: Learner, rng: np.random.Generator) -> Learner:
    """A clone in which every `random_state` that was left unset, at any depth, has a seed."""
    from sklearn.base import clone

    unset = [
        name for name, value in learner.get_params().items() if name.split("__")[-1] == "random_state" and value is None
    ]
    return clone(learner).set_params(**{name: int(rng.integers(2**32)) for name in sorted(unset)})


def splits(rows: int, folds: Folds | None) -> Iterator[tuple[Mask, Mask]]:
    """The rows that each model learns from, and those that it predicts."""
    if folds is None:
        yield np.ones(rows, bool), np.ones(rows, bool)
    else:
        yield from ((folds != fold, folds == fold) for fold in np.unique(folds))


def fit_and_predict(learner: Learner, x: Array, target: Array, new_x: Array) -> Array:
    """The target's mean at each row of `new_x`. From a classifier, that is its probability of a 1."""
    from sklearn.base import clone, is_classifier

    if not is_classifier(learner):
        return np.ravel(clone(learner).fit(x, target).predict(new_x))
    if not np.isin(target, [0, 1]).all():
        raise InputError(f"{type(learner).__name__} is a classifier, so it needs an outcome of 0 or 1 in every row.")
    if not hasattr(learner, "predict_proba"):
        raise InputError(f"{type(learner).__name__} gives no probabilities. Use a classifier that has predict_proba.")
    if target.min() == target.max():  # an arm with no events is ordinary, and most classifiers refuse it
        return np.full(len(new_x), float(target[0]))
    return clone(learner).fit(x, target.astype(int)).predict_proba(new_x)[:, 1]


def _predict(learner: Learner, x: Array, target: Array, usable: Mask, folds: Folds | None) -> Array:
    predictions = np.empty(len(target))
    for training, held_out in splits(len(target), folds):
        training = training & usable
        if not training.any():
            raise InputError("One fold holds a whole arm, so the other folds cannot predict it.")
        predictions[held_out] = fit_and_predict(learner, x[training], target[training], x[held_out])
    return predictions


def predict_propensity(learner: Learner, x: Array, treated: Array, folds: Folds | None) -> Array:
    """e(X). A regressor's predictions are kept within [0, 1]."""
    return np.clip(_predict(learner, x, treated, np.ones(len(treated), bool), folds), 0, 1)


def predict_outcomes(learner: Learner, x: Array, treated: Array, y: Array, folds: Folds | None) -> tuple[Array, Array]:
    """m(1, X) and m(0, X), each learned from its own arm."""
    return _predict(learner, x, y, treated == 1, folds), _predict(learner, x, y, treated == 0, folds)


def learned_propensity(cells: Cells, e: Array, bound: float) -> PropensityFit:
    """Predictions as a fit, whose weights use e clipped to [bound, 1 − bound]. The cells are the dataset's rows.

    A learner has no terms, so the sandwich of `ipw` comes out as NaN.
    """
    return weights_from(cells, Design(np.full((1, e.shape[-1]), np.nan)), logit(np.atleast_2d(e)), bound)


def learned_outcome(cells: Cells, if_treated: Array, if_untreated: Array) -> OutcomeFit:
    """Predictions as a fit. They must be on the scale of the cells' outcome, so centred if it is.

    A learner has no known leverage, so the standard error of `regression` comes out as NaN.
    """
    observed = np.atleast_2d(np.where(cells.treated == 1, if_treated, if_untreated))
    effect = np.atleast_2d(if_treated - if_untreated)
    return OutcomeFit(observed, effect, cells.mean - observed, np.full_like(effect, np.nan), cells.treated)
