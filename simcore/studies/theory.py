"""What a regression will do, worked out from the model's equations."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logit, ndtr, ndtri

from simcore.estimators.least_squares import critical_value, least_squares, residual_df
from simcore.graphs.model import StructuralModel
from simcore.inputs import InputError, quote
from simcore.matrices import Array
from simcore.sampling.reduced_form import reduced_form
from simcore.sampling.rows import apply_equations

ROUNDING = 1e-9  # a bias below this many one-row standard errors is rounding error


def effects(model: StructuralModel, worlds: Array, causes: Sequence[str], outcome: str, held: Collection[str]) -> Array:
    """Each cause's effect on the outcome, (causes, worlds): the sum over its directed paths that avoid `held`."""
    reach = {outcome: np.ones(worlds.shape[1])}
    for node in reversed(model.order):
        if node.name in reach and node.name not in held:
            if node.binary and model.parents[node.name]:
                raise InputError(f"An effect that passes through the binary node {quote(node.name)} is not linear.")
            for parent, arrow in model.parents[node.name]:
                reach[parent] = reach.get(parent, 0) + worlds[arrow] * reach[node.name]
    return np.array([reach.get(cause, np.zeros(worlds.shape[1])) for cause in causes])


def population_covariance(model: StructuralModel, variables: Sequence[str], worlds: Array) -> Array:
    """(variables, variables, worlds). Exact with at most one binary node.

    With more it is a quasi-Monte Carlo integral, which is too slow to repeat over random worlds: those get NaN.
    """
    if len(model.binary_nodes) <= 1:
        return reduced_form(model, variables, worlds).covariance()
    if model.random_arrows:
        return np.full((len(variables), len(variables), worlds.shape[1]), np.nan)
    from scipy.stats import qmc  # slow to import

    k = len(model.nodes)
    points = qmc.Sobol(k + len(model.binary_nodes), rng=0).random_base2(17).T + 2.0**-31
    values = apply_equations(model, worlds[:, 0], np.ascontiguousarray(ndtri(points[:k])), logit(points[k:]))
    return np.cov(values[[model.position[name] for name in variables]])[..., None]


@dataclass(frozen=True)
class Theory:
    """Arrays are (terms, worlds), over equally likely worlds."""

    truth: Array
    bias: Array  # the limit of the estimate, less the truth
    unit_se: Array  # the standard error, times √n

    @classmethod
    def of(cls, covariance: Array, truth: Array) -> Self:
        fit = least_squares(covariance)
        bias, unit_se = fit.coefficients - truth, fit.standard_errors(1)
        return cls(truth, np.where(np.abs(bias) < ROUNDING * unit_se, 0, bias), unit_se)

    def expected_coverage(self, n: int, level: float) -> Array:
        """The share of intervals that contain the truth, (terms,).

        With Gaussian terms an interval covers when |z + δ·χ(df + 1)| < t·χ(df)/√df, where δ is the bias over
        `unit_se`. Each χ is taken as normal, and the bound is set so that δ = 0 gives exactly the level.
        """
        df = residual_df(n, len(self.bias))
        coverage = np.full(len(self.bias), level)
        biased = (self.bias != 0).any(axis=1)
        delta = self.bias[biased] / self.unit_se[biased]
        variance = 1 + critical_value(df, level) ** 2 / (2 * df)
        bound, shift = -ndtri((1 - level) / 2) * np.sqrt(variance), delta * np.sqrt(df + 0.5)
        spread = np.sqrt(variance + delta**2 / 2)
        coverage[biased] = (ndtr((bound - shift) / spread) - ndtr((-bound - shift) / spread)).mean(axis=1)
        return coverage

    def columns(self, sizes: Sequence[int], level: float) -> dict[str, Array]:
        """Theory's side of a summary, for cells ordered by n and then by term."""
        return {
            "expected_coverage": np.concatenate([self.expected_coverage(n, level) for n in sizes]),
            "limit": np.tile((self.truth + self.bias).mean(axis=1), len(sizes)),
            "limit_bias": np.tile(self.bias.mean(axis=1), len(sizes)),
            "limit_abs_error": np.tile(np.abs(self.bias).mean(axis=1), len(sizes)),
        }
