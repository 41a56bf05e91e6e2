"""Everything a first screen needs for every position of its live controls, so that a drag needs no server."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from simcore.charts.base import pack

SIZES = (
    *(50, 70, 100, 150, 250, 500, 750, 1000, 1500, 2500, 5000),
    *(10_000, 15_000, 25_000, 50_000, 100_000, 150_000, 250_000, 500_000, 1_000_000),
)
SPAN = SIZES[0], SIZES[-1]
REPLICATES = 2000  # a page's default: enough to put a coverage within about one point


def slider_sizes(n: int, sizes: Sequence[int] = SIZES) -> tuple[int, ...]:
    """The slider's stops. A link may ask for a size between two of them."""
    return tuple(sorted({*sizes, n}))


@dataclass(frozen=True)
class LiveHtml:
    """One piece of HTML for each combination of the `by` controls, keyed as ui/web/live.js looks them up."""

    by: tuple[str, ...]
    variants: dict[str, str]


def live_html(summary: pd.DataFrame, by: tuple[str, ...], render: Callable[[list[Any]], str]) -> LiveHtml:
    """`render` gets the summary's rows for one position of the controls."""
    groups: dict[str, list[Any]] = {}
    for cell in summary.itertuples():
        groups.setdefault(json.dumps([getattr(cell, name) for name in by], separators=(",", ":")), []).append(cell)
    return LiveHtml(by, {key: render(cells) for key, cells in groups.items()})


def coverage_data(summary: pd.DataFrame, series: Sequence[str], level: float, by: Sequence[str] = ()) -> bytes:
    columns = [*by, "n", "coverage", "coverage_low", "coverage_high", "expected_coverage"]
    return pack(summary[columns].assign(series=series, level=level))
