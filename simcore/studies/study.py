"""What every study shares: checked settings, a cached summary and the table of estimates."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from simcore.core import inputs
from simcore.core.export import arrow
from simcore.core.inputs import InputError, Rule
from simcore.core.settings import Setting, setting
from simcore.runtime.cache import cached
from simcore.studies.performance import Estimates

MOST_DATASETS = 20_000_000
MOST_ESTIMATES = 10_000_000  # rows of the per-replicate table, which is held whole
PART = 250_000  # datasets summarised together, unless one size has more

MEASURES = ("replicates", "failed", "coverage", "bias", "empirical_sd", "model_se", "rmse")
COMMON = {  # a study gives these their defaults
    "replicates": Setting(
        None, inputs.REPLICATES, "Replicates", "Datasets in each cell.", 100, "{:,} replicates".format
    ),
    "seed": Setting(None, inputs.SEED, "Seed", "The same seed gives the same numbers, wherever you run it.", 1),
    "level": Setting(
        None, inputs.LEVEL, "Interval level", "Such as 0.9.", 0.01, lambda level: f"{100 * level:.12g}% intervals"
    ),
}

Progress = Callable[[float], object]  # told the share that is done
Columns = dict[str, NDArray]


def sizes(default: Sequence[int], each: Rule[int]) -> Any:
    """A study's field `n`."""
    return setting(default, inputs.Several("n", each), "Sample size", "Sample sizes, as a comma list.")


def no_progress(share: float) -> None:
    pass


def portion(progress: Progress, start: float, size: float) -> Progress:
    """Progress for one stretch of a longer task."""
    return lambda share: progress(start + share * size)


class Study(ABC):
    """A frozen dataclass of settings. Each is a `setting` or one of COMMON. It simulates in parts of bounded size.

    Only the summaries of this package's own studies are cached.
    """

    KEYS: ClassVar[tuple[str, ...]]  # the columns that name a cell. The last tells one dataset's estimates apart
    WITHOUT_INTERVAL: ClassVar[tuple[str, ...]] = ()  # panels that have an estimate, but no valid standard error
    n: Sequence[int]
    replicates: int
    seed: int
    level: float

    @classmethod
    @cache
    def settings(cls) -> dict[str, Setting]:
        """A subclass that gives a field a new default keeps its rule."""
        declared, fields = dict(COMMON), dict[str, Any]()
        for kind in reversed(cls.__mro__):
            fields = vars(kind).get("__dataclass_fields__", fields)
            declared |= {name: each.metadata["setting"] for name, each in fields.items() if "setting" in each.metadata}
        return {
            name: replace(declared[name], default=each.default) for name, each in fields.items() if name in declared
        }

    def __post_init__(self) -> None:
        for name, each in self.settings().items():
            object.__setattr__(self, name, each.rule(getattr(self, name)))
        if self.datasets > MOST_DATASETS:
            raise InputError(
                f"That is {self.datasets:,} datasets, and the limit is {MOST_DATASETS:,}. "
                "Ask for fewer replicates or sizes."
            )

    @property
    @abstractmethod
    def datasets(self) -> int:
        """How many datasets the study draws."""

    @property
    @abstractmethod
    def panels(self) -> Sequence[str]:
        """The values of the last key."""

    @property
    def estimates_per_dataset(self) -> int:
        return len(self.panels)

    @property
    def estimate_rows(self) -> int:
        return self.datasets * self.estimates_per_dataset

    @property
    def slow(self) -> bool:
        """Whether it runs long enough to deserve a progress bar."""
        return self.datasets > PART

    @abstractmethod
    def parts(self, progress: Progress = no_progress) -> Iterator[Estimates]:
        """The results, some cells at a time."""

    def theory(self) -> Columns:
        """Columns that need no simulation, with the keys of the cells that they are for."""
        return {}

    @property
    def main_columns(self) -> list[str]:
        """Those of the summary that the command's aligned table has room for."""
        return [*self.KEYS, *MEASURES]

    def abridged(self, summary: Columns) -> Columns:
        """The summary as a page keeps it."""
        return summary

    def changes_from(self, *others: "Study", apart_from: Sequence[str] = ()) -> list[str]:
        """A phrase for each setting in which it differs from any of the others."""
        settings = {name: each for name, each in self.settings().items() if name not in apart_from}
        changed = (name for name in settings if any(getattr(self, name) != getattr(each, name) for each in others))
        return [settings[name].words(name, getattr(self, name)) for name in changed]

    def measures(self, part: Estimates) -> Columns:
        return part.measures()

    def summary(self, progress: Progress = no_progress) -> pd.DataFrame:
        """One row a cell: each performance measure with its Monte Carlo error, beside the theory."""
        return self.summary_arrow(progress).to_pandas(use_threads=False)

    def summary_arrow(self, progress: Progress = no_progress) -> pa.Table:
        def compute() -> pa.Table:
            measures = _join(list(map(self.measures, _merged(self.parts(progress)))))
            return arrow(joined(measures, self.theory(), self.KEYS))

        return cached(self, compute)

    def measures_and_first(self, count: int, progress: Progress = no_progress) -> tuple[Columns, Estimates]:
        """The simulated half of the summary, and each cell's first replicates, from one pass."""
        measures, firsts = [], []
        for part in _merged(self.parts(progress)):
            measures.append(self.measures(part))
            firsts.append(Estimates(part.keys, {name: array[:, :count].copy() for name, array in part.values.items()}))
        return _join(measures), _stack(firsts)

    def simulate(self, progress: Progress = no_progress) -> Estimates:
        """All results as arrays (cells, replicates)."""
        if self.estimate_rows > MOST_ESTIMATES:
            raise InputError(
                f"That is {self.estimate_rows:,} estimates, and the limit for listing them is {MOST_ESTIMATES:,}. "
                "Ask for fewer replicates or sizes, or for the summary."
            )
        return _stack(list(self.parts(progress)))

    def estimates(self, progress: Progress = no_progress) -> pd.DataFrame:
        """One row for each cell and replicate, with its truth."""
        return self.simulate(progress).table()

    def size_groups(self) -> list[Sequence[int]]:
        """The sizes, in groups small enough to hold at once."""
        step = max(1, 5 * PART // (self.replicates * self.estimates_per_dataset))
        return [self.n[i : i + step] for i in range(0, len(self.n), step)]


def grid(**keys: Sequence[object]) -> Columns:
    """Key columns for every combination of these values. The last varies fastest."""
    return dict(zip(keys, map(np.array, zip(*product(*keys.values()), strict=True)), strict=True))


def joined(measures: Columns, theory: Columns, keys: Sequence[str]) -> Columns:
    """Theory beside the measures of the cell with the same keys. A cell that it leaves out gets NaN."""
    if not theory:
        return measures
    cells, known = ([*zip(*(side[key].tolist() for key in keys), strict=True)] for side in (measures, theory))
    if stray := set(known) - set(cells):
        raise InputError(f"The theory is for a cell that was not simulated: {min(stray)}.")
    if clash := set(theory) & set(measures) - set(keys):
        raise InputError(f"The theory's column {inputs.quote(min(clash))} would replace a simulated one.")
    place = {cell: i for i, cell in enumerate(known)}
    rows = np.array([place.get(cell, -1) for cell in cells])
    columns = {name: column[rows] for name, column in theory.items() if name not in keys}
    if (rows < 0).any():
        columns = {name: np.where(rows < 0, np.nan, column) for name, column in columns.items()}
    return measures | columns


def _merged(parts: Iterator[Estimates]) -> Iterator[Estimates]:
    """Small parts joined, since summarising has a fixed cost for each."""
    waiting: list[Estimates] = []
    for part in parts:
        waiting.append(part)
        if sum(each.values["estimate"].size for each in waiting) > 30_000:
            yield _stack(waiting)
            waiting.clear()
        del part  # before the next is drawn
    if waiting:
        yield _stack(waiting)


def _stack(parts: Sequence[Estimates]) -> Estimates:
    return Estimates(_join([part.keys for part in parts]), _join([part.values for part in parts]))


def _join(parts: Sequence[Mapping[str, NDArray]]) -> Columns:
    if len(parts) == 1:
        return dict(parts[0])
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
