"""An exercise makes a question for each student. The question carries its computed key."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from markupsafe import Markup
from numpy.random import Generator

T = TypeVar("T")
MOST_TICKS = 6  # options of a Ticks, since every subset of them is judged in advance


def one_of(rng: Generator, items: Sequence[T]) -> T:
    """Unlike `rng.choice`, it returns the item as it is."""
    return items[int(rng.integers(len(items)))]


@dataclass(frozen=True)
class Number:
    """Type a number. Any of `right` will do."""

    right: Sequence[float]
    tolerance: float
    slips: Sequence[tuple[float, str]] = ()  # wrong values that a student may well reach, each with its reason


@dataclass(frozen=True)
class Pick:
    """Choose one option, by its letter or its words."""

    options: Sequence[str]
    right: str


@dataclass(frozen=True)
class Ticks:
    """Tick any of the options, or none. Any subset in `right` will do."""

    options: Sequence[str]
    right: Sequence[frozenset[str]]  # the first is the one that a key prints
    slips: Callable[[], Mapping[frozenset[str], str]] = dict  # why other subsets are wrong


@dataclass(frozen=True)
class Question:
    """Its words are plain text. What only a page needs is a function, so that marking does not pay for it."""

    prompt: str
    key: Number | Pick | Ticks
    explanation: str  # the reasoning that leads to the answer
    shown: Callable[[], Markup] = Markup  # the student's own graph or table, which gives nothing away


@dataclass(frozen=True)
class Exercise:
    title: str  # the same for every student
    make: Callable[[Generator], Question]  # takes every random number from the generator
