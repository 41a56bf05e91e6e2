"""The weighting study as a table, a picture of balance, and their sentences."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simcore.lessons.table2.instead.charts import WHEN
from simcore.lessons.table2.screen import open_path
from simcore.lessons.table2.study import CONTROLS, TREATMENT, Table2
from simcore.lessons.table2.weighting import LARGEST_N, Table2Weighting
from simcore.render.vega import pack
from simcore.studies.performance import Cell
from simcore.studies.study import Progress, no_progress
from simcore.teaching import coverage, markup
from simcore.teaching.wording import counted, level_percent, listed, number, percent, plus_minus

MOST_REPLICATES = 500  # on a page. The published design has as many, and they tell 90% from 96%
NAMES = {
    "least_squares": "Least squares",
    "ipw": "Weights, as estimated",
    "ipw_fixed": "Weights, as if known",
    "ipw_bayesian": "Weights, Bayesian",
}


@dataclass(frozen=True)
class Compared:
    summary: pd.DataFrame
    table: str
    about_intervals: str
    about_balance: str
    balance: bytes
    controls: tuple[str, ...]  # as the picture names them


def study_at(study: Table2, n: int, confounded: bool) -> Table2Weighting:
    settings = {name: getattr(study, name) for name in study.settings()}
    settings.update(n=min(n, LARGEST_N), confounded=confounded, replicates=min(study.replicates, MOST_REPLICATES))
    return Table2Weighting(**settings)


def compared(study: Table2Weighting, progress: Progress = no_progress) -> Compared | None:
    """For a study of one size and one condition. None if no dataset could be fitted."""
    summary = study.summary(progress)
    cells = {cell.estimator: cell for cell in Cell.all_of(summary.assign(expected_coverage=np.nan))}
    first = cells["least_squares"]
    if not first.replicates:
        return None
    columns = {
        "Method": summary.estimator.map(NAMES),
        "Coverage": markup.measure(summary, "coverage"),
        "Mean width": list(map(plus_minus, 2 * summary.mean_half_width, 2 * summary.mean_half_width_mcse)),
        "Bias": markup.measure(summary, "bias"),
    }
    caption = f"X's effect in the same {counted(first.replicates, 'dataset')}, n = {first.n:,}"
    note = f"Left out: {first.failed:,} where X never varied, or the controls predicted it perfectly."
    table = markup.table(columns, caption, note=note if first.failed else "")

    controls = tuple(name if name in study.controls else f"{name} (dropped)" for name in CONTROLS)
    gap, mcse = (
        np.array([getattr(first, f"imbalance_{when}_{name}{end}") for when in WHEN for name in CONTROLS])
        for end in ("", "_mcse")
    )
    low, high = gap - 2 * np.nan_to_num(mcse), gap + 2 * np.nan_to_num(mcse)
    series = np.repeat(list(WHEN.values()), len(CONTROLS))
    balance = pack({"series": series, "control": controls * len(WHEN), "gap": gap, "low": low, "high": high})
    sentences = about_intervals(cells, study), about_balance(first, study)
    return Compared(summary, table, *sentences, balance, controls)


def about_intervals(cells: dict[str, Cell], study: Table2Weighting) -> str:
    ordinary, fixed, bayesian = cells["least_squares"], cells["ipw_fixed"], cells["ipw_bayesian"]
    parts = ["**Weighting gives X's effect, and no other row to misread.**"]
    if path := open_path(study, ordinary.confounded, TREATMENT):
        parts = [f"**Weighting needs the same controls as regression.** With these, {path} is open for both."]
    if coverage.too_few(ordinary):
        return f"{parts[0]} There are too few fitted datasets ({ordinary.replicates}) to judge the coverage."
    level, ratio = level_percent(study.level), bayesian.mean_half_width / ordinary.mean_half_width
    parts.append(
        f"The Bayesian {level} intervals cover {percent(bayesian.coverage)}, and are {ratio:.1f} times as wide as "
        "those of least squares."
    )
    if not path and min(bayesian.coverage_low, fixed.coverage_low) > study.level:
        parts.append("That is cautious, not more correct: estimating the weights in fact lowers the variance.")
    short = [cell for cell in cells.values() if cell is not ordinary and coverage.fails(cell, study.level)]
    if short and not path:
        worst = min(short, key=lambda cell: cell.coverage)
        parts.append(
            f"“{NAMES[worst.estimator]}” covers as little as {percent(worst.coverage)}: its [[sandwich]] needs more "
            "rows in the smaller arm."
        )
    return " ".join(parts)


def about_balance(cell: Cell, study: Table2Weighting) -> str:
    if not study.controls:
        return "With no controls, the rows of an arm all weigh the same, and [[balance]] does not change."
    before, after = (
        np.mean([getattr(cell, f"imbalance_{when}_{name}") for name in study.controls]) for when in ("before", "after")
    )
    return (
        f"The weights take the average gap in {listed(study.terms[1:])} from {number(before, 2)} to "
        f"{number(after, 2)} SDs. Such [[balance]] says nothing of hidden causes."
    )
