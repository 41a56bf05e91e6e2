"""What a regression will do, worked out from the model's equations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from simcore.core.matrices import Array
from simcore.estimators.least_squares import critical_value, least_squares, residual_df

ROUNDING = 1e-9  # a bias below this many one-row standard errors is rounding error


@dataclass(frozen=True)
class Theory:
    """Arrays are (terms, worlds), over equally likely worlds."""

    truth: Array
    bias: Array  # the limit of the estimate, less the truth
    unit_se: Array  # the standard error, times √n
    spread: Array | float = 1.0  # the estimates' SD over that standard error, which assumes a constant variance

    @classmethod
    def of(cls, covariance: Array, truth: Array) -> Self:
        fit = least_squares(covariance)
        return cls.rounded(truth, fit.coefficients - truth, fit.standard_errors(1))

    @classmethod
    def rounded(cls, truth: Array, bias: Array, unit_se: Array) -> Self:
        return cls(truth, np.where(np.abs(bias) < ROUNDING * unit_se, 0, bias), unit_se)

    def expected_coverage(self, n: int | Array, level: float) -> Array:
        """The share of intervals that contain the truth, (terms,). Each term may have its own n.

        With Gaussian terms an interval covers when |z + δ·χ(df + 1)| < t·χ(df)/√df, where δ is the bias over
        `unit_se` and z has SD `spread`. Each χ is taken as normal, and the bound is set so that δ = 0 and a spread of 1
        give exactly the level.
        """
        coverage = np.full(len(self.bias), level)
        spread = np.broadcast_to(self.spread, self.bias.shape)
        off = ((self.bias != 0) | (spread != 1)).any(axis=1)
        df = residual_df(np.broadcast_to(n, off.shape)[off, None], len(self.bias))
        delta = self.bias[off] / self.unit_se[off]
        variance = 1 + critical_value(df, level) ** 2 / (2 * df)
        bound, shift = -ndtri((1 - level) / 2) * np.sqrt(variance), delta * np.sqrt(df + 0.5)
        sd = np.sqrt(variance + (spread[off] ** 2 - 1) + delta**2 / 2)
        coverage[off] = (ndtr((bound - shift) / sd) - ndtr((-bound - shift) / sd)).mean(axis=1)
        return coverage

    def half_coverage_n(self, level: float) -> Array:
        """The least n at which each term's expected coverage is below a half, or NaN if none up to 10¹⁵ is."""
        low, high = np.full(len(self.bias), len(self.bias) + 1.0), np.full(len(self.bias), 1e15)
        never = self.expected_coverage(high, level) >= 0.5
        while (high - low > np.maximum(1, 1e-6 * low)).any():
            middle = np.ceil(np.sqrt(low * high))
            middle = np.where(middle < high, middle, np.maximum(high - 1, len(self.bias) + 2))
            below = self.expected_coverage(middle, level) < 0.5
            low, high = np.where(below, low, middle), np.where(below, middle, high)
        return np.where(never, np.nan, high)

    def columns(self, sizes: Sequence[int], level: float) -> dict[str, Array]:
        """Theory's side of a summary, for cells ordered by n and then by term."""
        return {
            "expected_coverage": np.concatenate([self.expected_coverage(n, level) for n in sizes]),
            "limit": np.tile((self.truth + self.bias).mean(axis=1), len(sizes)),
            "limit_bias": np.tile(self.bias.mean(axis=1), len(sizes)),
            "limit_abs_error": np.tile(np.abs(self.bias).mean(axis=1), len(sizes)),
        }
