"""How an estimator performed, with Monte Carlo standard errors, after Morris, White and Crowther (2019).

Arrays are (cells, replicates). NaN marks a dataset that could not be fitted: it is counted and never averaged in.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simcore.inputs import InputError
from simcore.matrices import Array

Z_95 = 1.959963984540054
REQUIRED = ("truth", "estimate", "se", "lower", "upper")


class Usable:
    """Means and SDs over the replicates that a mask keeps."""

    def __init__(self, mask: NDArray[np.bool_]) -> None:
        self.mask, self.count = mask, np.count_nonzero(mask, axis=-1)
        self.size = np.where(self.count > 0, self.count, np.nan)
        self.df = np.where(self.count > 1, self.count - 1, np.nan)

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
        return np.isfinite(self.values["estimate"]) & np.isfinite(self.values["se"])

    def covers(self, column: str = "truth") -> NDArray[np.bool_]:
        return (self.values["lower"] <= self.values[column]) & (self.values[column] <= self.values["upper"])

    def table(self) -> pd.DataFrame:
        """One row for each cell and replicate, counted from 1. A dataset that could not be fitted has no estimate."""
        cells, replicates = self.values["estimate"].shape
        table = pd.DataFrame(self.keys).take(np.repeat(np.arange(cells), replicates)).reset_index(drop=True)
        columns = {name: values.ravel() for name, values in self.values.items()}
        return table.assign(replicate=np.tile(np.arange(1, replicates + 1), cells), **columns)

    def measures(self) -> dict[str, NDArray]:
        """The keys and every measure, each (cells,)."""
        error, covers, usable = self.error, self.covers(), Usable(self.fitted)
        bias, bias_mcse = usable.mean_and_mcse(error)
        sd = bias_mcse * np.sqrt(usable.size)
        measures = {
            "coverage": usable.share(covers),
            "bias": (bias, bias_mcse),
            "empirical_sd": (sd, sd / np.sqrt(2 * usable.df)),
            "model_se": usable.root_mean_square(self.values["se"]),
            "rmse": usable.root_mean_square(error),
            "mean_abs_error": usable.mean_and_mcse(np.abs(error)),
            "miss_mean_abs_error": Usable(usable.mask & ~covers).mean_and_mcse(np.abs(error)),
            "mean_half_width": usable.mean_and_mcse((self.values["upper"] - self.values["lower"]) / 2),
        }
        if "limit" in self.values:
            known = Usable(usable.mask & np.isfinite(self.values["limit"]))
            measures["debiased_coverage"] = known.share(self.covers("limit"))
        low, high = wilson(measures["coverage"][0], usable.size)
        attempted = error.shape[1] if self.attempted is None else self.attempted
        counts = {"replicates": usable.count, "failed": attempted - usable.count}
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
        fitted = self.fitted
        missed = fitted & ~self.covers()
        sizes = np.where(missed, np.abs(self.error), 0)
        ratios = {"miss_rate": _ratio(missed, fitted), "miss_mean_abs_error": _ratio(sizes, missed)}
        return {name: float(value) for name, value in with_mcse(ratios).items()}


def _ratio(top: NDArray, bottom: NDArray) -> tuple[Array, Array]:
    """Σ top / Σ bottom, with its delta-method error across replicates."""
    top, bottom = top.sum(axis=0), bottom.sum(axis=0)
    scale = bottom.mean() or np.nan
    ratio = top.mean() / scale
    return ratio, Usable(np.ones(len(top), bool)).mean_and_mcse(top - ratio * bottom)[1] / scale


def summarise(table: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Summarise any tidy table of estimates, one row for each combination of the `by` columns.

    The table needs truth, estimate, se, lower and upper. Rows within a group must be independent replicates.
    """
    by = [by] if isinstance(by, str) else list(by)
    if missing := [name for name in (*by, *REQUIRED) if name not in table]:
        raise InputError(f"The table has no column called {', '.join(missing)}.")
    if table.empty or not by:
        raise InputError("There is nothing to summarise: give at least one row, and one column to group by.")
    groups = table.groupby(by, sort=False, dropna=False)
    cell, place = groups.ngroup().to_numpy(), groups.cumcount().to_numpy()
    values = {}
    for name in table.columns.intersection([*REQUIRED, "limit"]):
        values[name] = np.full((groups.ngroups, place.max() + 1), np.nan)
        values[name][cell, place] = table[name]
    keys = {name: table[name].to_numpy()[place == 0] for name in by}
    return pd.DataFrame(Estimates(keys, values, np.bincount(cell)).measures())
