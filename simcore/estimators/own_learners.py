"""The two nuisance models as a user's scikit-learn estimators: their covariates, their folds and their faults."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from simcore.core.inputs import InputError, Whole, quote
from simcore.core.matrices import Array
from simcore.estimators import learners
from simcore.estimators.columns import column_called, in_days, refuse_gaps, with_usual_dtype
from simcore.estimators.learners import Folds, Learner
from simcore.estimators.nuisance import OutcomeFit, PropensityFit
from simcore.estimators.terms import refuse_many_categories
from simcore.sampling.cells import Cells
from simcore.sampling.streams import Purpose, stream

FOLDS = Whole("folds", 2, 100, "To turn cross-fitting off, pass cross_fit=False.")
USUAL_FOLDS = 5
BY_COLUMN = ("categorical_features", "monotonic_cst")  # parameters that refer to the covariates as they were named
ARMS = {1: "treated", 0: "untreated"}


def check_learner(learner: Learner, model: str, binary: bool) -> None:
    """Before anything is fitted. `binary` is whether the model's response is 0 or 1."""
    from sklearn.base import is_classifier, is_regressor

    said = f"{model}_learner must be"
    if isinstance(learner, type):
        raise InputError(f"{said} an estimator, and not its class. Write {learner.__name__}().")
    try:
        classifies, regresses = is_classifier(learner), is_regressor(learner)
    except AttributeError:
        classifies = regresses = False
    name = type(learner).__name__
    if not classifies and not regresses:
        raise InputError(f"{said} a scikit-learn classifier or regressor, not {quote(learner)}.")
    if model == "propensity" and not classifies:
        raise InputError(f"{said} a classifier, which gives probabilities, and this {name} is a regressor.")
    if classifies and not binary:
        raise InputError(f"{said} a regressor, as the outcome is not 0 or 1, and this {name} is a classifier.")
    if classifies and not hasattr(learner, "predict_proba"):
        raise InputError(f"{said} able to give probabilities, and this {name} has no predict_proba.")


def read_covariates(data: pd.DataFrame, covariates: str | Iterable[str] | None, barred: Iterable[str]) -> pd.DataFrame:
    if covariates is None or not (names := list(map(str, covariates if is_list_like(covariates) else [covariates]))):
        raise InputError('A learner needs the names of its columns, as in covariates=["age", "sex"].')
    for name in barred:
        if name in names:
            raise InputError(f"The covariates cannot include {quote(name)}.")
    for name in names:
        column = column_called(data, name)
        refuse_gaps(column if column.isna().all() else column.dropna())  # some learners take missing values
    return data[list(dict.fromkeys(names))]


def read_folds(data: pd.DataFrame, folds: Any, treated: Array, seed: int) -> Folds:
    """From a number of folds, each row's label, or the name of a column of labels."""
    if isinstance(folds, str):
        refuse_gaps(folds := column_called(data, folds))
    if hasattr(folds, "split"):
        raise InputError(f"folds must be a number, a column's name or each row's label, not a {type(folds).__name__}.")
    if not is_list_like(folds):
        count = FOLDS(USUAL_FOLDS if folds is None else folds)
        for arm, name in ARMS.items():
            if (rows := np.count_nonzero(treated == arm)) < count:
                raise InputError(f"Each of the {count} folds needs a {name} row, and the data have only {rows}.")
        return learners.balanced_folds(treated, count, stream(seed, Purpose.FOLDS))
    if isinstance(folds, pd.Series) and not folds.index.equals(data.index):
        raise InputError("A Series of folds must have the data's own index.")
    given = list(folds)
    if len(given) != len(data) or any(map(is_list_like, given)):
        raise InputError(f"folds must be a number, a column's name, or one label for each of the {len(data):,} rows.")
    refuse_gaps(labelled := pd.Series(given, data.index, name="folds"))
    numbered, labels = pd.factorize(labelled)
    if not FOLDS.low <= len(labels) <= FOLDS.high:
        raise InputError(f"folds must have from {FOLDS.low} to {FOLDS.high} different labels, not {len(labels):,}.")
    for arm, name in ARMS.items():
        if (lacking := np.bincount(numbered[treated == arm], minlength=len(labels)) == 0).any():
            raise InputError(f"The fold {quote(labels[lacking.argmax()])} has no {name} row. Each needs both arms.")
    return numbered


@dataclass(frozen=True)
class Learning:
    """What the two learners share. Each method gives a fit, and any cautions."""

    covariates: pd.DataFrame
    folds: Folds | None
    seed: int

    def propensity(self, learner: Learner, cells: Cells, bound: float) -> tuple[PropensityFit, list[str]]:
        x = self._columns_for(learner)
        with _watched("propensity", self.covariates) as cautions:
            learner = learners.seeded(learner, stream(self.seed, Purpose.LEARNER, 0))
            e = _finite(learners.predict_propensity(learner, x, cells.treated[0], self.folds))
        if not bound and (certain := np.isin(e, [0, 1]).sum()):
            raise InputError(
                f"The propensity learner gives {certain:,} of the rows a propensity of exactly 0 or 1, which has no "
                "weight. Set a bound above 0, or use a smoother learner."
            )
        return learners.learned_propensity(cells, e, bound), cautions + _miscalibration(e, cells.treated[0])

    def outcome(self, learner: Learner, cells: Cells, y: Array) -> tuple[OutcomeFit, list[str]]:
        x = self._columns_for(learner)
        with _watched("outcome", self.covariates) as cautions:
            learner = learners.seeded(learner, stream(self.seed, Purpose.LEARNER, 1))
            arms = _finite(np.array(learners.predict_outcomes(learner, x, cells.treated[0], y, self.folds)))
        return learners.learned_outcome(cells, *(arms - y.mean())), cautions + _outcome_cautions(
            arms, cells.treated[0], y
        )

    def _columns_for(self, learner: Learner) -> Any:
        """The table as it is, for a learner that codes its own columns. Any other gets an array of numbers."""
        from sklearn.compose import ColumnTransformer
        from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

        coders = ColumnTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder
        parts = learner.get_params()
        names_columns = any(name.endswith(BY_COLUMN) and is_list_like(parts[name]) for name in parts)
        if names_columns or any(isinstance(part, coders) for part in parts.values()):
            return self.covariates.reset_index(drop=True)
        return np.column_stack([_as_numbers(column) for _, column in self.covariates.items()])


def _as_numbers(column: pd.Series) -> Array:
    """Dates become days. Each category gets a 0/1 column, but two categories need only one."""
    try:
        values: Any = in_days(with_usual_dtype(column))
        if values.dtype == float:
            return values.to_numpy()
        refuse_many_categories(values)
        flags = np.where(values.isna().to_numpy()[:, None], np.nan, pd.get_dummies(values, dtype=float))
    except (TypeError, ValueError) as error:
        raise InputError(f"Cannot read the column {quote(column.name)}: {error}") from None
    return flags[:, 1:] if flags.shape[1] == 2 else flags


def _miscalibration(e: Array, treated: Array) -> list[str]:
    """A classifier that reweights or resamples its classes does not estimate the chance of treatment."""
    share, gap = treated.mean(), abs(e.mean() - treated.mean())
    if gap < max(3 * treated.std() / np.sqrt(len(e)), min(share, 1 - share) / 10):
        return []
    return [
        f"The learner's propensities average {e.mean():.0%}, but {share:.0%} of the rows are treated, so its weights "
        "and the interval are wrong. Remove any class_weight, or calibrate it."
    ]


def _outcome_cautions(predictions: Array, treated: Array, y: Array) -> list[str]:
    cautions = [
        f"The outcome is the same in every {name} row. That is taken as certain, so the interval may be too narrow."
        for arm, name in ARMS.items()
        if not np.ptp(y[treated == arm])
    ]
    if (wild := (np.abs(predictions - y.mean()) > 2 * np.ptp(y)).any(axis=0)).any():
        cautions.append(
            f"The outcome learner predicts far outside the outcome's range in {wild.sum():,} of the rows. "
            "Scale its covariates, or use another."
        )
    return cautions


def _finite(predictions: Array) -> Array:
    if not np.isfinite(predictions).all():
        raise ValueError("some of its predictions are missing or infinite.")
    return predictions


@contextmanager
def _watched(model: str, covariates: pd.DataFrame) -> Iterator[list[str]]:
    """A learner is the user's own code, so whatever it raises is bad input. Its not converging becomes a caution."""
    from sklearn.exceptions import ConvergenceWarning

    gaps = [column for _, column in covariates.items() if column.hasnans]
    cautions: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield cautions
        except Exception as error:
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            if gaps and "NaN" in cause:
                refuse_gaps(gaps[0])
            raise InputError(f"The {model} learner failed: {cause}") from error
    if any(issubclass(each.category, ConvergenceWarning) for each in caught):
        cautions.append(f"The {model} learner did not converge. Scale its covariates, or allow it more iterations.")
    if gaps:
        cautions.append(
            f"The {model} learner took missing values of {quote(gaps[0].name)} as they are, which need not remove "
            "its confounding."
        )
