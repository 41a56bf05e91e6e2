"""Results as the tables, scores and conclusions that lessons share."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat

import pandas as pd
from markupsafe import Markup, escape

from simcore.render.html import PARTS
from simcore.studies.performance import Cell
from simcore.teaching import coverage
from simcore.teaching.glossary import address
from simcore.teaching.wording import MISSING, number, percent, percent_plus_minus, plus_minus, share_of

COVERAGE_LINK = PARTS.term("Coverage", address("coverage"))
STARS = {0.001: "***", 0.01: "**", 0.05: "*"}
SHARES_OF_FITS = ("coverage", "debiased_coverage", "ols_coverage", "agreement_share")
MEASURE_NAMES = {
    "coverage": "Coverage",
    "expected_coverage": "Coverage in theory",
    "debiased_coverage": "Coverage, bias removed",
    "bias": "Bias",
    "empirical_sd": "Empirical SD",
    "model_se": "Model SE",
    "rmse": "RMSE",
    "mean_abs_error": "Mean absolute error",
    "miss_mean_abs_error": "Mean absolute error of misses",
    "limit_abs_error": "Its limit",
    "limit_bias": "Limit of the bias",
    "median_error": "Median error",
    "median_abs_error": "Median absolute error",
    "extreme_share": "Rows outside 0.05–0.95",
    "clipped_share": "Rows clipped",
    "median_largest_weight": "Largest weight, median",
    "max_largest_weight": "Largest weight, worst",
    "mean_half_width": "Interval half-width",
    "verdict": "Verdict of the graph",
    "half_coverage_n": "Below half from n =",
}


def table(columns: Mapping[str, Iterable[object]], caption: str, kind: str = "", note: str = "") -> Markup:
    """A table whose first column names its rows. It scrolls sideways by itself on a narrow screen."""
    return PARTS.table(columns, zip(*columns.values(), strict=True), caption, kind, note)


def measure(summary: pd.DataFrame, name: str) -> list[str]:
    """A column as text, with its Monte Carlo error where it has one."""
    if name == "verdict":
        return list(summary.verdict)
    if name == "half_coverage_n":
        return ["never" if math.isnan(n) else f"{n:,.0f}" for n in summary[name]]
    if name in SHARES_OF_FITS:
        return list(map(share_of, summary[name], summary[f"{name}_mcse"], summary.replicates))
    show = percent_plus_minus if name.endswith(("coverage", "rate", "share")) else plus_minus
    return list(map(show, summary[name], summary.get(f"{name}_mcse", repeat(math.nan))))


def measures(summary: pd.DataFrame, names: Sequence[str]) -> dict[str, list[str]]:
    """The counts of datasets, then the named measures, under their titles."""
    counts = {"Fitted": summary.replicates, "Failed": summary.failed}
    texts = {title: [f"{count:,}" for count in column] for title, column in counts.items()}
    return texts | {MEASURE_NAMES[name]: measure(summary, name) for name in names}


def interval(lower: float, upper: float) -> str:
    return f"[{number(lower)}, {number(upper)}]"


def truth(value: float) -> str:
    """To one decimal if that says it all."""
    return number(value, 1 if round(value, 1) == round(value, 9) else 3)


def against_truth(value: float, hit: bool) -> str:
    return f"{truth(value)} {'● inside' if hit else '✕ missed'}"


def stars(p_value: float) -> str:
    return next((mark for bound, mark in STARS.items() if p_value < bound), "")


def figure(score: coverage.Score, cell: Cell) -> tuple[str, str, str, str]:
    """A coverage's CSS class, the figure itself, the words after it, and its Monte Carlo error.

    A method that has no interval shows its bias.
    """
    look = "failing" if score.failing else ""
    if not cell.replicates:
        return "unsure", MISSING, "no fits", ""
    if math.isnan(cell.coverage):
        return "unsure", number(round(cell.bias, 2), 2), "bias", ""
    if coverage.too_few(cell):
        return "unsure", f"{cell.hits}/{cell.replicates}", "too few", ""
    if coverage.many_failed(cell):
        return look, percent(cell.coverage), f"of {cell.replicates:,} fits", ""
    return look, percent(cell.coverage), "coverage", f"{100 * cell.coverage_mcse:.1f}" if 0 < cell.coverage < 1 else ""


def conclusion(headline: str, detail: str, footnote: str = "") -> Markup:
    return PARTS.conclusion(headline, detail, escape(footnote).replace("Coverage", COVERAGE_LINK, 1))
