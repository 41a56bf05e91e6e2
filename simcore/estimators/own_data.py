"""The estimators of the average effect, on one dataset of the user's own."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Literal, get_args

import numpy as np
import pandas as pd
from scipy.special import expit

from simcore.core.inputs import LEVEL, Choice, InputError, quote
from simcore.core.matrices import Array
from simcore.estimators.average_effect import BOUND, ESTIMATORS, Estimator, aipw_on_treated, all_estimators, wald
from simcore.estimators.columns import column_called, numbers, refuse_gaps, which_rows
from simcore.estimators.logistic import logistic
from simcore.estimators.nuisance import Design, OutcomeDesign, OutcomeFit, PropensityFit, fit_outcome, weights_from
from simcore.estimators.overlap import MANY, Overlap, unmatched, usual_bound
from simcore.estimators.terms import model_columns
from simcore.sampling.cells import Cells

Update = Literal["bounded", "linear"]
OutcomeModel = Literal["auto", "linear", "logistic"]
UPDATES: dict[Update, Estimator] = {"bounded": "bounded_tmle", "linear": "tmle"}
FEW = 10  # effective rows in an arm, below which a Wald interval means little


def estimate_effect(
    data: pd.DataFrame,
    *,
    treatment: str,
    outcome: str,
    propensity_terms: str | Sequence[str],
    outcome_terms: str | Sequence[str],
    level: float = 0.95,
    bound: float | None = None,
    tmle: Update = "bounded",
    outcome_model: OutcomeModel = "auto",
) -> pd.DataFrame:
    """AIPW, TMLE, regression and normalised IPW estimates of the average effect of a 0/1 treatment, one a row.

    Terms are the right side of a formula, "X1 + X2 + X1:X2", or a list of its parts. Both models get an intercept,
    and the outcome's terms must include the treatment. The outcome model is logistic for a 0/1 outcome, whose effect is
    a risk difference. Propensities are clipped to [bound, 1 − bound], where `bound` is 5/(√n·ln n) unless it is given.

    Read the column `note`: it is empty unless there is a reason not to trust that row.

    `bound=0, tmle="linear", outcome_model="linear"` gives the lesson's estimators, which need good overlap.
    """
    level, update = LEVEL(level), Choice("tmle", tuple(UPDATES))(tmle)
    outcome_model = Choice("outcome_model", get_args(OutcomeModel))(outcome_model)
    treatment, outcome = str(treatment), str(outcome)
    data = _table(data, treatment, outcome)
    bound = usual_bound(len(data)) if bound is None else BOUND(bound)
    a, y = data[treatment].to_numpy(), data[outcome].to_numpy()
    binary = np.isin(y, [0, 1]).all()
    if outcome_model == "logistic" and not binary:
        raise InputError(f"A logistic outcome model needs {quote(outcome)} to be 0 or 1 in every row.")

    cells = Cells.of_rows(a[None], y[None] - y.mean())
    (propensity_columns,) = model_columns(data, propensity_terms, "propensity", barred=[treatment, outcome])
    observed, all_treated, none_treated = model_columns(data, outcome_terms, "outcome", [outcome], treatment)
    propensity = _propensity(cells, propensity_columns, bound, data.index)
    if binary and outcome_model != "linear":
        fit, cautions = _logistic_outcome(cells, y, observed, all_treated, none_treated, data.index)
    else:
        fit, cautions = fit_outcome(cells, OutcomeDesign(observed[None], all_treated - none_treated)), []

    rows: dict[str, Estimator] = {"aipw": "aipw", "tmle": UPDATES[update], "regression": "regression", "ipw": "ipw"}
    methods = [ESTIMATORS[name] for name in rows.values()]
    estimate, se = all_estimators(cells, [propensity], [fit], list(rows.values()))[0, 0, :, :, 0].T
    overlap, outside = Overlap.of(a, propensity), np.abs(estimate) > np.ptp(y) * (1 + 1e-9)
    notes = []
    for method, impossible in zip(methods, outside, strict=True):
        said = [_poor_overlap(overlap, cells, propensity, fit, level)] if overlap.poor_overlap else []
        if impossible:
            said.append(f"This estimate is larger than the outcome's whole range, {np.ptp(y):,.6g}.")
        if method.uses_propensity and not overlap.poor_overlap:
            said += _weight_cautions(overlap)
        if method.uses_outcome:
            said += cautions
        notes.append(" ".join(said))
    return pd.DataFrame(
        {"estimator": list(rows), **wald(estimate, se, level), "se_method": [method.se_method for method in methods]}
        | asdict(overlap)
        | {"bound": bound, "out_of_range": outside, "note": notes}
    )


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


def _propensity(cells: Cells, columns: Array, bound: float, index: pd.Index) -> PropensityFit:
    fit = logistic(columns, cells.treated[0])
    if fit.separated.any():
        raise InputError(
            f"The propensity model's terms predict the treatment perfectly (separation) in "
            f"{which_rows(fit.separated, index)}. The other arm has no rows like those. Use fewer terms, merge rare "
            "categories, or leave out the groups that have only one arm."
        )
    return weights_from(cells, Design(columns[None]), (fit.coefficients @ columns)[None], bound)


def _logistic_outcome(
    cells: Cells, y: Array, observed: Array, all_treated: Array, none_treated: Array, index: pd.Index
) -> tuple[OutcomeFit, list[str]]:
    """The fit, centred as the cells are, and any caution. A group with no events is ordinary, and has a risk of 0."""
    fit = logistic(observed, y)
    risk, risk_1, risk_0 = (expit(fit.coefficients @ columns) for columns in (observed, all_treated, none_treated))
    gradient = all_treated @ (risk_1 * (1 - risk_1)) - none_treated @ (risk_0 * (1 - risk_0))
    pull = np.linalg.solve(fit.information, gradient)
    cautions = []
    if fit.separated.any():
        perfect = f"The outcome model predicts the outcome perfectly (separation) in {which_rows(fit.separated, index)}"
        variance = gradient @ pull / len(y) ** 2  # of a risk difference: above 1, the fit leaves it undecided
        if variance > 1 or np.abs(y - risk).max() < 1e-6:
            raise InputError(
                f"{perfect}, and cannot say what the other treatment would do. Use fewer terms, and none that follows "
                'from the outcome, or set outcome_model="linear".'
            )
        cautions.append(f"{perfect}. Their risks are taken as certain, so the interval may be too narrow.")
    arrays = (risk - y.mean(), risk_1 - risk_0, y - risk, pull @ observed, cells.treated[0])
    return OutcomeFit(*(array[None] for array in arrays)), cautions


def _poor_overlap(overlap: Overlap, cells: Cells, propensity: PropensityFit, fit: OutcomeFit, level: float) -> str:
    said = (
        f"These data cannot give the average effect: {overlap.unmatched_share:.0%} of the rows are of a kind that one "
        f"arm almost never has. Weighted, the treated count for about {overlap.effective_treated:,.0f} rows and the "
        f"untreated for {overlap.effective_untreated:,.0f}."
    )
    treated = cells.treated[0]
    lacks_controls = unmatched(treated, propensity) & (propensity.unbounded[0] > treated.mean())
    if lacks_controls[treated == 1].mean() > MANY:
        return f"{said} Study only the kinds of row that both arms have."
    effect = {name: value[0] for name, value in wald(*aipw_on_treated(cells, propensity, fit), level).items()}
    return (
        f"{said} The effect on the treated asks less of the data: by AIPW it is {effect['estimate']:,.5g} "
        f"({100 * level:g}% interval {effect['lower']:,.5g} to {effect['upper']:,.5g})."
    )


def _weight_cautions(overlap: Overlap) -> list[str]:
    cautions = []
    if (fewest := min(overlap.effective_treated, overlap.effective_untreated)) < FEW:
        cautions.append(f"Weighted, one arm counts for only {fewest:.1f} rows: too few to trust the interval.")
    if overlap.clipped_share > MANY:
        cautions.append(
            f"The bound changed {overlap.clipped_share:.0%} of the propensities, which can bias the estimate and "
            "narrow its interval. Compare a smaller bound."
        )
    return cautions
