"""What a cell's coverage shows, and what it is too noisy to show. Every lesson's sentences judge it here."""

import math
from typing import NamedTuple

from scipy.special import bdtr

from simcore.studies.performance import Cell
from simcore.studies.study import Study
from simcore.teaching.wording import FEW, counted, level_percent, listed, percent

RARE = 0.001  # a shortfall that chance gives less often than this needs another explanation


class Score(NamedTuple):
    """What heads a panel, beside its coverage."""

    name: str
    failing: bool
    role: str = ""
    against: str = ""  # the truth, where there is a choice of them


class Conclusion(NamedTuple):
    headline: str
    detail: str
    footnote: str = ""


def too_few(cell: Cell) -> bool:
    return bool(cell.replicates < FEW)


def many_failed(cell: Cell) -> bool:
    """Whether the datasets that could be fitted may be unlike the rest."""
    return bool(cell.failed > 0.1 * (cell.replicates + cell.failed))


def falls_short(cell: Cell, level: float) -> bool:
    """Below the level by more than Monte Carlo error."""
    return not too_few(cell) and bool(cell.coverage_high < level)


def short_as_predicted(cell: Cell, level: float) -> bool:
    """Short of the level, where theory expects a gap of over two Monte Carlo errors. A smaller one is mostly chance."""
    if not falls_short(cell, level):
        return False
    return bool(level - cell.expected_coverage > 2 * math.sqrt(level * (1 - level) / cell.replicates))


def short_of_theory(cell: Cell, level: float) -> bool:
    """Short of the level, and further below large-sample theory than chance allows."""
    if not falls_short(cell, level):
        return False
    return bool(bdtr(cell.hits, cell.replicates, cell.expected_coverage) < RARE)


def fails(cell: Cell, level: float) -> bool:
    """Short of the level, for any reason but chance."""
    if math.isnan(cell.expected_coverage):
        return not too_few(cell) and bool(bdtr(cell.hits, cell.replicates, level) < RARE)
    return short_as_predicted(cell, level) or short_of_theory(cell, level)


def spoiled_by_bias(cell: Cell, level: float) -> bool:
    """For a regression's term: it is biased, and the simulation shows it."""
    return bool(cell.limit_abs_error > 0) and short_as_predicted(cell, level)


def opening(cell: Cell) -> str:
    """How a sentence that quotes coverage begins."""
    if many_failed(cell):
        return f"At {cell.reading}, in the {counted(cell.replicates, 'dataset')} that could be fitted,"
    return f"At {cell.reading}"


def not_enough(cell: Cell) -> str:
    """What stands in for a sentence that would quote coverage from too few datasets."""
    return f"At {cell.reading} there are too few fitted datasets ({cell.replicates}) to judge the coverage."


def quoted(cell: Cell) -> str:
    """The coverage as a figure's heading gives it."""
    if too_few(cell) or many_failed(cell):
        return f"{cell.hits:,} of {cell.replicates:,}"
    return percent(cell.coverage)


def footnote(level: float, cell: Cell, truth: str = "the truth", reason: str = "no estimate") -> str:
    """Defines coverage and gives its denominator. `reason` is why a dataset may fail."""
    text = f"Coverage is the share of {level_percent(level)} intervals that contain {truth}, "
    text += f"here in {counted(cell.replicates, 'dataset')}."
    if cell.failed:
        text += f" Left out: {cell.failed:,} that could not be fitted ({reason})."
    return text


def plain_score(cell: Cell, study: Study) -> Score:
    return Score(cell.name, fails(cell, study.level))


def plain_conclusion(cells: list[Cell], study: Study) -> Conclusion:
    """For a lesson with no words of its own. It claims only what the coverages show."""
    fewest, level = min(cells, key=lambda cell: cell.replicates), level_percent(study.level)
    note = footnote(study.level, fewest)
    if too_few(fewest):
        return Conclusion("Too few datasets.", not_enough(fewest), note)
    short = [cell.name for cell in cells if fails(cell, study.level)]
    headline = f"Coverage is short of {level} for {listed(short)}." if short else f"None is clearly short of {level}."
    shares = listed(f"{percent(cell.coverage)} for {cell.name}" for cell in cells)
    return Conclusion(headline, f"{opening(fewest)} it is {shares}.", note)
