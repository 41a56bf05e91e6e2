"""The exercises, on random graphs of five to seven variables."""

from numpy.random import Generator

from simcore.teaching.homework.arrow_questions import ADJUSTMENT_SET, COVERAGE, VERDICT
from simcore.teaching.homework.dealing import dealt
from simcore.teaching.homework.number_questions import ESTIMATE, LIMIT, TOTAL_EFFECT
from simcore.teaching.homework.versions import LETTERS, random_world
from simcore.teaching.homework.world import World


def small(rng: Generator) -> World:
    return random_world(rng, int(rng.integers(3, 5)), after=2)


def full(rng: Generator) -> World:
    """With all four letters, there are sixteen sets to choose among."""
    return random_world(rng, 4, after=2)


EXERCISES = tuple(
    dealt(ask, full if ask is ADJUSTMENT_SET else small, letters=LETTERS)
    for ask in (TOTAL_EFFECT, VERDICT, ADJUSTMENT_SET, ESTIMATE, LIMIT, COVERAGE)
)
