"""A binary node B and the one Gaussian index that it depends on: t ~ N(0, 1), P(B = 1 | t) = expit(centre + slope·t).

Given B and t, the rest of a graph with one binary node is Gaussian. So all that a dataset needs from them is three
numbers: the triangular factor of their centred cross-products.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtr

from simcore.core.matrices import Array
from simcore.sampling.streams import Block, Purpose

ROWS_UP_TO = 200  # up to this n, t and B are drawn row by row; above it, only each arm's count, mean and spread
STEEP = 1.5  # the slope at which the quadrature changes its variable; either side is accurate to about 1e-8

_T = np.linspace(-7.5, 7.5, 27)
_T_WEIGHTS = np.exp(-(_T**2) / 2) / np.exp(-(_T**2) / 2).sum()
_LOGISTIC = np.linspace(-36, 36, 109)
_LOGISTIC_WEIGHTS = expit(_LOGISTIC) * expit(-_LOGISTIC) * (_LOGISTIC[1] - _LOGISTIC[0])
_NORMAL_MOMENTS = np.array([1.0, 0, 1, 0, 3])


def partial_moments(centre: Array, slope: Array) -> Array:
    """E[B·t^k] for k = 0…4, as (5, worlds), by the trapezoid rule.

    A gentle slope integrates over t. A steep one makes that integrand a step, so it integrates over the logistic
    threshold that the log-odds must exceed, with the normal's tail moments in closed form.
    """
    odds_against = np.multiply.outer(-_T, np.minimum(slope, STEEP))
    odds_against -= np.maximum(centre, -600)
    np.exp(odds_against, out=odds_against)
    odds_against += 1
    moments = (_T_WEIGHTS * _T ** np.arange(5)[:, None]) @ np.reciprocal(odds_against, out=odds_against)
    steep = slope > STEEP
    if steep.any():
        cut = (_LOGISTIC[:, None] - centre[steep]) / slope[steep]
        tail, density = ndtr(-cut), np.exp(-(cut**2) / 2) / np.sqrt(2 * np.pi)
        tails = [tail, density, tail + cut * density, (cut**2 + 2) * density, 3 * tail + cut * (cut**2 + 3) * density]
        moments[:, steep] = _LOGISTIC_WEIGHTS @ np.array(tails)
    return moments


@dataclass(frozen=True)
class BinaryIndex:
    centre: Array  # (worlds,)
    slope: Array  # (worlds,), not negative

    @cached_property
    def moments(self) -> Array:
        """E[A·t^k] as (k, arm, worlds), where A marks the arm: first B = 0, then B = 1."""
        # Integrate the rarer arm and subtract for the other, which keeps the rare one's relative precision.
        flipped = self.centre > 0
        rare = partial_moments(-np.abs(self.centre), self.slope)
        rare[1::2] *= np.where(flipped, -1, 1)
        common = _NORMAL_MOMENTS[:, None] - rare
        return np.stack([np.where(flipped, rare, common), np.where(flipped, common, rare)], axis=1)

    def average_slope(self) -> Array:
        """The mean slope of P(B = 1) in the log-odds. By Stein's lemma it is E[B·t]/slope."""
        sloped = self.slope > 1e-6
        return np.where(sloped, self.moments[1, 1] / np.where(sloped, self.slope, 1), self.moments[0].prod(axis=0))

    def population_factor(self) -> tuple[Array, Array, Array]:
        """The SD of B, and the parts of t's SD along B and across it."""
        sd = np.sqrt(self.moments[0, 0] * self.moments[0, 1])
        along = self.moments[1, 1] / np.maximum(sd, 1e-300)
        return sd, along, np.sqrt(1 - along**2)


class IndexSampler:
    """Draws the factor of the centred cross-products of (B, t) for a block of replicates."""

    def __init__(self, index: BinaryIndex, block: Block, normals: Array) -> None:
        """`normals` (3, replicates) is the Gaussian noise that every large n shares."""
        self.index, self.block, self.normals = index, block, normals

    def factor(self, n: int) -> tuple[Array, Array, Array]:
        """The norm of centred B, and of the parts of centred t along B and across it."""
        counts, means, within = self._from_rows(n) if n <= ROWS_UP_TO else self._from_moments(n)
        norm = np.sqrt(counts[0] / n * counts[1])
        return norm, norm * (means[1] - means[0]), np.sqrt(within)

    @cached_property
    def _rows(self) -> tuple[Array, Array]:
        shape = (self.block.size, ROWS_UP_TO)
        t = self.block.stream(Purpose.INDEX).standard_normal(shape)
        chance = expit(self.index.centre[:, None] + self.index.slope[:, None] * t)
        return t, (self.block.stream(Purpose.THRESHOLD).random(shape) < chance).astype(float)

    def _from_rows(self, n: int) -> tuple[Array, Array, Array]:
        t, treated = (values[:, :n] for values in self._rows)
        count, total = treated.sum(axis=1), np.vecdot(t, treated)
        counts = np.array([n - count, count])
        means = np.array([t.sum(axis=1) - total, total]) / np.maximum(counts, 1)
        return counts, means, np.maximum(np.vecdot(t, t) - (counts * means**2).sum(axis=0), 0)

    @cached_property
    def _arm_shapes(self) -> tuple[Array, Array, Array, Array]:
        """Mean, variance, skewness and kurtosis of t within each arm, each (arm, worlds)."""
        # An arm too rare to occur gets the normal's moments, which keeps the arithmetic finite.
        share = self.index.moments[0]
        within_arm = self.index.moments / np.maximum(share, 1e-13)
        _, m1, m2, m3, m4 = np.where(share > 1e-13, within_arm, _NORMAL_MOMENTS[:, None, None])
        variance = m2 - m1**2
        third = m3 - m1 * (3 * m2 - 2 * m1**2)
        fourth = m4 - m1 * (4 * m3 - m1 * (6 * m2 - 3 * m1**2))
        return m1, variance, third / (variance * np.sqrt(variance)), fourth / variance**2

    def _from_moments(self, n: int) -> tuple[Array, Array, Array]:
        """The count is exactly binomial. Given it, the arms' means and sum of squares have their exact means,
        variances and covariances, and the means their skewness to first order."""
        mean, variance, skewness, kurtosis = self._arm_shapes
        share = np.clip(self.index.moments[0, 1], 0, 1)
        count = self.block.stream(Purpose.COUNTS, n).binomial(n, share, self.block.size)
        counts = np.array([n - count, count], dtype=float)
        size = np.maximum(counts, 1)
        root, df, z = np.sqrt(size), size - 1, self.normals[:2]

        bend = skewness / (6 * root)  # Cornish–Fisher
        means = mean + np.sqrt(variance / (1 + 2 * bend**2)) / root * (z + bend * (z**2 - 1))

        expected = (df * variance).sum(axis=0)
        spread = (df / size * variance**2 * (df * kurtosis - size + 3)).sum(axis=0)
        shared = df / root * variance * skewness  # the covariance of the sum of squares with each z
        own = np.sqrt(np.maximum(spread - (shared**2).sum(axis=0), 0))
        deviation = (shared * z).sum(axis=0) + own * self.normals[2]
        cube_root = 1 - spread / (3 * expected) ** 2 + deviation / (3 * expected)  # Wilson–Hilferty
        return counts, means, expected * np.maximum(cube_root, 0) ** 3
