"""What the exact-study page says about a job's results."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from markupsafe import Markup
from scipy.special import bdtr

from simcore.lessons.exact_study.charts import agreement_spec, published_spec, ranks_spec
from simcore.lessons.exact_study.requests import Request
from simcore.lessons.exact_study.results import BINS, Results
from simcore.lessons.table2.published import KEYS, PUBLISHED_REPLICATES, published
from simcore.lessons.table2.study import CONTROLS, TERMS, TREATMENT, Table2
from simcore.render.figure import Figure
from simcore.render.vega import pack
from simcore.runtime.jobs.store import Job, Store
from simcore.studies.performance import Cell
from simcore.teaching import coverage, markup
from simcore.teaching.wording import FEW, counted, level_percent, listed, number, out_of, percent

RANK_TITLES = {False: "Data from the model itself", True: "With a hidden confounder"}
CONDITION, ON_OFF = "U\u00a0→\u00a0Z", {True: "on", False: "off"}
CREDIT = (
    "Published figures are aggregated from the saved results of [A. Jordan Nafa (2022)]"
    "(https://www.ajordannafa.com/blog/2022/statistical-adjustment-interpretation/), CC BY-SA 4.0."
)
MOST_POINTS = 500
NOT_FLAT = 0.005  # with ten histograms, about one run in twenty has a flat one below this


@dataclass(frozen=True)
class Report:
    summary: pd.DataFrame
    sentence: str
    table: Markup
    figures: list[Figure]
    note: str  # under the figures: their source, or the sampler's health


def report_on(job: Job) -> Report:
    """For a job with at least one fit."""
    results = Results.of(job, Store())
    return {"study": _study, "calibration": _calibration}[job.request.kind](results, results.summary())


@cache
def published_report() -> Report:
    """The source's own results, pooled over its sample sizes, which had equally many datasets."""
    study, cells = Table2(), published()
    pooled = cells.groupby(["confounded", "term"]).published_coverage.mean().rename("coverage")
    sentence = (
        f"**No. The published Bayesian fits fail too.** With U → Z on, their {level_percent(study.level)} intervals "
        f"contained the direct effect in {percent(pooled[True, TREATMENT])} of datasets for the treatment "
        f"{TREATMENT}, but in {listed(f'{percent(pooled[True, term])} for {term}' for term in CONTROLS)}."
    )
    bars = pooled.reset_index()
    bars = bars.assign(condition="U → Z " + bars.pop("confounded").map(ON_OFF), label=bars.coverage.map(percent))
    caption = (
        f"Each bar pools {PUBLISHED_REPLICATES} datasets at each of n = {listed(f'{n:,}' for n in study.n)}. "
        "Dashed: the promised level."
    )
    figure = Figure("Published coverage", caption, published_spec(TERMS, study.level), {"coverage": pack(bars)})
    columns = _cells(cells, CONDITION) | {"Coverage": markup.measure(cells, "published_coverage")}
    table = markup.table(columns, "Published coverage of each direct effect, ± Monte Carlo standard error")
    return Report(cells, sentence, table, [figure], CREDIT)


def every_fit(job: Job) -> pd.DataFrame:
    return Results.of(job, Store()).estimates()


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
        condition: list(summary.confounded.map(ON_OFF)),
        "n": [f"{n:,}" for n in summary.n],
    }


def _counts(summary: pd.DataFrame) -> dict[str, list[str]]:
    return markup.measures(summary, []) | {"Flagged": [f"{count:,}" for count in summary.flagged]}


def is_published(request: Request) -> bool:
    """Whether there are published figures for the same process, regression and level, at one of its sizes."""
    study = request.study
    same = Table2(n=study.n, replicates=study.replicates, seed=study.seed, confounded=study.confounded)
    return request.kind == "study" and study == same and not set(study.n).isdisjoint(Table2().n)


def _study(results: Results, summary: pd.DataFrame) -> Report:
    columns = _cells(summary, CONDITION)
    columns |= {"HMC": markup.measure(summary, "coverage"), "Least squares": markup.measure(summary, "ols_coverage")}
    if is_published(results.request):
        beside = summary.merge(published(), "left", KEYS)
        columns["Published (Nafa, 2022)"] = markup.measure(beside, "published_coverage")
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
    caption = f"The first {MOST_POINTS} coefficients at most. On the diagonal, both methods make the same error."
    datasets = {"pairs": pack(pd.DataFrame(pairs).head(MOST_POINTS))}
    figure = Figure("HMC against least squares", caption, agreement_spec(), datasets)
    return Report(summary, sentence, table, [figure], health(results.diagnostics()))


def _headline(request: Request, summary: pd.DataFrame) -> str:
    """It blames confounding only where theory does, and both methods' intervals show it."""
    level = request.study.level
    cells = Cell.all_of(summary.merge(pd.DataFrame(request.study.theory()), on=KEYS))
    spoiled = [cell for cell in cells if coverage.spoiled_by_bias(cell, level) and cell.ols_coverage < level]
    if spoiled:
        worst = min(spoiled, key=lambda cell: cell.coverage)
        return (
            f"**A better sampler does not cure confounding.** With {request.switched(worst.confounded)} and "
            f"n = {worst.n:,}, HMC's {level_percent(level)} interval for {worst.term} contains its direct effect in "
            f"{worst.hits:,} of {worst.replicates:,} datasets."
        )
    if any(map(coverage.too_few, cells)):
        return f"**Too few fits to judge coverage:** that takes {FEW} in each row."
    return "**Confounding does not show clearly in these fits.**"


def _calibration(results: Results, summary: pd.DataFrame) -> Report:
    study = results.request.study
    columns = _cells(summary, "Hidden U → Y") | {"Coverage": markup.measure(summary, "coverage")}
    columns["Flat? (χ² p-value)"] = ["< 0.001" if p < 0.001 else number(p) for p in summary.uniformity_p]
    table = markup.table(columns | _counts(summary), "Calibration, ± Monte Carlo standard error")

    ranks = results.histograms().query(f"n == {study.n[0]}")
    fits = np.maximum(ranks.fits, 1)
    bands = {size: _band(size) for size in set(fits)}
    ranks = ranks.assign(panel=ranks.term.map(study.terms.index), share=ranks["count"] / fits)
    ranks[["low", "high"]] = [bands[size] for size in fits]
    caption = f"Ranks at n = {study.n[0]:,}. Chance keeps at least 99 bars in 100 within the grey band."
    figures = [
        Figure(RANK_TITLES[on], caption, ranks_spec(study.terms, BINS), {"ranks": pack(bars)})
        for on, bars in ranks[["panel", "bin", "share", "low", "high"]].groupby(ranks.confounded)
    ]
    return Report(summary, calibration_verdict(summary), table, figures, health(results.diagnostics()))


def _band(fits: int) -> np.ndarray:
    """The shares between which chance keeps a flat histogram's bar, 99 times in 100."""
    return np.searchsorted(bdtr(np.arange(fits + 1), fits, 1 / BINS), [0.005, 0.995]) / fits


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
