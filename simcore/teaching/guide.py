"""A guided path. Each step asks for a prediction, changes the controls, and says what the result means."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Step:
    """`measure` and `meaning` get the cells that are on screen once the change is made, indexed by panel."""

    question: str
    options: Mapping[str, float]  # the right one is the nearest to the measured value. None is, if that is NaN
    before: Mapping[str, Any]  # the page's settings while the class predicts; the rest are at their defaults
    change: Mapping[str, Any]
    measure: Callable[[pd.DataFrame], float]
    meaning: Callable[[pd.DataFrame], str]
    tab: str = ""  # a warm-up shows this tab in place of the screen, and goes by its name in a link
    everywhere: bool = False  # `measure` and `meaning` get the whole summary, with every position's cells

    def settings(self, revealed: bool) -> dict[str, Any]:
        return {**self.before, **(self.change if revealed else {})}

    def answer(self, cells: pd.DataFrame) -> tuple[str, str]:
        """The right option, and what it means."""
        value = self.measure(cells)
        right = "" if math.isnan(value) else min(self.options, key=lambda option: abs(self.options[option] - value))
        return right, self.meaning(cells)


def by_link(guide: Sequence[Step]) -> dict[str, Step]:
    """The steps by what a link calls them. Warm-ups are not counted, so adding one changes no link."""
    numbers = iter(range(1, len(guide) + 1))
    return {step.tab or str(next(numbers)): step for step in guide}


def coverage_of(panel: str) -> Callable[[pd.DataFrame], float]:
    return lambda cells: cells.coverage[panel]
