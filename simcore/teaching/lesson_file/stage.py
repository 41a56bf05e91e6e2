"""What a lesson file's sentences can refer to: its variables, its tick boxes, and positions of its controls."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from simcore.core.inputs import LARGEST_N, InputError, Whole, quote
from simcore.graphs.diagram import Diagram
from simcore.graphs.roles import variable_called
from simcore.teaching.lesson import Box
from simcore.teaching.lesson_file.outline import folded, one_of
from simcore.teaching.lesson_file.study import BoxedGraph, ticks_at
from simcore.teaching.verdicts import unheld_mediators
from simcore.teaching.wording import listed

Position = dict[str, Any]  # values of the live controls, or of some of them
COMPARISONS = {"=": operator.eq, ">=": operator.ge, "≥": operator.ge, "<=": operator.le, "≤": operator.le}
COMPARISONS |= {">": operator.gt, "<": operator.lt}
MOVE = r"(?:(?:un)?tick\b|n ?[=<>≤≥])"  # how each part of a position begins
SIZE = Whole("n", 1, LARGEST_N)


def variable(diagram: Diagram, typed: str) -> str:
    """A variable's name, in any letter case that fits only one."""
    names = [each.name for each in diagram.variables]
    for bare in (typed.strip(), typed.strip(" \"“”'‘’`")):
        if bare in names:
            return bare
    alike = [name for name in names if folded(name) == folded(typed)]
    return alike[0] if len(alike) == 1 else variable_called(diagram, bare).name


@dataclass(frozen=True)
class Stage:
    study: BoxedGraph  # at every position
    boxes: Sequence[Box]

    @property
    def positions(self) -> list[Position]:
        names = ["n", *(box.setting for box in self.boxes)]
        every = product(self.study.n, *[(False, True)] * len(self.boxes))
        return [dict(zip(names, values, strict=True)) for values in every]

    def term(self, typed: str) -> str:
        """By default, the exposure."""
        return variable(self.study.whole, typed) if typed else self.study.whole.the("exposure")

    def check_row(self, term: str, position: Position) -> None:
        if term not in self.study.variants[ticks_at(position)].panels:
            raise InputError(f"{quote(term)} is not a row of the regression{self._with(position)}.")

    def check_direct(self, term: str, position: Position, remedy: str) -> None:
        """“Direct” means with the other terms fixed. It must not move with a box, or be the total by another name."""
        variant = self.study.variants[ticks_at(position)]
        free = unheld_mediators(term, variant)
        holds_any = variant.dag.verdict(term, variant.regression.outcome, variant.panels).mediators
        if muddling := [name for name in free if name in self.study.panels or not holds_any]:
            raise InputError(
                f"The mediator {quote(muddling[0])} is not in the regression{self._with(position)}, so the direct "
                f"effect of {quote(term)} would include it. {remedy}"
            )

    def _with(self, position: Position) -> str:
        states = [f"{quote(box.short)} {'' if position[box.setting] else 'un'}ticked" for box in self.boxes]
        return f" with {listed(states)}" if states else ""

    def moves(self, text: str) -> Position:
        """The controls that something like "n = 500; tick 1" sets."""
        moved: Position = {}
        for name, sign, value in self._parts(text):
            if sign != "=":
                raise InputError(f"Only When can compare n. Write n = {value}.")
            if name == "n" and value not in self.study.n:
                stops = ", ".join(map(str, self.study.n))
                raise InputError(f"n = {value} is not one of this lesson's stops, which are {stops}.")
            if moved.setdefault(name, value) != value:
                raise InputError(f"{quote(text)} sets one control in two ways.")
        return moved

    def matching(self, text: str) -> list[Position]:
        """The positions at which something like "n >= 500; tick 1" holds."""
        parts = self._parts(text)
        return [at for at in self.positions if all(COMPARISONS[sign](at[name], value) for name, sign, value in parts)]

    def _parts(self, text: str) -> list[tuple[str, str, Any]]:
        if len(text) > 400:
            raise InputError("A position can have at most 400 characters.")
        parts: list[tuple[str, str, Any]] = []
        for part in filter(None, map(str.strip, re.split(rf";|(?:,|,? and) ?(?={MOVE})", text, flags=re.I))):
            if size := re.fullmatch(r"n ?([<>]=|[=<>≤≥])(.+?)\.?", part, re.I):
                parts.append(("n", size[1], SIZE(size[2].strip())))
            elif tick := re.fullmatch(r"(un)?tick (.+)", part, re.I):
                parts += [(name, "=", not tick[1]) for name in self._boxes(tick[2])]
            else:
                raise InputError(f"{quote(part)} is not like “n = 500”, “tick 1” or “untick 1”. Put ; between them.")
        return parts

    def _boxes(self, typed: str) -> list[str]:
        """By label, or by one or more numbers."""
        if re.fullmatch(r"(box )?\d((, ?|,? and )\d)*\.?", typed, re.I):
            numbers = {str(number): box.setting for number, box in enumerate(self.boxes, 1)}
            return [numbers[one_of(digit, numbers, "tick box")] for digit in re.findall(r"\d", typed)]
        label = one_of(typed, dict.fromkeys(each for box in self.boxes for each in (box.label, box.short)), "tick box")
        if len(found := [box.setting for box in self.boxes if label in (box.label, box.short)]) > 1:
            raise InputError(f"{quote(typed)} fits more than one tick box. Give its number.")
        return found
