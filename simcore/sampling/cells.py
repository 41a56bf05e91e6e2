"""Data as cells: groups of rows that share their covariates and treatment. A row is a cell with a count of 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simcore.core.matrices import Array, row_dot
from simcore.sampling.streams import Block, Purpose


@dataclass(frozen=True)
class Cells:
    """Arrays are (replicates, cells), or (cells,) where every replicate has the same."""

    count: Array
    treated: Array  # 0 or 1
    mean: Array  # of the outcome
    spread: Array  # the outcome's sum of squares about that mean

    @classmethod
    def of_rows(cls, treated: Array, outcome: Array) -> "Cells":
        return cls(np.ones(outcome.shape[-1]), treated, outcome, np.zeros(outcome.shape[-1]))

    @cached_property
    def n(self) -> Array:
        return self.count.sum(axis=-1)

    def average(self, values: np.ndarray) -> Array:
        """The mean over rows, (replicates,), of something that is constant within each cell."""
        return row_dot(self.count, values) / self.n

    def pooled(self, kept: int) -> "Cells":
        """Every `kept`-th cell joined into one, as when the variable that tells them apart is not seen."""
        count, mean, spread = (values.reshape(len(values), -1, kept) for values in (self.count, self.mean, self.spread))
        joint_mean = (count * mean).sum(axis=1) / np.maximum(count.sum(axis=1), 1)
        joint_spread = (spread + count * (mean - joint_mean[:, None]) ** 2).sum(axis=1)
        return Cells(count.sum(axis=1), self.treated[:kept], joint_mean, joint_spread)


def draw_cells(chances: Array, treated: Array, means: Array, sd: float, n: int, block: Block) -> Cells:
    """Datasets of n rows with a Gaussian outcome, at a cost that does not depend on n. Each n shares the noise."""
    count = block.stream(Purpose.COUNTS, n).multinomial(n, chances, block.size).astype(float)
    noise = block.stream(Purpose.NOISE).standard_normal(count.shape)
    spread = block.stream(Purpose.SPREAD, n).gamma(np.maximum(count - 1, 0) / 2, 2 * sd**2)
    count, noise, spread = map(np.asfortranarray, (count, noise, spread))  # so that NumPy's inner loop is the long one
    return Cells(count, treated, means + sd * noise / np.sqrt(np.maximum(count, 1)), spread)


def rows_of(count: Array, mean: Array, spread: Array, rng: np.random.Generator) -> tuple[np.ndarray, Array]:
    """Each row's cell and outcome, drawn given one dataset's cells, which they reproduce exactly."""
    cell = rng.permutation(np.repeat(np.arange(len(count)), count.astype(int)))
    noise = rng.standard_normal(len(cell))
    noise -= (np.bincount(cell, noise, len(count)) / np.maximum(count, 1))[cell]
    squares = np.bincount(cell, noise**2, len(count))
    return cell, mean[cell] + noise * np.sqrt(spread / np.where(squares > 0, squares, 1))[cell]
