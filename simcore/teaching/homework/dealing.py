"""Deal worlds to students so that no answer is right much more often than another."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.random import Generator

from simcore.core.matrices import Array
from simcore.teaching.homework.question import Exercise, Question
from simcore.teaching.homework.versions import some
from simcore.teaching.homework.world import Names, World

DECK, MOST_DRAWS, MOST_REDRAWS, LEVELLINGS = 120, 1000, 8, 4
Source = Callable[[Generator], World]
# A question, and the kinds of answer that are right whatever its coefficients. One with none is too easy, and is dealt
# only if the graph allows no other.
Posed = tuple[Question, Sequence[Hashable]]


@dataclass(frozen=True)
class Ask:
    title: str
    pose: Callable[[World], Posed | None]  # None where the question would be unfair or ambiguous
    prepare: Callable[[Generator, World], World] = lambda rng, world: world  # chooses the regressions


def apart(first: float, second: float, gap: float) -> bool:
    """Round coefficients often differ by exactly the gap. Every machine must then deal the same question."""
    return round(abs(first - second), 9) >= gap


def suitable(ask: Ask, source: Source) -> Iterator[tuple[World, Sequence[Hashable]]]:
    """Worlds of which the question can be asked, with their kinds of answer. They are the same on every run."""
    rng, found = np.random.default_rng(0), 0
    for _ in range(MOST_DRAWS):
        world = ask.prepare(rng, source(rng)).redrawn(rng)
        if posed := ask.pose(world):
            yield world, posed[1]
            found += bool(posed[1])
            if found == DECK:
                return


def level_chances(kinds: Sequence[Sequence[Hashable]]) -> Array:
    """Each world's chance, divided by that of its commonest kind of answer.

    With one kind to a world, that is drawing the kind first. With several it takes a few rounds.
    """
    column = {kind: i for i, kind in enumerate(dict.fromkeys(kind for own in kinds for kind in own))}
    has = np.zeros((len(kinds), len(column)))
    for row, own in zip(has, kinds, strict=True):
        row[[column[kind] for kind in own]] = 1
    chances = np.ones(len(kinds))
    for _ in range(LEVELLINGS):
        chances /= (has * (chances @ has)).max(axis=1)
    return chances / chances.sum()


def dealt(ask: Ask, source: Source, title: str = "", letters: Names = (), lead: str = "", note: str = "") -> Exercise:
    """Each student gets a graph from the deck, with its `letters` shuffled, and coefficients and data of their own.

    `lead` goes before the prompt, and `note` after the explanation.
    """

    @cache
    def deck() -> tuple[Sequence[World], Array]:
        found = list(suitable(ask, source))
        harder = [(world, kinds) for world, kinds in found if kinds]
        worlds, kinds = zip(*(harder or [(world, ["easy"]) for world, _ in found]), strict=True)
        return worlds, level_chances(kinds)

    def versions(rng: Generator) -> Iterator[World]:
        worlds, chances = deck()
        world = worlds[rng.choice(len(worlds), p=chances)]
        renamed = world.renamed(dict(zip(letters, some(rng, letters, len(letters)), strict=True)))
        yield from (renamed.redrawn(rng) for _ in range(MOST_REDRAWS))
        yield world  # which is known to suit

    def make(rng: Generator) -> Question:
        question, _ = next(filter(None, map(ask.pose, versions(rng))))
        prompt, explanation = f"{lead} {question.prompt}", f"{question.explanation} {note}"
        return replace(question, prompt=prompt.strip(), explanation=explanation.strip())

    return Exercise(title or ask.title, make)
