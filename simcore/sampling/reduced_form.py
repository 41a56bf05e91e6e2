"""A graph with at most one binary node, solved for its variables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simcore.core.matrices import Array, gram
from simcore.graphs.model import StructuralModel
from simcore.sampling.binary_index import BinaryIndex


@dataclass(frozen=True)
class ReducedForm:
    """variables = constant + on_binary·B + on_index·t + Gaussian noise that is independent of B and t."""

    on_binary: Array  # (variables, worlds)
    on_index: Array  # (variables, worlds)
    noise_covariance: Array  # (variables, variables, worlds)
    index: BinaryIndex | None

    def binary_part(self, norm: Array, along: Array, across: Array) -> Array:
        """What B and t add to a factor of the variables' cross-products, (variables, 2, stack)."""
        return np.stack([self.on_binary * norm + self.on_index * along, self.on_index * across], axis=1)

    def covariance(self) -> Array:
        """The population covariance, (variables, variables, worlds)."""
        if self.index is None:
            return self.noise_covariance
        return self.noise_covariance + gram(self.binary_part(*self.index.population_factor()))


def reduced_form(model: StructuralModel, variables: Sequence[str], worlds: Array) -> ReducedForm:
    # Each node is a weighted sum of every node's standard noise, of the number 1 and of B.
    k = len(model.nodes)
    one, binary = k, k + 1
    weights: dict[str, Array] = {}
    log_odds = None
    for node in model.order:
        weight = np.zeros((k + 2, worlds.shape[1]))
        weight[model.position[node.name]], weight[one] = node.noise_sd, node.intercept
        for parent, arrow in model.parents[node.name]:
            weight += worlds[arrow] * weights[parent]
        if node.binary:
            log_odds, weight = weight, np.zeros_like(weight)
            weight[binary] = 1
        weights[node.name] = weight

    kept = np.array([weights[name] for name in variables])
    on_noise, on_binary = kept[:, :k], kept[:, binary]
    if log_odds is None:
        return ReducedForm(on_binary, np.zeros_like(on_binary), gram(on_noise), None)
    slope = np.sqrt(np.einsum("kr,kr->r", log_odds[:k], log_odds[:k]))
    direction = log_odds[:k] / np.where(slope > 0, slope, 1)
    on_index = np.einsum("ikr,kr->ir", on_noise, direction)
    for row, loading in zip(on_noise, on_index, strict=True):
        row -= loading * direction
    return ReducedForm(on_binary, on_index, gram(on_noise), BinaryIndex(log_odds[one], slope))
