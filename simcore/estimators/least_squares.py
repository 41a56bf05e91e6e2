"""Ordinary least squares with an intercept, from centred cross-products."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtrit

from simcore.core.matrices import Array, cholesky, invert_lower


@dataclass(frozen=True)
class LeastSquares:
    """Fits for a stack of datasets. One with dependent terms, or with no residual, is NaN throughout."""

    coefficients: Array  # (terms, stack)
    inverse_factor: Array  # (terms, terms, stack): A such that (X′X)⁻¹ = A′A
    residual_norm: Array  # (stack,): the root of the residual sum of squares

    def standard_errors(self, df: float) -> Array:
        """(terms, stack)"""
        unscaled = np.einsum("ijr,ijr->jr", self.inverse_factor, self.inverse_factor)
        return np.sqrt(unscaled / df) * self.residual_norm


def least_squares(cross_products: Array) -> LeastSquares:
    """Regress the last variable on the others. `cross_products` is (terms + 1, terms + 1, stack)."""
    lower = cholesky(cross_products, dependent=np.nan)
    lower[..., np.isnan(lower[-1, -1])] = np.nan
    inverse = invert_lower(lower[:-1, :-1])
    return LeastSquares(np.einsum("ijr,ir->jr", inverse, lower[-1, :-1]), inverse, lower[-1, -1])


def residual_df(n: Any, terms: int) -> Any:
    return n - terms - 1


def critical_value(df: float | Array, level: float) -> Array:
    """The half-width of a t interval, in standard errors."""
    return -stdtrit(df, (1 - level) / 2)
