"""Everything a first screen needs for every position of its live controls, so that a drag needs no server."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, Self

from simcore.render.intervals import DRAWN
from simcore.render.vega import pack
from simcore.studies.performance import Estimates
from simcore.studies.study import Columns, Progress, Study, no_progress

SIZES = (50, 100, 150, 250, 500, 1000, 1500, 2500, 5000, 10_000, 25_000, 50_000, 100_000, 250_000, 500_000, 1_000_000)
SPAN = SIZES[0], SIZES[-1]
REPLICATES = 1000  # a page's default: a coverage near 90% is then known to about one point


def slider_sizes(n: int, sizes: Sequence[int] = SIZES) -> tuple[int, ...]:
    """The slider's stops. A link may ask for a size between two of them."""
    return tuple(sorted({*sizes, n}))


@dataclass(frozen=True)
class LiveHtml:
    """One piece of HTML for each combination of the `by` controls, keyed as ui/web/live.js looks them up."""

    encoded: bytes  # JSON, written once and not at each click

    @classmethod
    def of(cls, by: Sequence[str], variants: Mapping[tuple[object, ...], str]) -> Self:
        keyed = {_key(values): html for values, html in variants.items()}
        return cls(json.dumps({"by": by, "variants": keyed}).encode())

    def at(self, controls: Mapping[str, object]) -> str:
        data = json.loads(self.encoded)
        return data["variants"][_key(controls[name] for name in data["by"])]


def _key(values: Iterable[object]) -> str:
    return json.dumps(list(values), separators=(",", ":"))


def live_html(cells: Iterable[Any], by: tuple[str, ...], render: Callable[[list[Any]], str]) -> LiveHtml:
    """`render` gets the cells for one position of the controls."""
    groups: dict[tuple[object, ...], list[Any]] = {}
    for cell in cells:
        groups.setdefault(tuple(getattr(cell, name) for name in by), []).append(cell)
    return LiveHtml.of(by, {key: render(group) for key, group in groups.items()})


def sweep(study: Study, progress: Progress = no_progress) -> tuple[Columns, list[Any], Estimates]:
    """A study's summary as columns and as one record for each cell, and the replicates that the charts draw."""
    measures, shown = study.measures_and_first(DRAWN, progress)
    columns = measures | _theory(replace(study, seed=0, replicates=1))  # type: ignore[type-var]
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return columns, [SimpleNamespace(**dict(zip(columns, row, strict=True))) for row in rows], shown


@lru_cache(maxsize=16)
def _theory(study: Study) -> Columns:
    return study.theory()


def coverage_data(cells: Sequence[Any], series: Callable[[Any], str], level: float, by: Sequence[str] = ()) -> bytes:
    names = [*by, "n", "coverage", "coverage_low", "coverage_high", "expected_coverage"]
    columns = {name: [getattr(cell, name) for cell in cells] for name in names}
    return pack(columns | {"series": list(map(series, cells)), "level": [level] * len(cells)})
