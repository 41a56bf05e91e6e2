"""What a cell's coverage shows, and what it is too noisy to show. Every lesson's sentences judge it here."""

import math
from typing import Any

from scipy.special import bdtr

from simcore.teaching.wording import FEW, counted, level_percent, percent

RARE = 0.001  # a shortfall that chance gives less often than this needs another explanation


def too_few(cell: Any) -> bool:
    return bool(cell.replicates < FEW)


def many_failed(cell: Any) -> bool:
    """Whether the datasets that could be fitted may be unlike the rest."""
    return bool(cell.failed > 0.1 * (cell.replicates + cell.failed))


def falls_short(cell: Any, level: float) -> bool:
    """Below the level by more than Monte Carlo error."""
    return not too_few(cell) and bool(cell.coverage_high < level)


def short_as_predicted(cell: Any, level: float) -> bool:
    """Short of the level, where theory expects a gap of over two Monte Carlo errors. A smaller one is mostly chance."""
    if not falls_short(cell, level):
        return False
    return bool(level - cell.expected_coverage > 2 * math.sqrt(level * (1 - level) / cell.replicates))


def short_of_theory(cell: Any, level: float) -> bool:
    """Short of the level, and further below large-sample theory than chance allows."""
    if not falls_short(cell, level):
        return False
    return bool(bdtr(round(cell.coverage * cell.replicates), cell.replicates, cell.expected_coverage) < RARE)


def spoiled_by_bias(cell: Any, level: float) -> bool:
    """For a regression's term: it is biased, and the simulation shows it."""
    return bool(cell.limit_abs_error > 0) and short_as_predicted(cell, level)


def setting(cell: Any) -> str:
    """How a sentence that quotes coverage begins."""
    if many_failed(cell):
        return f"At n = {cell.n:,}, in the {counted(cell.replicates, 'dataset')} that could be fitted,"
    return f"At n = {cell.n:,}"


def not_enough(cell: Any) -> str:
    """What stands in for a sentence that would quote coverage from too few datasets."""
    return f"At n = {cell.n:,} there are too few fitted datasets ({cell.replicates}) to judge the coverage."


def quoted(cell: Any) -> str:
    """The coverage as a figure's heading gives it."""
    if too_few(cell) or many_failed(cell):
        return f"{round(cell.coverage * cell.replicates) if cell.replicates else 0:,} of {cell.replicates:,}"
    return percent(cell.coverage)


def footnote(level: float, cell: Any, truth: str, reason: str) -> str:
    """Defines coverage and gives its denominator. `reason` is why a dataset may fail."""
    text = f"Coverage is the share of {level_percent(level)} intervals that contain {truth}, "
    text += f"here in {counted(cell.replicates, 'dataset')}."
    if cell.failed:
        text += f" Left out: {cell.failed:,} that could not be fitted ({reason})."
    return text
