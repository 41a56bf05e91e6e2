"""Sentences that quote computed values. A quote is looked up in MEASURES, and is never evaluated."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, NamedTuple

from simcore.core.inputs import InputError
from simcore.studies.performance import Cell
from simcore.teaching import coverage, glossary
from simcore.teaching.lesson_file.outline import Line, at, mistake, one_of
from simcore.teaching.lesson_file.stage import MOVE, Position, Stage
from simcore.teaching.lesson_file.study import ticks_at
from simcore.teaching.wording import level_percent, listed, number, percent

LONGEST_QUOTE = 400
_AS_TYPED = r"\\.|```.*?```|`[^`\n]*`"  # an escaped character, or code
_PIECE = re.compile(_AS_TYPED + r"|\{(?P<quote>[^{}]*)\}|\[\[(?P<term>[^\[\]]*)\]\]|(?P<open>\{)|(?P<image>!\[)", re.S)


class Measure(NamedTuple):
    words: Callable[[Cell], str]
    kind: Literal["words", "share", "signed", "size"] = "words"
    value: Callable[[Cell], float] = lambda cell: math.nan
    mcse: Callable[[Cell], float] = lambda cell: 0.0


def _exact(value: Callable[[Cell], float], kind: Literal["signed", "size"] = "signed") -> Measure:
    def rounded(cell: Cell) -> float:
        return round(value(cell), 10)

    def words(cell: Cell) -> str:
        return ("≈ " if cell.approximate and rounded(cell) else "") + number(rounded(cell))

    return Measure(words, kind, rounded)


def _simulated(
    kind: Literal["signed", "size"], value: Callable[[Cell], float], mcse: Callable[[Cell], float]
) -> Measure:
    return Measure(lambda cell: number(value(cell)), kind, value, mcse)


def _adjustment_set(cell: Cell) -> str:
    if not cell.minimal_sets:
        return "none that works"
    return listed(cell.minimal_sets[0]) if cell.minimal_sets[0] else "nothing"


MEASURES = {
    "coverage": Measure(coverage.quoted, "share", lambda c: c.coverage, lambda c: c.coverage_mcse),
    "expected coverage": Measure(lambda c: percent(c.expected_coverage), "share", lambda c: c.expected_coverage),
    "limit": _exact(lambda c: c.limit),
    "truth": _exact(lambda c: c.limit - c.limit_bias),
    "total effect": _exact(lambda c: c.total_effect),
    "direct effect": _exact(lambda c: c.direct_effect),
    "indirect effect": _exact(lambda c: c.total_effect - c.direct_effect),
    "bias": _exact(lambda c: c.limit_bias),
    "absolute bias": _exact(lambda c: abs(c.limit_bias), "size"),
    "mean estimate": _simulated("signed", lambda c: c.limit - c.limit_bias + c.bias, lambda c: c.bias_mcse),
    "width": _simulated("size", lambda c: 2 * c.mean_half_width, lambda c: 2 * c.mean_half_width_mcse),
    "SD": _simulated("size", lambda c: c.empirical_sd, lambda c: c.empirical_sd_mcse),
    "RMSE": _simulated("size", lambda c: c.rmse, lambda c: c.rmse_mcse),
    "verdict": Measure(lambda c: c.meaning),
    "open path": Measure(lambda c: c.open_path or "none"),
    "adjustment set": Measure(_adjustment_set),
    "name": Measure(lambda c: c.term),
    "n": Measure(lambda c: f"{c.n:,}"),
    "datasets": Measure(lambda c: f"{c.replicates:,}"),
    "level": Measure(lambda c: level_percent(c.level)),
}


class Results:
    """A screen's cells, by position and term."""

    def __init__(self, cells: Iterable[Cell]) -> None:
        self._cells = {(cell.n, ticks_at(vars(cell)), cell.term): cell for cell in cells}

    def cell(self, term: str, position: Position) -> Cell:
        return self._cells[position["n"], ticks_at(position), term]


@dataclass(frozen=True)
class Quote:
    measure: str
    term: str
    moved: Position  # from the position that its sentence is about

    def words(self, results: Results, position: Position) -> str:
        return MEASURES[self.measure].words(results.cell(self.term, position | self.moved))


def read_quote(typed: str, stage: Stage, places: Sequence[Position], before: Position | None = None) -> Quote:
    """`places` are the positions at which it will be asked for."""
    if len(text := " ".join(typed.split())) > LONGEST_QUOTE:
        raise InputError(f"A quote can have at most {LONGEST_QUOTE} characters.")
    moved: Position = {}
    is_a_name = text.partition(" of ")[2] in stage.study.panels  # such as "Weight before"
    if not is_a_name and (match := re.fullmatch(rf"(.*?) (?:before|at ({MOVE}.*))", text, re.I)):
        if not (match[2] or before):
            raise InputError("Only a step's answer has a “before”. Name a position, as in “at n = 100; untick 1”.")
        text, moved = match[1], stage.moves(match[2]) if match[2] else before or {}
    measure, *name = re.split(" (?:of|for) ", text, maxsplit=1, flags=re.I)
    measure = one_of(measure, MEASURES, "quantity", " For a plain brace, write \\{.")
    found = Quote(measure, stage.term("".join(name)), moved)
    for place in {ticks_at(place): place for place in places}.values():
        stage.check_row(found.term, place | moved)
        if found.measure.endswith("direct effect"):
            stage.check_direct(found.term, place | moved, "Quote it where that is adjusted for, as with “at tick 1”.")
    return found


@dataclass(frozen=True)
class Prose:
    pieces: tuple[str | Quote, ...]

    def markdown(self, results: Results, position: Position) -> str:
        return "".join(
            piece if isinstance(piece, str) else _as_text(piece.words(results, position)) for piece in self.pieces
        )


def _as_text(value: str) -> str:
    """As character references, so that no name is read as Markdown."""
    return re.sub(r"[!-/:-@\[-`{-~]", lambda match: f"&#{ord(match[0])};", value)


def read_prose(
    lines: Sequence[Line], longest: int, stage: Stage, places: Sequence[Position], before: Position | None = None
) -> Prose:
    """`longest` leaves out the quotes, which are longer than their values."""
    text = "\n".join(line.text for line in lines).rstrip()
    too_long = f"This text is too long: it can have {longest:,} characters."
    if len(text) > 2 * longest:
        raise mistake(lines[0], too_long)
    ends = list(accumulate(len(line.text) + 1 for line in lines))
    pieces: list[str | Quote] = []
    done, length = 0, len(text)
    for match in _PIECE.finditer(text):
        if match.lastgroup:
            pieces.append(text[done : match.start()])
            done = match.end()
            with at(lines[bisect_right(ends, match.start())]):
                if match.lastgroup == "open":
                    raise InputError("This { is never closed. For a plain brace, write \\{.")
                if match.lastgroup == "image":  # it stays text, and does not become a link
                    pieces.append(_as_text(match[0]))
                elif match.lastgroup == "quote":
                    pieces.append(read_quote(match["quote"], stage, places, before))
                    length -= len(match[0]) - 5
                else:
                    term, _, shown = " ".join(match["term"].split()).partition("|")
                    hint = " To link other words, write [[term|words]]."
                    address = glossary.address(one_of(term, glossary.TERMS, "glossary term", hint))
                    pieces.append(f"[{_as_text(shown or term)}]({address})")
    if length > longest:
        raise mistake(lines[0], too_long)
    return Prose((*pieces, text[done:]))


def unquoted(text: str) -> str:
    """For a heading or a label, which is shown before anything is computed."""
    if re.search(rf"\{{({'|'.join(MEASURES)})\b[^{{}}]*\}}", text, re.I):
        raise InputError("A computed value can be quoted only in the story, a conclusion or a step's answer.")
    return text
