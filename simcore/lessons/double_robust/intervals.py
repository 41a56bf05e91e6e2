"""The tab that sets the three intervals side by side, on the same datasets."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd
from markupsafe import Markup
from scipy.special import ndtri

from simcore.estimators.bootstrap import FEWEST, RESAMPLES
from simcore.estimators.intervals import INTERVALS, Interval
from simcore.lessons.double_robust.batch import Model
from simcore.lessons.double_robust.charts import intervals_spec
from simcore.lessons.double_robust.models import NAMES, ROBUST, chosen, methods, process, scenario
from simcore.lessons.double_robust.screen import NOTICEABLE, too_small, width_verdict
from simcore.lessons.double_robust.script import in_r
from simcore.lessons.double_robust.study import INTERVAL_NAMES, LARGEST_RESAMPLED_N, DoubleRobust
from simcore.render.figure import Figure
from simcore.render.vega import pack
from simcore.studies.performance import Z_95, Cell
from simcore.studies.study import Progress, no_progress
from simcore.teaching import coverage, markup
from simcore.teaching.handout import Takeaway, extent
from simcore.teaching.page import Page
from simcore.teaching.wording import counted, level_percent, listed, number, percent

MOST_REPLICATES = 2000
PUBLISHED_N, PUBLISHED_REPLICATES, PUBLISHED_INTERACTION = 500, 500, -2  # a published file has time for one study
MEASURES = ("coverage", "expected_coverage", "mean_half_width", "model_se", "empirical_sd")
SHORT = {"influence": "the influence function", "sandwich": "the sandwich", "bootstrap": "the bootstrap"}


def summaries(study: DoubleRobust, intervals: Sequence[Interval], progress: Progress = no_progress) -> pd.DataFrame:
    """The study's summary with each interval. Only the bootstrap takes long enough to report progress."""
    studies = (replace(study, interval=name) for name in intervals)
    tables = (each.summary(progress if each.resampled else no_progress) for each in studies)
    return pd.concat(dict(zip(intervals, tables, strict=True)), names=["interval", None]).reset_index("interval")


@dataclass(frozen=True)
class Compared:
    conclusion: Markup
    figures: list[Figure]
    table: Markup


def compared(study: DoubleRobust, summary: pd.DataFrame, propensity: Model, outcome: Model) -> Compared:
    cells = summary[(summary.propensity == propensity) & (summary.outcome == outcome)]
    keys: dict[str, Iterable[object]] = {
        "Interval": cells.interval.map(INTERVAL_NAMES),
        "Method": cells.estimator.map(NAMES),
    }
    measures = markup.measures(cells, MEASURES)
    if not cells.failed.any():
        del measures["Fitted"], measures["Failed"]
    where = f"{scenario(study, propensity, outcome)}, in {counted(study.replicates, 'dataset')} of n = {study.n[0]:,}"
    return Compared(
        markup.conclusion(*conclude(study, Cell.all_of(cells))),
        _figures(study, cells),
        markup.table(keys | measures, f"{where}, ± Monte Carlo standard error"),
    )


def _figures(study: DoubleRobust, cells: pd.DataFrame) -> list[Figure]:
    rows, series = tuple(INTERVAL_NAMES[name] for name in cells.interval.unique()), tuple(NAMES[x] for x in ROBUST)
    cells = cells[cells.replicates > 1]
    keys = {"row": cells.interval.map(INTERVAL_NAMES), "series": cells.estimator.map(NAMES)}
    covers = {"value": cells.coverage, "low": cells.coverage_low, "high": cells.coverage_high, "goal": study.level}
    half, z = cells.mean_half_width, -ndtri((1 - study.level) / 2)
    widths = {"value": half, "low": 0.0, "high": half, "goal": z * cells.empirical_sd}
    covers["doubt"], widths["doubt"] = 0.0, Z_95 * z * cells.empirical_sd_mcse
    drawn = {
        "Coverage": (covers, "%", f"Lines: Monte Carlo error. Upright: the promised {level_percent(study.level)}."),
        "Mean half-width": (
            widths,
            "~g",
            "Upright: what the estimates' spread calls for. Grey: its Monte Carlo error.",
        ),
    }
    return [
        Figure(title, caption, intervals_spec(title, form, rows, series), {"points": pack(pd.DataFrame(keys | data))})
        for title, (data, form, caption) in drawn.items()
    ]


def conclude(study: DoubleRobust, cells: list[Cell]) -> tuple[str, str]:
    """For AIPW and TMLE with each interval, at one n and in one scenario. It quotes AIPW."""
    aipw = [cell for cell in cells if cell.estimator == "aipw"]
    usual, *stacked = aipw
    fewest = min(aipw, key=lambda cell: cell.replicates)
    fewest.reading = f"n = {usual.n:,}"
    if coverage.too_few(fewest):
        return "Too few datasets.", coverage.not_enough(fewest)
    models, honest = scenario(study, usual.propensity, usual.outcome), listed(SHORT[x.interval] for x in stacked)
    shares = listed(f"{percent(cell.coverage)} with {SHORT[cell.interval]}" for cell in aipw)
    among = ", in the datasets that could be fitted," if coverage.many_failed(fewest) else ""
    parts = [f"At {fewest.reading}{among} AIPW's coverage is {shares}."]
    starved = [cell for cell in cells if cell.interval != "influence" and coverage.short_of_theory(cell, study.level)]

    if usual.limit_bias:
        headline = "No standard error repairs a bias."
        parts.append(
            f"In large samples, intervals from {honest} have the right width around the wrong value: AIPW settles "
            f"{number(usual.limit_bias)} from the truth."
        )
    elif abs(usual.limit_se_ratio - 1) < NOTICEABLE:
        headline = "Here the influence function needs no repair."
        parts.append(f"In large samples, intervals from {listed(SHORT[x.interval] for x in aipw)} are the right width.")
    else:
        chance = 2 * math.sqrt(study.level * (1 - study.level) / usual.replicates)
        shows = abs(usual.expected_coverage - study.level) > chance
        headline = (
            "Allowing for the fitted models repairs the width." if shows else "Here the repair is too small to see."
        )
        parts.append(
            f"In large samples the influence function's intervals are {width_verdict(usual.limit_se_ratio)}, and those "
            f"from {honest} are the right width."
        )
        if not shows:
            parts.append("Showing it takes a stronger interaction, or more datasets.")
    if starved:
        headline = headline if usual.limit_bias else "A better standard error is not enough at this n."
        short = {SHORT[cell.interval]: [x for x in starved if x.interval == cell.interval] for cell in starved}
        who = listed(f"{name} ({listed(NAMES[x.estimator] for x in each)})" for name, each in short.items())
        parts.append(too_small(study, who))
    elif not usual.limit_bias and any(coverage.falls_short(cell, study.level) for cell in stacked):
        parts.append(f"What they lack of {level_percent(study.level)} here may be chance.")
    if (last := aipw[-1]).interval == "bootstrap" and last.failed_resample_share:
        parts.append(f"Of AIPW's resamples, {percent(last.failed_resample_share, 1)} could not be fitted.")
        if (lost := last.failed - usual.failed) > 0:
            parts.append(f"That left {counted(lost, 'dataset')} with under {FEWEST}, and so with no interval.")
    return headline, " ".join([*parts, *models.remarks()])


def takeaway(study: DoubleRobust, shown: Compared, propensity: Model, outcome: Model) -> Takeaway:
    """Its code runs the bootstrap."""
    study = replace(study, interval="bootstrap")
    return Takeaway(
        "The interval",
        "To see which standard errors stay honest when one model is wrong.",
        process(study),
        f"The average treatment effect, {study.process.effect:g}.",
        f"{methods(study)} {extent(study)} The influence function and the stacked sandwich use the same datasets.",
        study,
        "double-robust",
        shown.conclusion,
        shown.table,
        shown.figures,
        script=partial(in_r, study, propensity, outcome),
    )


def tab(page: Page) -> None:
    page.prose(
        "The [[influence function]] treats both fits as known, which is safe only if both models are right. The "
        f"[[stacked sandwich]] and the [[bootstrap]] (both models refitted to {RESAMPLES} resamples) need only one."
    )
    page.slider("propensity_interaction")
    n, most = (page["n"], MOST_REPLICATES) if page.has_server else (PUBLISHED_N, PUBLISHED_REPLICATES)
    study = replace(page.study, n=[n], interval="influence", replicates=min(page.study.replicates, most))
    if not page.has_server:
        study = replace(study, propensity_interaction=PUBLISHED_INTERACTION)
        page.prose(
            f"**The bootstrap is slow, so in this file the tab stays at n = {n:,} and a propensity interaction of "
            f"{number(PUBLISHED_INTERACTION, 0)}.**"
        )
    models, resampled = chosen(page), n <= LARGEST_RESAMPLED_N
    summary = page.compute(summaries, study, INTERVALS if resampled else INTERVALS[:2], slow=resampled)
    shown = page.compute(compared, study, summary, *models, key=(study, resampled, models))
    page.html(shown.conclusion)
    for figure, column in zip(shown.figures, page.columns(1, 1), strict=True):
        with column:
            page.chart(figure.spec, f"{figure.title} of each interval. The table below has it too.", **figure.datasets)
            page.caption(figure.caption)
    if not resampled:
        page.prose(f"**The bootstrap needs real rows, so it stops at n = {LARGEST_RESAMPLED_N:,}.**")
    page.html(shown.table)
    page.caption(
        "The two boxes at the top choose the scenario. The sandwich and the bootstrap are for models with a formula, "
        "and neither is justified for flexible learners."
    )
    with page.row():
        if not resampled:
            page.button(f"Go to n = {LARGEST_RESAMPLED_N:,}", n=LARGEST_RESAMPLED_N)
        other = "sandwich" if page.study.interval == "influence" else "influence"
        page.button(f"Use {SHORT[other]} on the first screen", interval=other)
        page.download("Download all four scenarios", "double-robust-intervals", summary)
    if resampled and page.has_server:
        with page.folded("Take the bootstrap away"):
            page.take_away(takeaway(study, shown, *models), "double-robust-bootstrap")
