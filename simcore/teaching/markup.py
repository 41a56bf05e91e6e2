"""Pieces of HTML that lessons share. Text passed in is escaped here."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from itertools import repeat
from typing import Any

import pandas as pd

from simcore.teaching import coverage
from simcore.teaching.glossary import address
from simcore.teaching.wording import MISSING, number, percent, percent_plus_minus, plus_minus, share_of

COVERAGE_LINK = f'<a href="{address("coverage")}" target="_blank">Coverage</a>'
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
}


def table(columns: Mapping[str, Iterable[object]], caption: str, kind: str = "") -> str:
    """A table whose first column names its rows. It scrolls sideways by itself on a narrow screen."""
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in columns)
    body = "".join(
        f'<tr><th scope="row">{escape(str(first))}</th>{"".join(f"<td>{escape(str(cell))}</td>" for cell in rest)}</tr>'
        for first, *rest in zip(*columns.values(), strict=True)
    )
    return (
        f'<div class="nl-table {kind}" tabindex="0" role="region" aria-label="{escape(caption)}"><table>'
        f"<caption>{escape(caption)}</caption><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def measure(summary: pd.DataFrame, name: str) -> list[str]:
    """A column as text, with its Monte Carlo error where it has one."""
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


def against_truth(truth: float, hit: bool) -> str:
    return f"{number(truth, 1)} {'● inside' if hit else '✕ missed'}"


def scorecard(name: str, role: str, cell: Any, failing: bool, truth: str = "") -> str:
    """One panel's heading: its coverage in large type. `truth` names what it is judged against."""
    figure, after = percent(cell.coverage), "coverage"
    look = " unsure" if coverage.too_few(cell) else " failing" if failing else ""
    if not cell.replicates:
        figure, after = MISSING, "no fits"
    elif coverage.too_few(cell):
        figure, after = f"{round(cell.coverage * cell.replicates)}/{cell.replicates}", "too few"
    elif coverage.many_failed(cell):
        after = f"of {cell.replicates:,} <span>fits</span>"
    elif 0 < cell.coverage < 1:
        after += f' <span title="Monte Carlo standard error, in points">±{100 * cell.coverage_mcse:.1f}</span>'
    against = f'<span class="truth">against its {escape(truth)}</span>' if truth else ""
    return (
        f'<div class="nl-score{look}" data-name="{escape(name)}">'
        f'<span class="name"><b>{escape(name)}</b> <span>{escape(role)}</span></span>'
        f'<span class="figure"><strong>{escape(figure)}</strong> <span>{after}</span></span>{against}</div>'
    )


def scorecards(cards: Iterable[str]) -> str:
    return f'<div class="nl-scores">{"".join(cards)}</div>'


def term_scores(cells: list[Any], level: float, role: Callable[[Any], str], truth: str = "") -> str:
    return scorecards(
        scorecard(cell.term, role(cell), cell, coverage.spoiled_by_bias(cell, level), truth) for cell in cells
    )


def conclusion(headline: str, detail: str, footnote: str = "") -> str:
    return (
        f'<div class="nl-conclusion"><p><b>{escape(headline)}</b> {escape(detail)}</p>'
        f"<small>{escape(footnote).replace('Coverage', COVERAGE_LINK, 1)}</small></div>"
    )
