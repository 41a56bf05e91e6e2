"""Random streams. Each purpose has its own, so a number depends on the seed and on nothing else that was asked for."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

BLOCK = 2048  # replicates drawn together: bounds memory, and is part of what a seed means


class Purpose(IntEnum):
    WORLD = 0
    NOISE = 1
    ACCEPT = 2
    REDRAW = 3
    COUNTS = 4
    INDEX = 5
    THRESHOLD = 6
    ROW_NOISE = 7
    ROW_THRESHOLD = 8
    SPREAD = 9
    SAMPLER = 10
    PRIOR = 11
    RESAMPLE = 12
    POSTERIOR = 13
    FOLDS = 14
    LEARNER = 15


def stream(seed: int, purpose: Purpose, *key: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, *key)))


@dataclass(frozen=True)
class Block:
    """Consecutive replicates. Draw with the replicate as the first axis, so that asking for more keeps the first."""

    seed: int
    start: int
    size: int

    def stream(self, purpose: Purpose, *key: int) -> np.random.Generator:
        return stream(self.seed, purpose, self.start, *key)

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.size)


def block_ending_at(seed: int, replicate: int) -> Block:
    """The block whose last member is this replicate, counted from 0."""
    return Block(seed, replicate - replicate % BLOCK, replicate % BLOCK + 1)


def blocks(seed: int, replicates: int) -> Iterator[Block]:
    for start in range(0, replicates, BLOCK):
        yield Block(seed, start, min(BLOCK, replicates - start))
