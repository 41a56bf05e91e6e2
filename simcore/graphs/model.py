"""A structural model: a directed acyclic graph with an equation at each node."""

import graphlib
import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from simcore.core.inputs import InputError, quote


class CycleError(InputError):
    def __init__(self, cycle: list[str]) -> None:
        super().__init__(cycle)
        self.cycle = cycle

    def __str__(self) -> str:
        return f"The graph has a cycle: {' → '.join(self.cycle)}."


@dataclass(frozen=True)
class Node:
    """A variable: intercept + Σ coefficient·parent + N(0, noise_sd). For a binary node that sum is its log-odds."""

    name: str
    intercept: float = 0.0
    noise_sd: float = 1.0
    binary: bool = False
    hidden: bool = False


@dataclass(frozen=True)
class Arrow:
    """A direct cause. With a `spread`, each dataset draws its own coefficient from N(coefficient, spread)."""

    source: str
    target: str
    coefficient: float
    spread: float = 0.0


@dataclass(frozen=True)
class StructuralModel:
    nodes: tuple[Node, ...]
    arrows: tuple[Arrow, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "nodes", tuple(self.nodes))
        object.__setattr__(self, "arrows", tuple(self.arrows))
        labels = [f"the node {quote(node.name)}" for node in self.nodes]
        labels += [f"the arrow {quote(arrow.source)} → {quote(arrow.target)}" for arrow in self.arrows]
        numbers = [(node.intercept, node.noise_sd) for node in self.nodes]
        numbers += [(arrow.coefficient, arrow.spread) for arrow in self.arrows]
        for label, (mean, sd) in zip(labels, numbers, strict=True):
            if not (math.isfinite(mean) and math.isfinite(sd) and sd >= 0):
                raise InputError(f"The numbers of {label} must be finite and its SD not negative: got {mean}, {sd}.")
        for names in (self.names, [(arrow.source, arrow.target) for arrow in self.arrows]):
            for name, count in Counter(names).items():
                if count > 1:
                    raise InputError(f"The model has {quote(name)} more than once.")
        for arrow in self.arrows:
            _ = self.node(arrow.source), self.node(arrow.target)  # refuses a name that is no node's
        _ = self.order  # refuses a cycle

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(node.name for node in self.nodes)

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.names)}

    def node(self, name: str) -> Node:
        if name not in self.position:
            raise InputError(f"The model has no node called {quote(name)}.")
        return self.nodes[self.position[name]]

    @cached_property
    def parents(self) -> dict[str, list[tuple[str, int]]]:
        """For each node, its parents, each with the position of its arrow."""
        parents: dict[str, list[tuple[str, int]]] = {name: [] for name in self.names}
        for i, arrow in enumerate(self.arrows):
            parents[arrow.target].append((arrow.source, i))
        return parents

    @cached_property
    def order(self) -> tuple[Node, ...]:
        """The nodes, causes before their effects."""
        causes = {name: [parent for parent, _ in pairs] for name, pairs in self.parents.items()}
        try:
            return tuple(map(self.node, graphlib.TopologicalSorter(causes).static_order()))
        except graphlib.CycleError as error:
            raise CycleError(error.args[1]) from None

    @cached_property
    def hidden(self) -> tuple[str, ...]:
        return tuple(node.name for node in self.nodes if node.hidden)

    @cached_property
    def binary_nodes(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if node.binary)

    @cached_property
    def random_arrows(self) -> list[int]:
        """Positions of the arrows whose coefficients each dataset draws afresh."""
        return [i for i, arrow in enumerate(self.arrows) if arrow.spread]
