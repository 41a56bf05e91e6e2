"""Worlds: a model's arrows with numbers on them, as an array (arrows, worlds). A model without spread has one."""

import numpy as np
from scipy.special import ndtri

from simcore.core.matrices import Array
from simcore.graphs.model import StructuralModel
from simcore.sampling.streams import Block, Purpose, block_ending_at

# A Korobov lattice. The multiplier minimises the P2 criterion in ten dimensions, each with weight 0.1.
LATTICE_POINTS, LATTICE_MULTIPLIER = 2039, 469


def draw_worlds(model: StructuralModel, block: Block) -> Array:
    """Each replicate's world. Fixed arrows use no random numbers, so adding one keeps the others' coefficients."""
    return _worlds(model, block.stream(Purpose.WORLD).standard_normal((block.size, len(model.random_arrows))).T)


def world_of(model: StructuralModel, seed: int, replicate: int) -> Array:
    """One replicate's coefficients, (arrows,)."""
    return draw_worlds(model, block_ending_at(seed, replicate))[:, -1]


def even_worlds(model: StructuralModel) -> Array:
    """Worlds spread evenly over their distribution, for averaging over it without a seed."""
    points = np.arange(LATTICE_POINTS)
    steps = np.array([pow(LATTICE_MULTIPLIER, j, LATTICE_POINTS) for j in range(len(model.random_arrows))], dtype=int)
    return _worlds(model, ndtri((points + 0.5) / LATTICE_POINTS)[np.outer(steps, points) % LATTICE_POINTS])


def _worlds(model: StructuralModel, normals: Array) -> Array:
    worlds = np.empty((len(model.arrows), normals.shape[1] if model.random_arrows else 1))
    for i, arrow in enumerate(model.arrows):
        worlds[i] = arrow.coefficient
    for i, normal in zip(model.random_arrows, normals, strict=True):
        worlds[i] += model.arrows[i].spread * normal
    return worlds
