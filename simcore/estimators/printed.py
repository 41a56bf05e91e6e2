"""One dataset's regression, with what a paper prints."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr

from simcore.estimators.least_squares import critical_value, least_squares, residual_df
from simcore.sampling.rows import Moments


@dataclass(frozen=True)
class PrintedRegression:
    coefficients: pd.DataFrame  # term, estimate, se, lower, upper, p_value
    intercept: float
    r_squared: float
    n: int


def printed_regression(moments: Moments, terms: Sequence[str], level: float) -> PrintedRegression | None:
    """The moments are of the terms and then the outcome. None when the terms are dependent, as if all are treated."""
    n, means, cross_products = moments
    fit, df = least_squares(cross_products[..., None]), residual_df(n, len(terms))
    if np.isnan(fit.residual_norm[0]):
        return None
    estimate, se = fit.coefficients[:, 0], fit.standard_errors(df)[:, 0]
    half = critical_value(df, level) * se
    columns = {"term": terms, "estimate": estimate, "se": se, "lower": estimate - half, "upper": estimate + half}
    return PrintedRegression(
        pd.DataFrame(columns | {"p_value": 2 * stdtr(df, -np.abs(estimate / se))}),
        intercept=float(means[-1] - estimate @ means[:-1]),
        r_squared=float(1 - fit.residual_norm[0] ** 2 / cross_products[-1, -1]),
        n=n,
    )
