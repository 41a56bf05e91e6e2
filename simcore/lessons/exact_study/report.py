"""What the exact-study page says about a job's results."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from markupsafe import Markup
from scipy.special import bdtr

from simcore.lessons.exact_study import requests
from simcore.lessons.exact_study.job_words import switched
from simcore.lessons.exact_study.requests import Request
from simcore.lessons.exact_study.results import BINS, KEYS, Results
from simcore.lessons.exact_study.store import Job, Store
from simcore.lessons.table2.published import published
from simcore.lessons.table2.study import CONTROLS, TREATMENT, Table2
from simcore.render.vega import pack
from simcore.studies.performance import Cell
from simcore.teaching import coverage, markup
from simcore.teaching.wording import FEW, counted, level_percent, listed, number, out_of

TASTE = Request("study", Table2(replicates=50))
FULL = Request("study", Table2())
CALIBRATION = Request("calibration", requests.CALIBRATION)
RANK_TITLES = ("Data from the model itself", "With a hidden confounder")
MOST_POINTS = 500
NOT_FLAT = 0.005  # with ten histograms, about one run in twenty has a flat one below this


@dataclass(frozen=True)
class Report:
    summary: pd.DataFrame
    sentence: str
    table: Markup
    health: str
    charts: list[bytes]  # a study's pairs of estimates, or a calibration's histograms for each condition


def report(job: Job) -> Report:
    """For a job with at least one fit."""
    results = Results.of(job, Store())
    summary = results.summary()
    parts = _study(results, summary) if job.request.kind == "study" else _calibration(results, summary)
    return Report(summary, parts[0], parts[1], health(results.diagnostics()), parts[2])


def every_fit(job: Job) -> pd.DataFrame:
    return Results.of(job, Store()).estimates()


def rows_of(job: Job) -> int:
    """The length of `every_fit`."""
    return job.done * len(job.request.parameters)


def health(found: dict[str, float]) -> str:
    text = ""
    if found["failed"]:
        text += f"{counted(int(found['failed']), 'dataset')} could not be fitted, as X never varied. "
    if found["fitted"]:
        text += (
            f"{int(found['flagged']):,} of {counted(int(found['fitted']), 'fit')} flagged, for R-hat above 1.01, an "
            "effective sample size below 400, a divergence or a tree-depth hit. Flagged fits stay in the table. "
            f"Largest R-hat {number(found['largest_rhat'])}; smallest effective sample size "
            f"{number(found['smallest_ess'], 0)}; {counted(int(found['divergences']), 'divergence')}; "
            f"{counted(int(found['treedepth_hits']), 'tree-depth hit')}."
        )
    return text


def _cells(summary: pd.DataFrame, condition: str) -> dict[str, list[str]]:
    return {
        "Term": list(summary.term),
        condition: ["on" if confounded else "off" for confounded in summary.confounded],
        "n": [f"{n:,}" for n in summary.n],
    }


def _counts(summary: pd.DataFrame) -> dict[str, list[str]]:
    return markup.measures(summary, []) | {"Flagged": [f"{count:,}" for count in summary.flagged]}


def is_published(study: Table2) -> bool:
    """Whether there are published figures for the same process, regression and level, at one of its sizes."""
    same = Table2(n=study.n, replicates=study.replicates, seed=study.seed, confounded=study.confounded)
    return study == same and not set(study.n).isdisjoint(FULL.study.n)


def _study(results: Results, summary: pd.DataFrame) -> tuple[str, Markup, list[bytes]]:
    columns = _cells(summary, "U\u00a0→\u00a0Z")
    columns |= {"HMC": markup.measure(summary, "coverage"), "Least squares": markup.measure(summary, "ols_coverage")}
    if is_published(results.request.study):
        columns["Published (Nafa, 2022)"] = markup.measure(
            summary.merge(published(), "left", KEYS), "published_coverage"
        )
    table = markup.table(columns | _counts(summary), "Coverage of each direct effect, ± Monte Carlo standard error")

    fits = results.estimates(terms_only=True).dropna(subset="estimate")
    hit = fits.truth.between(fits.lower, fits.upper)
    sentence = "No dataset could be fitted yet."
    if len(fits):
        same, controls = hit == fits.truth.between(fits.ols_lower, fits.ols_upper), hit[fits.term.isin(CONTROLS)]
        sentence = (
            f"{_headline(results.request, summary)} HMC and least squares agree on hit or miss for {out_of(same)} "
            f"intervals. Under HMC, {out_of(hit[fits.term == TREATMENT])} for X contain the truth"
        )
        sentence += f", and {out_of(controls)} for the controls." if len(controls) else "."
    pairs = {"ols_error": fits.ols_estimate - fits.truth, "hmc_error": fits.estimate - fits.truth, "hit": hit}
    return sentence, table, [pack(pd.DataFrame(pairs).head(MOST_POINTS))]


def _headline(request: Request, summary: pd.DataFrame) -> str:
    """It blames confounding only where theory does, and both methods' intervals show it."""
    cells, level = Cell.all_of(summary.merge(pd.DataFrame(request.study.theory()), on=KEYS)), request.level
    spoiled = [cell for cell in cells if coverage.spoiled_by_bias(cell, level) and cell.ols_coverage < level]
    if spoiled:
        worst = min(spoiled, key=lambda cell: cell.coverage)
        return (
            f"**A better sampler does not cure confounding.** With {switched(request, worst.confounded)} and "
            f"n = {worst.n:,}, HMC's {level_percent(level)} interval for {worst.term} contains its direct effect in "
            f"{worst.hits:,} of {worst.replicates:,} datasets."
        )
    if any(map(coverage.too_few, cells)):
        return f"**Too few fits to judge coverage:** that takes {FEW} in each row."
    return "**Confounding does not show clearly in these fits.**"


def _calibration(results: Results, summary: pd.DataFrame) -> tuple[str, Markup, list[bytes]]:
    study = results.request.study
    columns = _cells(summary, "Hidden U → Y") | {"Coverage": markup.measure(summary, "coverage")}
    columns["Flat? (χ² p-value)"] = ["< 0.001" if p < 0.001 else number(p) for p in summary.uniformity_p]
    sentence = calibration_verdict(summary)

    ranks = results.histograms().query(f"n == {study.n[0]}")
    fits = np.maximum(ranks.fits, 1)
    bands = {
        size: np.searchsorted(bdtr(np.arange(size + 1), size, 1 / BINS), [0.005, 0.995]) / size for size in set(fits)
    }
    ranks = ranks.assign(panel=ranks.term.map(study.terms.index), share=ranks["count"] / fits)
    ranks[["low", "high"]] = [bands[size] for size in fits]
    charts = [pack(ranks.loc[ranks.confounded == on, ["panel", "bin", "share", "low", "high"]]) for on in (False, True)]
    return sentence, markup.table(columns | _counts(summary), "Calibration, ± Monte Carlo standard error"), charts


def calibration_verdict(summary: pd.DataFrame) -> str:
    """The confounder is blamed only if the fits without it show no error."""
    if summary.uniformity_p.isna().any():
        return f"It takes {5 * BINS} fits in each row to judge whether the histograms are flat."
    uneven = {confounded: _uneven(cells) for confounded, cells in summary.groupby("confounded")}
    sound = uneven.get(False) == ""
    sentences = []
    if sound:
        sentences.append(
            "With data from the model itself, no histogram is clearly uneven: **no sign of an error in the "
            "computation.**"
        )
    elif False in uneven:
        sentences.append(
            f"With data from the model itself, the ranks look uneven for {uneven[False]}. That is chance or an error "
            "in the computation: try another seed."
        )
    if uneven.get(True):
        blame = ": **the model is what fails.**" if sound else "."
        sentences.append(f"With a hidden confounder, the ranks are uneven for {uneven[True]}{blame}")
    elif True in uneven:
        sentences.append("With a hidden confounder, no histogram is clearly uneven.")
    return " ".join([*sentences, "Calibration needs the true values, so it cannot find confounding in real data."])


def _uneven(cells: pd.DataFrame) -> str:
    """The terms whose ranks are clearly not flat, with their sizes if there are several. Empty if there is none."""
    sizes = cells[cells.uniformity_p < NOT_FLAT].groupby("n")
    return "; ".join(listed(some.term) + (f" at n = {n:,}" if cells.n.nunique() > 1 else "") for n, some in sizes)
