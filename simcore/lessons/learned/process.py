"""The process, and its datasets as cells: one for each value of X, arm and fold.

    X is uniform on the 200 points (i − ½)/200
    logit e0 = 1.5·sin(2πX)
    Y = X + 2·sin(2πX) + A·(2 + cos(2πX)) + N(0, 1)

The average effect is 2. The crude difference in means is about 3.1.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from simcore.core.matrices import Array
from simcore.sampling.cells import rows_of
from simcore.sampling.streams import Block, Purpose, stream

POINTS, FOLDS, EFFECT = 200, 5, 2.0
X = (np.arange(POINTS) + 0.5) / POINTS
PROPENSITY = expit(1.5 * np.sin(2 * np.pi * X))
CHANCES = np.column_stack([1 - PROPENSITY, PROPENSITY])  # of each arm: (points, arms), the untreated first
MEANS = (X + 2 * np.sin(2 * np.pi * X))[:, None] + np.outer(EFFECT + np.cos(2 * np.pi * X), [0, 1])
TOGETHER = 64  # replicates drawn at once: few enough to stay in the processor's cache, and part of what a seed means
WHOLE = FOLDS  # the place of the whole dataset, after its folds


@dataclass(frozen=True)
class Datasets:
    """Arrays are (points, arms, parts, replicates). The parts are the folds, and then the whole dataset."""

    count: Array
    mean: Array  # of the outcome
    spread: Array  # its sum of squares about that mean

    @classmethod
    def of_folds(cls, count: Array, mean: Array, spread: Array) -> Self:
        rows = count.sum(axis=2, keepdims=True)
        overall = (count * mean).sum(axis=2, keepdims=True) / np.maximum(rows, 1)
        scatter = (spread + count * (mean - overall) ** 2).sum(axis=2, keepdims=True)
        return cls(*(np.concatenate(pair, axis=2) for pair in ((count, rows), (mean, overall), (spread, scatter))))

    @cached_property
    def rows(self) -> Array:
        """(arms, parts, replicates)"""
        return self.count.sum(axis=0)

    @cached_property
    def training(self) -> Array:
        """The counts and the outcome's totals that each part is predicted from: (points, 2, arms, parts, replicates).

        A fold gets the sum of the others. The whole less its own would leave rounding error where there are no rows.
        """
        sees = np.vstack([1 - np.eye(FOLDS), np.ones(FOLDS)])
        return sees @ np.stack([self.count, self.count * self.mean], axis=1)[..., :FOLDS, :]


def _drawn(n: int, block: Block) -> Datasets:
    sizes = np.broadcast_to((n + np.arange(FOLDS)[::-1]) // FOLDS, (block.size, FOLDS))
    drawn = block.stream(Purpose.COUNTS, n).multinomial(sizes, CHANCES.ravel() / POINTS)
    normals = block.stream(Purpose.NOISE).standard_normal(drawn.shape)
    squares = 2 * block.stream(Purpose.SPREAD, n).standard_gamma(np.maximum(drawn - 1, 0) / 2)
    count, noise, spread = (
        np.ascontiguousarray(each.T, float).reshape(POINTS, 2, FOLDS, -1) for each in (drawn, normals, squares)
    )
    return Datasets.of_folds(count, MEANS[..., None, None] + noise / np.sqrt(np.maximum(count, 1)), spread)


def draw(n: int, replicates: int, seed: int) -> Iterator[Datasets]:
    """At a cost that does not depend on n. The folds' sizes are equal to within a row."""
    for start in range(0, replicates, TOGETHER):
        yield _drawn(n, Block(seed, start, min(TOGETHER, replicates - start)))


def one(n: int, seed: int, replicate: int) -> Datasets:
    """That replicate of `draw`, counted from 0."""
    before = replicate % TOGETHER
    drawn = _drawn(n, Block(seed, replicate - before, before + 1))
    return Datasets(drawn.count[..., -1:], drawn.mean[..., -1:], drawn.spread[..., -1:])


def rows(n: int, seed: int, replicate: int) -> pd.DataFrame:
    """X, A, Y and the fold, counted from 1. They have exactly that replicate's cells."""
    cells = one(n, seed, replicate)
    count, mean, spread = (each[:, :, :FOLDS].ravel() for each in (cells.count, cells.mean, cells.spread))
    cell, outcome = rows_of(count, mean, spread, stream(seed, Purpose.ROW_NOISE, replicate))
    point, arm, fold = np.unravel_index(cell, (POINTS, 2, FOLDS))
    return pd.DataFrame({"X": X[point], "A": arm, "Y": outcome, "fold": fold + 1})


def endless() -> Datasets:
    """One dataset so large that each cell has its expected share of the rows, and its true mean."""
    shape = POINTS, 2, FOLDS, 1
    count, mean = (np.broadcast_to(each[..., None, None], shape) for each in (1e9 * CHANCES, MEANS))
    return Datasets.of_folds(count, mean, count)
