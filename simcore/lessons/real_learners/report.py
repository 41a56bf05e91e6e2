"""A job's results as the page and the handout show them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from markupsafe import Markup

from simcore.lessons.real_learners import words
from simcore.lessons.real_learners.chart import strips_spec
from simcore.lessons.real_learners.requests import Request
from simcore.lessons.real_learners.results import Results, every_fit
from simcore.lessons.real_learners.study import PROCESS
from simcore.render.figure import Figure
from simcore.render.vega import pack
from simcore.runtime.jobs.store import Job
from simcore.studies.performance import Cell
from simcore.teaching import coverage, markup
from simcore.teaching.handout import Takeaway, extent
from simcore.teaching.wording import counted

MOST_POINTS = 150  # in a strip
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread the points evenly, and none moves when another arrives
TITLES = {
    "coverage": "Coverage",
    "bias": "Bias",
    "median_error": "Median error",
    "empirical_sd": "Empirical SD",
    "rmse": "RMSE",
    "mean_half_width": "Interval half-width",
    "median_half_width": "Its median",
}


@dataclass(frozen=True)
class Report:
    summary: pd.DataFrame
    headline: str
    detail: str
    figure: Figure
    tables: list[Markup]


def report_on(job: Job[Request]) -> Report:
    """For a job with at least one fit. The sentence and the chart are for the largest size that has one."""
    results = Results.of(job)
    summary = results.summary()
    begun = summary[summary.replicates > 0]
    n = int(begun.n.max())
    headline, detail = words.conclusion(results, summary, n)
    if len(results.study.n) > 1:
        detail = f"This is at n = {n:,}. {detail}"
    tables = [_table(cells) for _, cells in begun.groupby(["n", "estimator"])]
    return Report(summary, headline, detail, _figure(results, summary, n), tables)


def _label(cell: Cell) -> str:
    return f"{cell.learner.capitalize()}, {words.FITTED[cell.cross_fit]}"


def _table(cells: pd.DataFrame) -> Markup:
    """Of one estimator at one size. The plug-in's has no columns about intervals."""
    rows = Cell.all_of(cells)
    columns = {title: markup.measure(cells, name) for name, title in TITLES.items() if cells[name].notna().any()}
    what = f"{words.ESTIMATOR_NAMES[rows[0].estimator]} on {counted(rows[0].replicates, 'dataset')}"
    caption = f"{what} of n = {rows[0].n:,}, ± Monte Carlo standard error"
    return markup.table({"Learner": list(map(_label, rows))} | columns, caption)


def _figure(results: Results, summary: pd.DataFrame, n: int) -> Figure:
    shown = ((summary.n == n) & (summary.estimator == "aipw")).to_numpy()
    aipw, cells = results.by_cell.select(shown), summary[shown]
    strip, replicate = drawn = np.nonzero(aipw.fitted[:, :MOST_POINTS])
    points = {
        "place": strip + 0.44 + 0.3 * (replicate * GOLDEN % 1),
        "estimate": aipw.values["estimate"][drawn],
        "hit": aipw.covers()[drawn],
    }
    strips = {
        "strip": range(len(cells)),
        "label": [f"{_label(cell)}: {coverage.quoted(cell)}" for cell in Cell.all_of(cells)],
        "lower": PROCESS.effect + cells.bias - cells.mean_half_width,
        "upper": PROCESS.effect + cells.bias + cells.mean_half_width,
    }
    first = f" (the first {MOST_POINTS})" if cells.replicates.max() > MOST_POINTS else ""
    caption = (
        f"Each mark is one dataset of n = {n:,}{first}, each grey bar the average interval, and each label gives "
        f"the coverage. {words.clipping(results.study, cells)}"
    )
    spec = strips_spec(len(cells), PROCESS.effect)
    return Figure("AIPW with each learner", caption, spec, {"points": pack(points), "strips": pack(strips)})


def takeaway(job: Job[Request]) -> Takeaway:
    report, study = report_on(job), job.request.study
    return Takeaway(
        "Real learners",
        "To see whether cross-fitting makes intervals honest when the nuisance models are learned.",
        words.DESIGN,
        f"The average effect of the treatment, which is {PROCESS.effect:g}.",
        f"{words.methods(study)} {extent(study)}",
        study,
        "real-learners",
        markup.conclusion(report.headline, report.detail, f"{job.done:,} of {counted(job.request.total, 'fit')}."),
        Markup().join(report.tables),
        [report.figure],
        estimates=partial(every_fit, job),
        estimate_rows=job.rows,
        run="simcore.run_learners(study)",
    )
