"""The population of a graph with several binary nodes, by quasi-Monte Carlo integration over those nodes alone.

Every node is linear in the Gaussian noise and in the binary nodes B. So only B, and the few directions of the noise
that their log-odds depend on, need integrating, and the rest is algebra. Wherever a node's chance can stand in for its
0 or 1, it does: the average is the same, and the integrand is smoother.
"""

from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import expit, logit, ndtri

from simcore.core.matrices import Array
from simcore.graphs.model import StructuralModel

ACCURACY = 1e-4  # a coefficient's error, in one-row standard errors: 3% of its standard error at n = 100,000


class BinaryPopulation:
    """For a model with fixed coefficients. Arrays over the binary nodes are in causal order."""

    def __init__(self, model: StructuralModel) -> None:
        from scipy.stats import qmc  # slow to import

        self.model, self._switched = model, dict[object, tuple[float, float]]()
        self.names = [node.name for node in model.order if node.binary]
        self.places = [model.position[name] for name in self.names]
        through, self.on_binary = self._paths(held=())
        self.on_noise = through * [node.noise_sd for node in model.nodes]

        _, scales, directions = np.linalg.svd(self.on_noise[self.places], full_matrices=False)
        self.directions = directions[scales > 1e-12 * scales[0]]
        count, points = len(self.directions), 2**18 if len(self.names) <= 12 else 2**16
        sobol = qmc.Sobol(count + len(self.names), rng=0).random(points)
        uniform = np.ascontiguousarray(sobol.T) + 2.0**-31
        self.normals, self.thresholds = ndtri(uniform[:count]), logit(uniform[count:])

        self.log_odds = self.on_noise[self.places] @ self.directions.T @ self.normals
        self.log_odds += (through @ [node.intercept for node in model.nodes])[self.places, None]
        self.values = np.empty_like(self.log_odds)
        for j, place in enumerate(self.places):
            self.log_odds[j] += self.on_binary[place, :j] @ self.values[:j]
            self.values[j] = self.log_odds[j] > self.thresholds[j]
        self.chances = expit(self.log_odds)

    def _paths(self, held: Collection[str]) -> tuple[Array, Array]:
        """How each node, or a binary one's log-odds, moves with each node's own term and with each B.

        The shapes are (nodes, nodes) and (nodes, binary nodes). Paths stop at binary nodes, and never enter `held`.
        """
        at, arrows = self.model.position, np.zeros((len(self.model.nodes),) * 2)
        for arrow in self.model.arrows:
            arrows[at[arrow.target], at[arrow.source]] = 0 if arrow.target in held else arrow.coefficient
        from_binary = arrows[:, self.places]
        arrows[:, self.places] = 0
        through = np.eye(len(arrows))
        for node in self.model.order:
            through[at[node.name]] += arrows[at[node.name]] @ through
        return through, through @ from_binary

    @cached_property
    def _moments(self) -> Array:
        """The covariance of the normals and then B."""
        count, points = self.normals.shape
        means = self.chances.mean(axis=1)
        centred = self.chances - means[:, None]
        with_normals = centred @ self.normals.T / points
        with_earlier = np.tril(centred @ self.values.T / points, -1)
        binary = with_earlier + with_earlier.T + np.diag(means * (1 - means))
        return np.block([[np.eye(count), with_normals.T], [with_normals, binary]])

    def covariance(self, variables: Sequence[str]) -> Array:
        """(variables, variables)"""
        on_noise, on_binary = self.on_noise.copy(), self.on_binary.copy()
        on_noise[self.places], on_binary[self.places] = 0, np.eye(len(self.places))
        kept = [self.model.position[name] for name in variables]
        on_normals = on_noise[kept] @ self.directions.T
        rest, loadings = on_noise[kept] - on_normals @ self.directions, np.hstack([on_normals, on_binary[kept]])
        return loadings @ self._moments @ loadings.T + rest @ rest.T

    def switch(self, name: str, outcome: str, held: Collection[str]) -> tuple[float, float]:
        """The mean effect on the outcome of switching a binary node on, and of a unit more on its log-odds."""
        if (key := (name, outcome, frozenset(held))) not in self._switched:
            self._switched[key] = self._switch(name, outcome, held)
        return self._switched[key]

    def _switch(self, name: str, outcome: str, held: Collection[str]) -> tuple[float, float]:
        first, on_binary = self.names.index(name), self._paths(held)[1]
        if name == outcome:
            effect = np.ones(1)
        else:
            effect = self._outcome(first, 1, on_binary, outcome) - self._outcome(first, 0, on_binary, outcome)
        return float(effect.mean()), float((effect * self.chances[first] * (1 - self.chances[first])).mean())

    def _outcome(self, first: int, value: int, on_binary: Array, outcome: str) -> Array:
        """Each point's expected outcome with one node set to `value`, up to a part that does not depend on that."""
        weights = on_binary[self.model.position[outcome]]
        if outcome in self.names:
            weights = np.eye(len(self.names))[self.names.index(outcome)]
        changes = np.zeros_like(self.values)
        changes[first] = value - self.values[first]
        moved, total = [first], np.full(changes.shape[1], weights[first] * value)
        for j in range(first + 1, len(self.names)):
            pulls = on_binary[self.places[j]]
            if pulls[moved].any():
                log_odds = self.log_odds[j] + pulls[first:j] @ changes[first:j]
                changes[j] = (log_odds > self.thresholds[j]) - self.values[j]
                moved.append(j)
                if weights[j]:
                    total += weights[j] * expit(log_odds)
        return total


binary_population = lru_cache(maxsize=1)(BinaryPopulation)
