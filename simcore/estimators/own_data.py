"""The estimators of the average effect, on one dataset of the user's own."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict
from typing import Literal, get_args

import numpy as np
import pandas as pd

from simcore.core.inputs import LEVEL, SEED, Choice, Flag, InputError, quote
from simcore.estimators import notes
from simcore.estimators.average_effect import BOUND, Estimator, all_estimators, wald
from simcore.estimators.bootstrap import spread_of
from simcore.estimators.columns import column_called, numbers, refuse_gaps
from simcore.estimators.intervals import INTERVAL, METHODS, Interval
from simcore.estimators.learners import Learner
from simcore.estimators.overlap import Overlap, usual_bound
from simcore.estimators.own_learners import Learning, check_learner, read_covariates, read_folds
from simcore.estimators.own_terms import outcome_from, propensity_from, resampled_estimates, rows_as_cells
from simcore.estimators.terms import model_columns

Update = Literal["bounded", "linear"]
OutcomeModel = Literal["auto", "linear", "logistic"]
UPDATES: dict[Update, Estimator] = {"bounded": "bounded_tmle", "linear": "tmle"}
MOST_RESAMPLED_ROWS = 100_000


def estimate_effect(
    data: pd.DataFrame,
    *,
    treatment: str,
    outcome: str,
    propensity_terms: str | Sequence[str] | None = None,
    outcome_terms: str | Sequence[str] | None = None,
    level: float = 0.95,
    bound: float | None = None,
    tmle: Update = "bounded",
    outcome_model: OutcomeModel = "auto",
    interval: Interval = "influence",
    propensity_learner: Learner = None,
    outcome_learner: Learner = None,
    covariates: str | Sequence[str] | None = None,
    cross_fit: bool | None = None,
    folds: int | str | Sequence[Hashable] | None = None,
    seed: int = 1,
) -> pd.DataFrame:
    """AIPW, TMLE, regression and normalised IPW estimates of the average effect of a 0/1 treatment, one a row.

    Terms are the right side of a formula, "X1 + X2 + X1:X2", or a list of its parts. Both models get an intercept,
    and the outcome's terms must include the treatment. The outcome model is logistic for a 0/1 outcome, whose effect is
    a risk difference. Propensities are clipped to [bound, 1 − bound], where `bound` is 5/(√n·ln n) unless it is given.

    In place of either model's terms, give a scikit-learn estimator as its learner, and name the `covariates`. Clones of
    it are cross-fitted, unless `cross_fit` is False, and the outcome's is fitted in each arm. `folds` is their number
    (5), each row's label, or the name of a column of labels.

    The "influence" interval needs both models to be right. "sandwich" and "bootstrap" need only one, but cannot be used
    with learners. `seed` decides the resamples, the folds, and any `random_state` that a learner has left unset.

    Read the column `note`: it is empty unless there is a reason not to trust that row.

    `bound=0, tmle="linear", outcome_model="linear"` gives the lesson's estimators, which need good overlap.
    """
    level, update, interval, seed = LEVEL(level), Choice("tmle", tuple(UPDATES))(tmle), INTERVAL(interval), SEED(seed)
    outcome_model = Choice("outcome_model", get_args(OutcomeModel))(outcome_model)
    treatment, outcome = str(treatment), str(outcome)
    data = _table(data, treatment, outcome)
    bound = usual_bound(len(data)) if bound is None else BOUND(bound)
    a, y = data[treatment].to_numpy(), data[outcome].to_numpy()
    cells, binary = rows_as_cells(a, y), bool(np.isin(y, [0, 1]).all())
    is_logistic = binary and outcome_model != "linear"
    if outcome_model == "logistic" and not binary:
        raise InputError(f"A logistic outcome model needs {quote(outcome)} to be 0 or 1 in every row.")
    if interval == "bootstrap" and len(data) > MOST_RESAMPLED_ROWS:
        raise InputError(
            f'The bootstrap takes up to {MOST_RESAMPLED_ROWS:,} rows, not {len(data):,}. Use interval="sandwich".'
        )

    learned = _learned(propensity=(propensity_terms, propensity_learner), outcome=(outcome_terms, outcome_learner))
    _refuse_unusable(learned, interval, outcome_model, covariates=covariates, cross_fit=cross_fit, folds=folds)
    for model, learner in learned.items():
        check_learner(learner, model, binary or model == "propensity")
    cautions: dict[str, list[str]] = {"propensity": [], "outcome": []}
    if learned:
        crossed = cross_fit is None or Flag("cross_fit")(cross_fit)
        if folds is not None and not crossed:
            raise InputError("folds are for cross-fitting, which cross_fit=False turns off.")
        table = read_covariates(data, covariates, [treatment, outcome])
        learning = Learning(table, read_folds(data, folds, a, seed) if crossed else None, seed)

    # Terms come first, so that a slip in them does not wait for a slow learner.
    if propensity_terms is not None:
        (propensity_columns,) = model_columns(data, propensity_terms, "propensity", barred=[treatment, outcome])
    if outcome_terms is not None:
        outcome_columns = model_columns(data, outcome_terms, "outcome", [outcome], treatment)
    if "propensity" in learned:
        propensity, cautions["propensity"] = learning.propensity(propensity_learner, cells, bound)
    else:
        propensity = propensity_from(cells, propensity_columns, bound, data.index)
    if "outcome" in learned:
        fit, cautions["outcome"] = learning.outcome(outcome_learner, cells, y)
    else:
        fit, cautions["outcome"] = outcome_from(cells, y, outcome_columns, is_logistic, data.index)

    rows: dict[str, Estimator] = {"aipw": "aipw", "tmle": UPDATES[update], "regression": "regression", "ipw": "ipw"}
    methods = [METHODS[interval][name] for name in rows.values()]
    estimate, se = all_estimators(cells, [propensity], [fit], list(rows.values()), METHODS[interval])[0, 0, :, :, 0].T
    failed = np.zeros(len(rows), int)
    if interval == "bootstrap":
        models = propensity_columns, outcome_columns, is_logistic, bound
        se, failed = spread_of(resampled_estimates(a, y, *models, methods, seed))

    overlap, outside = Overlap.of(a, propensity), np.abs(estimate) > np.ptp(y) * (1 + 1e-9)
    everywhere = [notes.poor_overlap(overlap, cells, propensity, fit, level)] if overlap.poor_overlap else []
    if not overlap.poor_overlap:
        cautions["propensity"] += notes.weight_cautions(overlap)
    elif "propensity" in learned:
        everywhere.append(notes.OVERFITTED)
    said, se_methods = [], []
    for method, impossible, failures in zip(methods, outside, failed, strict=True):
        own = [f"This estimate is larger than the outcome's whole range, {np.ptp(y):,.6g}."] if impossible else []
        own += [caution for model in method.models for caution in cautions[model]]
        has_interval = len(method.models) == 2 or method.models[0] not in learned
        if not has_interval:
            own.append(notes.NO_INTERVAL)
        elif learned.keys() & method.models and not crossed:
            own.append(notes.IN_SAMPLE)
        said.append(" ".join([*everywhere, *own, *notes.failed_resamples(failures)]))
        se_methods.append(method.se_method if has_interval else "none")
    return pd.DataFrame(
        {"estimator": list(rows), **wald(estimate, se, level), "estimate": estimate, "se_method": se_methods}
        | ({"failed_resamples": failed} if interval == "bootstrap" else {})
        | asdict(overlap)
        | {"bound": bound, "out_of_range": outside, "note": said}
    )


def _learned(**models: tuple[object, Learner]) -> dict[str, Learner]:
    """The learners by model, from each model's terms and learner."""
    for model, (terms, learner) in models.items():
        if (terms is None) == (learner is None):
            ending = "" if learner is None else ", but not both"
            raise InputError(f"Give either {model}_terms, as text or a list, or {model}_learner{ending}.")
        if hasattr(terms, "fit"):
            raise InputError(f"An estimator goes in {model}_learner, with its covariates, and not in {model}_terms.")
    return {model: learner for model, (_, learner) in models.items() if learner is not None}


def _refuse_unusable(learned: Mapping[str, Learner], interval: str, outcome_model: str, **for_learners: object) -> None:
    """An option that could not be honoured."""
    for name, value in for_learners.items():
        if not learned and value is not None and value is not False:
            raise InputError(f"{name} is for learners, and both models have terms.")
    if learned and interval != "influence":
        raise InputError(
            f"The {interval} is for models with terms, and is not justified for learners. "
            'Use interval="influence", with cross-fitting.'
        )
    if "outcome" in learned and outcome_model != "auto":
        raise InputError("outcome_model is for outcome_terms. With a learner, choose a classifier or a regressor.")


def _table(data: pd.DataFrame, treatment: str, outcome: str) -> pd.DataFrame:
    """The data with text for names, and with the treatment and the outcome as checked numbers."""
    if not isinstance(data, pd.DataFrame) or data.empty or data.columns.map(str).has_duplicates:
        raise InputError("The data must be a pandas DataFrame with at least one row, and no repeated column name.")
    if treatment == outcome:
        raise InputError(f"{quote(outcome)} cannot be both the treatment and the outcome.")
    data = data.set_axis(list(map(str, data)), axis="columns")
    for name in (treatment, outcome):
        data[name] = numbers(column_called(data, name))
        refuse_gaps(data[name])
    values = np.unique(data[treatment])
    if values.tolist() != [0, 1]:
        raise InputError(
            f"The treatment {quote(treatment)} must take both 0 and 1 and nothing else, not {quote(values)}."
        )
    if data[outcome].min() == data[outcome].max():
        raise InputError(f"The outcome {quote(outcome)} is the same in every row, so it cannot show an effect.")
    return data
