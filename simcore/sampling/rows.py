"""Real rows from a structural model. Works for any graph, at a cost that grows with n."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from simcore.core.matrices import Array
from simcore.graphs.model import StructuralModel
from simcore.sampling.streams import Block, Purpose, stream

CHUNK = 16_384  # rows held at once


def draw_rows(model: StructuralModel, world: Array, n: int, seed: int, replicate: int) -> Iterator[Array]:
    """One replicate's rows in chunks (nodes, rows). A larger n keeps the rows of a smaller one and adds to them."""
    noise_rng = stream(seed, Purpose.ROW_NOISE, replicate)
    threshold_rng = stream(seed, Purpose.ROW_THRESHOLD, replicate)
    for start in range(0, n, CHUNK):
        rows = min(CHUNK, n - start)
        values = noise_rng.standard_normal((rows, len(model.nodes))).T.copy()
        thresholds = threshold_rng.logistic(size=(rows, len(model.binary_nodes))).T
        for node in model.order:
            value = values[model.position[node.name]]  # a view, so the node's noise becomes its value in place
            value *= node.noise_sd
            value += node.intercept
            for parent, arrow in model.parents[node.name]:
                value += world[arrow] * values[model.position[parent]]
            if node.binary:  # it is 1 where its log-odds exceed a standard logistic threshold
                value[:] = value > thresholds[model.binary_nodes.index(node)]
        yield values


class Moments(NamedTuple):
    n: int
    means: Array  # (variables,)
    cross_products: Array  # centred, (variables, variables)


def moments_of(chunks: Iterable[Array]) -> Moments:
    """Of rows that arrive in chunks (variables, rows)."""
    origin, n, sums, products = np.zeros(1), 0, np.zeros(1), np.zeros(1)
    for chunk in chunks:
        # Measuring from the first row avoids cancellation, and leaves a constant variable exactly zero.
        origin = origin if n else chunk[:, :1].copy()
        shifted = chunk - origin
        n, sums, products = n + chunk.shape[1], sums + shifted.sum(axis=1), products + shifted @ shifted.T
    return Moments(n, origin[:, 0] + sums / n, products - np.outer(sums, sums) / n)


class RowSampler:
    """Cross-products of `variables` for a block of replicates, by drawing their rows."""

    def __init__(self, model: StructuralModel, variables: Sequence[str], worlds: Array, block: Block) -> None:
        self.model, self.block = model, block
        self.worlds = np.broadcast_to(worlds, (len(worlds), block.size))
        self.kept = [model.position[name] for name in variables]

    def cross_products(self, n: int, progress: Callable[[float], object]) -> Array:
        """(variables, variables, replicates)"""
        matrices: list[Array] = []
        for replicate, world in enumerate(self.worlds.T, self.block.start):
            progress(len(matrices) / self.block.size)
            chunks = draw_rows(self.model, world, n, self.block.seed, replicate)
            matrices.append(moments_of(chunk[self.kept] for chunk in chunks).cross_products)
        return np.stack(matrices, axis=-1)
