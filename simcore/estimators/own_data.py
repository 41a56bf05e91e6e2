"""The estimators of the average effect, on one dataset of the user's own."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError

from simcore.estimators.average_effect import BOUND, ESTIMATORS, Estimator, all_estimators, wald
from simcore.estimators.nuisance import Design, OutcomeDesign, fit_outcome, fit_propensity
from simcore.inputs import LEVEL, InputError, quote
from simcore.matrices import Array, cholesky
from simcore.sampling.cells import Cells

MOST_TERMS = 1000
ROWS: list[Estimator] = ["aipw", "tmle", "regression", "ipw"]


def estimate_effect(
    data: pd.DataFrame,
    *,
    treatment: str,
    outcome: str,
    propensity_terms: str | Sequence[str],
    outcome_terms: str | Sequence[str],
    level: float = 0.95,
    bound: float = 0.0,
) -> pd.DataFrame:
    """AIPW, TMLE, regression and normalised IPW estimates of the average effect of a 0/1 treatment, one a row.

    Terms are the right side of a formula, "X1 + X2 + X1:X2", or a list of its parts. Both models get an intercept,
    and the outcome's terms must include the treatment. `bound` clips the propensities to [bound, 1 − bound].
    """
    level, bound = LEVEL(level), BOUND(bound)
    if not isinstance(data, pd.DataFrame) or data.empty or data.columns.has_duplicates:
        raise InputError("The data must be a pandas DataFrame with at least one row, and no repeated column name.")
    if treatment == outcome:
        raise InputError(f"{quote(outcome)} cannot be both the treatment and the outcome.")
    treated, response = _numbers(data, treatment), _numbers(data, outcome)
    if (values := np.unique(treated)).tolist() != [0, 1]:
        raise InputError(
            f"The treatment {quote(treatment)} must take both 0 and 1 and nothing else, not {quote(values)}."
        )
    data = data.reset_index(drop=True).assign(**{treatment: treated})

    cells = Cells.of_rows(treated[None], response[None] - response.mean())
    (columns,) = _columns(data, propensity_terms, "propensity", barred=[treatment, outcome])
    propensity = fit_propensity(cells, Design(columns[None]), bound)
    if np.isnan(propensity.unbounded).any():
        raise InputError(
            "The propensity model did not converge: its terms predict the treatment perfectly for some rows "
            "(separation). Use fewer terms, or leave out the groups that have only one arm."
        )
    observed, all_treated, none_treated = _columns(data, outcome_terms, "outcome", barred=[outcome], vary=treatment)
    fit = fit_outcome(cells, OutcomeDesign(observed[None], all_treated - none_treated))
    estimate, se = all_estimators(cells, [propensity], [fit], ROWS)[0, 0, :, :, 0].T
    table = pd.DataFrame({"estimator": ROWS, **wald(estimate, se, level)})
    return table.assign(
        se_method=[ESTIMATORS[name].se_method for name in ROWS], clipped_share=propensity.clipped.mean()
    )


def _complete(data: pd.DataFrame, name: str) -> pd.Series:
    if name not in data:
        raise InputError(f"The data have no column called {quote(name)}. They have {quote(list(data))}.")
    if (missing := data[name].isna() | data[name].isin([np.inf, -np.inf])).any():
        raise InputError(
            f"{quote(name)} is missing or infinite in {missing.sum():,} of the rows, first at "
            f"{quote(missing.idxmax())}. Drop or impute those rows first."
        )
    return data[name]


def _numbers(data: pd.DataFrame, name: str) -> Array:
    column = _complete(data, name)
    try:
        return column.to_numpy(float)
    except (TypeError, ValueError):
        raise InputError(
            f"{quote(name)} must hold numbers (0 and 1 for a treatment), not {quote(column.iloc[0])}."
        ) from None


def _columns(
    data: pd.DataFrame, terms: str | Sequence[str], model: str, barred: list[str], vary: str | None = None
) -> list[Array]:
    """A model's columns (terms, rows) as observed, and then with `vary` set to 1 and to 0."""
    parts = [terms] if isinstance(terms, str) else terms
    text = " + ".join([*(f"`{part}`" if part in data else str(part) for part in parts if part), "1"])
    try:
        formula = Formula(text)
        if not isinstance(formula, SimpleFormula):
            raise InputError(f"Give only the {model} model's terms, with no ~ or |: got {quote(terms)}.")
        used = sorted(formula.required_variables)
        for name in used:
            column = _complete(data, name)
            if name in barred:
                raise InputError(f"The {model} model's terms cannot use {quote(str(name))}.")
            if not pd.api.types.is_numeric_dtype(column) and column.nunique() > min(MOST_TERMS, len(data) / 2):
                raise InputError(f"{quote(str(name))} is text with {column.nunique():,} categories. Make it numbers.")
        if vary and vary not in used:
            raise InputError(f"The outcome model's terms must include the treatment, {quote(vary)}.")
        with np.errstate(all="ignore"):
            observed = formula.get_model_matrix(data, na_action="ignore", context={})
            arms = [observed.model_spec.get_model_matrix(data.assign(**{vary: a})) for a in (1.0, 0.0) if vary]
    except (FormulaicError, SyntaxError) as error:
        raise InputError(f"Cannot read the {model} model's terms: {str(error).splitlines()[0]}") from None
    return _standardised([matrix.to_numpy(float).T for matrix in (observed, *arms)], list(observed), model)


def _standardised(matrices: list[Array], names: list[str], model: str) -> list[Array]:
    """Centring and scaling change no fitted value, and keep terms such as a year squared well conditioned."""
    terms, rows = matrices[0].shape
    if terms >= min(rows, MOST_TERMS):
        raise InputError(f"The {model} model has {terms:,} columns, and needs fewer than {min(rows, MOST_TERMS):,}.")
    if not (finite := np.isfinite(matrices).all(axis=(0, 2))).all():
        raise InputError(
            f"The {model} model's term {quote(names[finite.argmin()])} is not a finite number in every row."
        )
    centre, scale = matrices[0].mean(axis=1, keepdims=True), np.ptp(matrices[0], axis=1, keepdims=True)
    centre[0] = 0  # the intercept
    matrices = [(matrix - centre) / np.where(scale > 0, scale, 1) for matrix in matrices]
    pivots = np.diagonal(cholesky((matrices[0] @ matrices[0].T)[..., None]))[0]
    if not pivots.all():
        raise InputError(
            f"The {model} model's terms are collinear: {quote(names[pivots.argmin()])} is constant, or a combination "
            "of the terms before it. Leave it out."
        )
    return matrices
