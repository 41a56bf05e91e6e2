"""What the exact-study page says about a job and its results."""

import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtr

from simcore.charts.base import pack
from simcore.exact import requests
from simcore.exact.requests import Request
from simcore.exact.results import BINS, KEYS, Results
from simcore.exact.store import Job, Store
from simcore.lessons import markup
from simcore.lessons.wording import counted, duration, listed, number, percent
from simcore.studies.table2 import CONTROLS, TREATMENT, Table2
from simcore.studies.table2_published import published

TASTE = Request("study", Table2(replicates=50))
FULL = Request("study", Table2())
CALIBRATION = Request("calibration", requests.CALIBRATION)
RANK_TITLES = ("Data from the model itself", "With a hidden confounder")
START_UP = 2.0  # seconds for the workers to load
MOST_POINTS = 500
NOT_FLAT = 0.005  # with ten histograms, about one run in twenty has a flat one below this


def _work(request: Request) -> float:
    """Seconds for one fit on one core of the machine in docs/benchmarks.md."""
    return 0.12 + 1.5e-7 * float(np.mean(request.study.n))


def seconds_left(request: Request, jobs: list[Job], workers: int) -> float:
    """From the job's own pace, or else that of the last long enough job, or else a typical machine's."""
    own = next((job for job in jobs if job.id == request.id), None)
    timed = [job for job in (own, *jobs) if job and job.done >= 20 and job.seconds > 2 * START_UP]
    pace = (timed[0].seconds - START_UP) / timed[0].done / _work(timed[0].request) if timed else 1 / workers
    return (request.total - (own.done if own else 0)) * _work(request) * pace + START_UP * (not own or not own.done)


def cost(request: Request, jobs: list[Job], workers: int) -> str:
    done = any(job.id == request.id and job.state == "done" for job in jobs)
    return f"{counted(request.total, 'fit')}, " + (
        "already run" if done else f"about {duration(seconds_left(request, jobs, workers))}"
    )


def describe(request: Request) -> str:
    study, usual = request.study, (Table2() if request.kind == "study" else CALIBRATION.study)
    names = ("seed", "level", "outcome_sd", "strength", "worlds", "controls", "confounded")
    changed = [
        f"{name.replace('_', ' ')} {getattr(study, name)}"
        for name in names
        if getattr(study, name) != getattr(usual, name)
    ]
    sizes = " / ".join(f"{n:,}" for n in study.n)
    kind = "Table 2" if request.kind == "study" else "Calibration"
    return ", ".join([f"{kind}: {counted(study.replicates, 'replicate')} at n = {sizes}", *changed])


def started(job: Job) -> str:
    return time.strftime("%d %b %Y, %H:%M", time.localtime(job.created))


def status(job: Job, jobs: list[Job], workers: int) -> str:
    count = f"{job.done:,} of {counted(job.request.total, 'fit')}"
    return {
        "queued": f"Waiting for its turn, with {count}.",
        "running": f"Running: {count}, about {duration(seconds_left(job.request, jobs, workers))} left.",
        "done": f"Finished: {counted(job.done, 'fit')} in {duration(job.seconds)}.",
        "cancelled": f"Cancelled, keeping {count}.",
        "failed": f"Failed after {count}.",
    }[job.state]


@dataclass(frozen=True)
class Report:
    summary: pd.DataFrame
    sentence: str
    table: str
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


def health(found: dict[str, float]) -> str:
    text = f"{counted(int(found['failed']), 'dataset')} could not be fitted, as X never varied. " * bool(
        found["failed"]
    )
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


def _study(results: Results, summary: pd.DataFrame) -> tuple[str, str, list[bytes]]:
    columns = _cells(summary, "U\u00a0→\u00a0Z")
    columns |= {"HMC": markup.measure(summary, "coverage"), "Least squares": markup.measure(summary, "ols_coverage")}
    study = results.request.study
    if study == Table2(n=study.n, replicates=study.replicates, seed=study.seed, confounded=study.confounded):
        columns["Published (Nafa, 2022)"] = markup.measure(
            summary.merge(published(), "left", KEYS), "published_coverage"
        )
    table = markup.table(columns | _counts(summary), "Coverage, ± Monte Carlo standard error")

    fits = results.estimates(terms_only=True).dropna(subset="estimate")
    hit = fits.truth.between(fits.lower, fits.upper)
    same = (hit == fits.truth.between(fits.ols_lower, fits.ols_upper)).sum()
    sentence = "No dataset could be fitted yet."
    if len(fits):
        sentence = (
            f"**A better sampler does not cure confounding.** HMC and least squares agree on hit or miss for {same:,} "
            f"of {len(fits):,} intervals. Under HMC, {percent(hit[fits.term == TREATMENT].mean())} of the intervals "
            "for X contain the truth"
        )
        controls = hit[fits.term.isin(CONTROLS)]
        sentence += f", and {percent(controls.mean())} of those for the controls." if len(controls) else "."
    pairs = {"ols_error": fits.ols_estimate - fits.truth, "hmc_error": fits.estimate - fits.truth, "hit": hit}
    return sentence, table, [pack(pd.DataFrame(pairs).head(MOST_POINTS))]


def _calibration(results: Results, summary: pd.DataFrame) -> tuple[str, str, list[bytes]]:
    study = results.request.study
    columns = _cells(summary, "Hidden U → Y") | {"Coverage": markup.measure(summary, "coverage")}
    columns["Flat? (χ² p-value)"] = ["< 0.001" if p < 0.001 else number(p) for p in summary.uniformity_p]
    shown = summary[summary.n == study.n[0]]
    if shown.uniformity_p.isna().any():
        sentence = f"It takes {5 * BINS} fits in each cell to judge whether the histograms are flat."
    else:
        sentence = " ".join(calibration_verdict(cells, confounded) for confounded, cells in shown.groupby("confounded"))

    ranks = results.histograms().query(f"n == {study.n[0]}")
    fits = np.maximum(ranks.fits, 1)
    bands = {
        size: np.searchsorted(bdtr(np.arange(size + 1), size, 1 / BINS), [0.005, 0.995]) / size for size in set(fits)
    }
    ranks = ranks.assign(panel=ranks.term.map(study.terms.index), share=ranks["count"] / fits)
    ranks[["low", "high"]] = [bands[size] for size in fits]
    charts = [pack(ranks.loc[ranks.confounded == on, ["panel", "bin", "share", "low", "high"]]) for on in (False, True)]
    return sentence, markup.table(columns | _counts(summary), "Calibration, ± Monte Carlo standard error"), charts


def calibration_verdict(cells: pd.DataFrame, confounded: bool) -> str:
    uneven = list(cells.term[cells.uniformity_p < NOT_FLAT])
    if confounded:
        if not uneven:
            return "With a hidden confounder, no histogram is clearly uneven yet."
        return (
            f"With a hidden confounder the ranks are not flat for {listed(uneven)}: **the identification is what "
            "fails.**"
        )
    if uneven:
        return (
            f"With data from the model itself, the ranks look uneven for {listed(uneven)}. Try another seed to rule "
            "out chance."
        )
    return "With data from the model itself, every histogram is flat within chance: **the computation is right.**"
