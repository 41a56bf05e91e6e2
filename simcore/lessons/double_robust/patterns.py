"""The four-pattern process. X1 and X2 are independent, each −1 or +1, and so is the hidden U.

    logit e0 = −0.2 + steepness·(0.7·X1 − 0.5·X2) + propensity_interaction·X1·X2 + confounding·U
    Y = 1 + 0.5·X1 − 0.25·X2 + A·(2 + outcome_interaction·X1·X2) + confounding·U + N(0, outcome_sd)

The average effect is 2. Each wrong model drops its interaction. At the defaults, with both wrong, the bias tends to
−0.1385 for AIPW and −0.1343 for TMLE.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit

from simcore.core.matrices import Array
from simcore.estimators.nuisance import Design, OutcomeDesign
from simcore.lessons.double_robust.batch import Batch, Model
from simcore.sampling.cells import Cells, draw_cells, rows_of
from simcore.sampling.streams import Purpose, block_ending_at, blocks, stream

POPULATION = 1e12  # rows in a dataset that stands for endless data


@dataclass(frozen=True)
class Patterns:
    outcome_sd: float
    propensity_interaction: float | Array  # either interaction may be a column of values, to make several populations
    outcome_interaction: float | Array
    steepness: float
    confounding: float

    effect: ClassVar = 2.0

    @cached_property
    def variables(self) -> Array:
        """U, X1, X2 and A in each cell. Without confounding U is left at 0, and there are eight cells."""
        return np.array(list(product([-1, 1] if self.confounding else [0], [-1, 1], [-1, 1], [0, 1])), float).T

    @cached_property
    def propensity(self) -> Array:
        u, x1, x2, _ = self.variables
        main = self.steepness * (0.7 * x1 - 0.5 * x2)
        return expit(-0.2 + main + self.propensity_interaction * x1 * x2 + self.confounding * u)

    def outcome(self, a: Array | float) -> Array:
        u, x1, x2, _ = self.variables
        return 1 + 0.5 * x1 - 0.25 * x2 + a * (self.effect + self.outcome_interaction * x1 * x2) + self.confounding * u

    @cached_property
    def chances(self) -> Array:
        a = self.variables[3]
        return np.where(a, self.propensity, 1 - self.propensity) / (len(a) / 2)

    @cached_property
    def _designs(self) -> tuple[dict[Model, Design], dict[Model, OutcomeDesign]]:
        _, x1, x2, a = self.variables
        one, zero = np.ones_like(a), np.zeros_like(a)
        observed, contrast = np.array([one, x1, x2, a, a * x1 * x2]), np.array([zero, zero, zero, one, x1 * x2])
        terms = np.array([one, x1, x2, x1 * x2])
        return (
            {"right": Design(terms), "wrong": Design(terms[:-1])},
            {"right": OutcomeDesign(observed, contrast), "wrong": OutcomeDesign(observed[:-1], contrast[:-1])},
        )

    def batch(self, cells: Cells) -> Batch:
        return Batch(cells, *self._designs)

    def population(self) -> Cells:
        """Endless data: every cell at its expected share, mean and spread."""
        a = self.variables[3]
        count, mean = np.broadcast_arrays(POPULATION * np.atleast_2d(self.chances), self.outcome(a))
        return Cells(count, a, mean, count * self.outcome_sd**2)

    def draw(self, n: int, replicates: int, seed: int) -> Iterator[Batch]:
        a = self.variables[3]
        for block in blocks(seed, replicates):
            yield self.batch(draw_cells(self.chances, a, self.outcome(a), self.outcome_sd, n, block))

    def one(self, n: int, seed: int, replicate: int) -> Cells:
        """The cells of one replicate, counted from 0."""
        a = self.variables[3]
        cells = draw_cells(self.chances, a, self.outcome(a), self.outcome_sd, n, block_ending_at(seed, replicate))
        return Cells(cells.count[-1:], a, cells.mean[-1:], cells.spread[-1:])

    def rows(self, cells: Cells, i: int, seed: int, replicate: int) -> tuple[np.ndarray, Array]:
        """Each row's cell and outcome, for the replicate that is these cells' dataset i."""
        return rows_of(cells.count[i], cells.mean[i], cells.spread[i], stream(seed, Purpose.ROW_NOISE, replicate))

    def dataset(self, n: int, seed: int, replicate: int) -> pd.DataFrame:
        cell, y = self.rows(self.one(n, seed, replicate), 0, seed, replicate)
        return pd.DataFrame(self.variables[1:].astype(int).T[cell], columns=["X1", "X2", "A"]).assign(Y=y)
