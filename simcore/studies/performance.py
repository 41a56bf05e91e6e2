"""How an estimator performed, with Monte Carlo standard errors, after Morris, White and Crowther (2019).

Arrays are (cells, replicates). NaN marks a dataset that could not be fitted: it is counted and never averaged in.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Self, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_list_like

from simcore.core.inputs import InputError, quote
from simcore.core.matrices import Array
from simcore.estimators.columns import numbers, which_rows

Z_95 = 1.959963984540054
REQUIRED = ("truth", "estimate", "se", "lower", "upper")


class Cell(SimpleNamespace):
    """One row of a summary. It also has its study's keys and own columns."""

    name: str  # on a screen, that of its panel,
    reading: str  # the slider's, such as "n = 100",
    everywhere: list["Cell"]  # and the cells of every position
    n: int
    replicates: int  # those that could be fitted
    failed: int
    coverage: float
    coverage_mcse: float
    coverage_low: float
    coverage_high: float
    expected_coverage: float = np.nan  # without a theory
    bias: float

    @classmethod
    def all_of(cls, summary: Mapping[str, NDArray] | pd.DataFrame) -> list[Self]:
        rows = zip(*(column.tolist() for _, column in summary.items()), strict=True)
        return [cls(**dict(zip(summary, row, strict=True))) for row in rows]

    @property
    def hits(self) -> int:
        return round(self.coverage * self.replicates) if self.replicates else 0


class Usable:
    """Means and SDs over the replicates that a mask keeps."""

    def __init__(self, mask: NDArray[np.bool_]) -> None:
        self.mask, self.count = mask, np.count_nonzero(mask, axis=-1)
        self.size = np.where(self.count > 0, self.count, np.nan)
        self.df = np.where(self.count > 1, self.count - 1, np.nan)

    def having(self, mask: NDArray[np.bool_]) -> "Usable":
        """Those of them that a second mask keeps."""
        return Usable(self.mask & mask) if (self.mask > mask).any() else self  # > finds any that it would drop

    def mean(self, values: NDArray) -> Array:
        return np.where(self.mask, values, 0.0).sum(axis=-1) / self.size

    def mean_and_mcse(self, values: NDArray) -> tuple[Array, Array]:
        mean = self.mean(values)
        deviation = np.where(self.mask, values - mean[..., None], 0.0)
        return mean, np.sqrt(np.vecdot(deviation, deviation) / self.df / self.size)

    def root_mean_square(self, values: Array) -> tuple[Array, Array]:
        mean, mcse = self.mean_and_mcse(values**2)
        root = np.sqrt(mean)
        return root, mcse / (2 * np.where(root > 0, root, np.nan))

    def median(self, values: Array) -> tuple[Array, Array]:
        """Its error is the span of the order statistics two binomial SDs either side, over four."""
        ordered = np.sort(np.where(self.mask, values, np.nan), axis=-1)
        last = np.maximum(self.count - 1, 0)
        reach = np.sqrt(self.count)
        ranks = [last // 2, (last + 1) // 2, np.rint(last / 2 - reach), np.rint(last / 2 + reach)]
        places = np.clip(ranks, 0, last).astype(int)
        below, above, low, high = np.take_along_axis(ordered, places.T, axis=-1).T
        return (below + above) / 2, np.where(self.count > 1, (high - low) / 4, np.nan)

    def share(self, flags: NDArray[np.bool_]) -> tuple[Array, Array]:
        share = np.count_nonzero(flags & self.mask, axis=-1) / self.size
        return share, np.sqrt(share * (1 - share) / self.size)


def wilson(share: Array, size: Array) -> tuple[Array, Array]:
    """A 95% interval for a proportion, which keeps a width at 0 and at 1."""
    pull = Z_95**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return np.where(share == 0, 0, centre - half), np.where(share == 1, 1, centre + half)


def with_mcse(measures: Mapping[str, tuple[Array, Array]]) -> dict[str, Array]:
    """Each measure as two columns: itself, and its `_mcse` twin."""
    return {name + end: x for name, pair in measures.items() for end, x in zip(("", "_mcse"), pair, strict=True)}


@dataclass(frozen=True)
class Estimates:
    """A study's results: the tidy table, held with one array row for each cell."""

    keys: Mapping[str, NDArray]  # each (cells,)
    values: Mapping[str, Array]  # each (cells, replicates): REQUIRED, and `limit` where it is known
    attempted: NDArray[np.int_] | None = None  # (cells,), where cells have not all run every replicate

    @property
    def error(self) -> Array:
        return self.values["estimate"] - self.values["truth"]

    @property
    def fitted(self) -> NDArray[np.bool_]:
        return np.isfinite(self.values["estimate"])

    @property
    def has_interval(self) -> NDArray[np.bool_]:
        return self.values["lower"] <= self.values["upper"]  # false if either is missing

    @property
    def judged(self) -> NDArray[np.bool_]:
        """Where there is an interval and a truth, and so a hit or a miss."""
        return self.has_interval & np.isfinite(self.error)

    def covers(self, column: str = "truth") -> NDArray[np.bool_]:
        return (self.values["lower"] <= self.values[column]) & (self.values[column] <= self.values["upper"])

    def table(self) -> pd.DataFrame:
        """One row for each cell and replicate, counted from 1. A dataset that could not be fitted has no estimate."""
        cells, replicates = self.values["estimate"].shape
        table = pd.DataFrame(self.keys).take(np.repeat(np.arange(cells), replicates)).reset_index(drop=True)
        columns = {name: values.ravel() for name, values in self.values.items()}
        return table.assign(replicate=np.tile(np.arange(1, replicates + 1), cells), **columns)

    def measures(self) -> dict[str, NDArray]:
        """The keys and every measure, each (cells,). A measure uses the fitted replicates that have what it needs."""
        error, covers, fitted, se = self.error, self.covers(), Usable(self.fitted), self.values["se"]
        errors, intervals = fitted.having(np.isfinite(error)), fitted.having(self.has_interval)
        judged = intervals.having(errors.mask)
        bias, bias_mcse = errors.mean_and_mcse(error)
        sd, size = bias_mcse * np.sqrt(errors.size), np.abs(error)
        measures = {
            "coverage": judged.share(covers),
            "bias": (bias, bias_mcse),
            "empirical_sd": (sd, sd / np.sqrt(2 * errors.df)),
            "model_se": fitted.having(np.isfinite(se)).root_mean_square(se),
            "rmse": errors.root_mean_square(error),
            "mean_abs_error": errors.mean_and_mcse(size),
            "miss_mean_abs_error": Usable(judged.mask & ~covers).mean_and_mcse(size),
            "mean_half_width": intervals.mean_and_mcse((self.values["upper"] - self.values["lower"]) / 2),
        }
        if "limit" in self.values:
            known = intervals.having(np.isfinite(self.values["limit"]))
            measures["debiased_coverage"] = known.share(self.covers("limit"))
        low, high = wilson(measures["coverage"][0], judged.size)
        attempted = error.shape[1] if self.attempted is None else self.attempted
        counts = {"replicates": fitted.count, "failed": attempted - fitted.count}
        return {**self.keys, **counts, **with_mcse(measures), "coverage_low": low, "coverage_high": high}

    def select(self, cells: NDArray[np.bool_]) -> "Estimates":
        keys, values = ({name: array[cells] for name, array in part.items()} for part in (self.keys, self.values))
        return Estimates(keys, values, None if self.attempted is None else self.attempted[cells])

    def where(self, **keys: object) -> "Estimates":
        """The cells with these values of the keys."""
        return self.select(np.all([self.keys[name] == value for name, value in keys.items()], axis=0))

    def minus(self, other: "Estimates") -> dict[str, NDArray]:
        """The mean difference in estimates, dataset by dataset, for each pair of cells."""
        both = Usable(self.fitted & other.fitted)
        difference = both.mean_and_mcse(self.values["estimate"] - other.values["estimate"])
        return {"replicates": both.count, **with_mcse({"difference": difference})}

    def pooled_misses(self) -> dict[str, float]:
        """Miss rate and mean absolute error of the misses, over all cells together.

        Cells share their random numbers, so each replicate, not each interval, is one independent observation.
        """
        judged = self.judged
        missed = judged & ~self.covers()
        sizes = np.where(missed, np.abs(self.error), 0)
        ratios = {"miss_rate": _ratio(missed, judged), "miss_mean_abs_error": _ratio(sizes, missed)}
        return {name: float(value) for name, value in with_mcse(ratios).items()}


def _ratio(top: NDArray, bottom: NDArray) -> tuple[Array, Array]:
    """Σ top / Σ bottom, with its delta-method error across replicates."""
    top, bottom = top.sum(axis=0), bottom.sum(axis=0)
    scale = bottom.mean() or np.nan
    ratio = top.mean() / scale
    return ratio, Usable(np.ones(len(top), bool)).mean_and_mcse(top - ratio * bottom)[1] / scale


def summarise(table: pd.DataFrame, by: str | Sequence[str]) -> pd.DataFrame:
    """Summarise any tidy table of estimates, one row for each combination of the `by` columns.

    The table needs truth, estimate, lower and upper, and may have se. Rows within a group must be independent
    replicates. A row has failed if it has no estimate, or has neither an SE nor an interval where others in its group
    do. If any other row lacks a truth or a limit, the column `coverage_replicates` counts those that could be judged.
    """
    by = list(dict.fromkeys(by)) if is_list_like(by) else [cast(str, by)]
    columns = _columns(table, by)
    cell = pd.factorize(table.groupby(by, dropna=False).ngroup())[0]  # in order of first appearance
    place = pd.Series(cell).groupby(cell).cumcount().to_numpy()
    values = {}
    for name, column in columns.items():
        values[name] = np.full((cell.max() + 1, place.max() + 1), np.nan)
        values[name][cell, place] = column
    estimates = Estimates({}, values, np.bincount(cell))
    finite = {name: np.isfinite(array) for name, array in values.items()}
    has_spread = finite["se"] | (estimates.has_interval & (finite["lower"] | finite["upper"]))
    values["estimate"][~has_spread & has_spread.any(axis=1, keepdims=True)] = np.nan
    with np.errstate(invalid="ignore"):  # a one-sided interval's width is infinite, and has no Monte Carlo error
        measures, judged = estimates.measures(), estimates.judged.sum(axis=1)
    if (judged < measures["replicates"]).any():
        measures["coverage_replicates"] = judged
    for name in by:
        if name in measures:
            raise InputError(f"The summary has its own column called {quote(name)}. Rename yours to group by it.")
    return pd.DataFrame({name: table[name].to_numpy()[place == 0] for name in by} | measures)


def _columns(table: pd.DataFrame, by: Sequence[str]) -> dict[str, Array]:
    """The columns that are summarised, as checked numbers."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The table must be a pandas DataFrame, not a {type(table).__name__}.")
    if missing := [str(name) for name in (*by, *REQUIRED) if name not in table and (name != "se" or name in by)]:
        raise InputError(f"The table has no column called {', '.join(missing)}.")
    if table.empty or not by:
        raise InputError("There is nothing to summarise: give at least one row, and one column to group by.")
    names = [name for name in (*REQUIRED, "limit") if name in table]
    for name in (*by, *names):
        if list(table).count(name) > 1:
            raise InputError(f"The table has more than one column called {quote(name)}.")
    columns = {"se": np.full(len(table), np.nan)} | {name: numbers(table[name]) for name in names}
    faults = {"se is negative": columns["se"] < 0, "lower is above upper": columns["lower"] > columns["upper"]}
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(f"The table's {fault} in {which_rows(rows, table.index)}.")
    return columns
