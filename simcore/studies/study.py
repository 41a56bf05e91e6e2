"""What every study shares: checked settings, a cached summary and the table of estimates."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from simcore.core.export import arrow
from simcore.core.inputs import InputError, Rule
from simcore.runtime.cache import cached
from simcore.studies.performance import Estimates

MOST_DATASETS = 20_000_000
MOST_ESTIMATES = 10_000_000  # rows of the per-replicate table, which is held whole
PART = 250_000  # datasets summarised together, unless one size has more

Progress = Callable[[float], object]  # told the share that is done
Columns = dict[str, NDArray]


def no_progress(share: float) -> None:
    pass


def portion(progress: Progress, start: float, size: float) -> Progress:
    """Progress for one stretch of a longer task."""
    return lambda share: progress(start + share * size)


class Study(ABC):
    """A frozen dataclass of settings. Subclasses give a rule for each, and simulate in parts of bounded size.

    Only the summaries of this package's own studies are cached.
    """

    RULES: ClassVar[Mapping[str, Rule[object]]]
    n: Sequence[int]
    replicates: int

    def __post_init__(self) -> None:
        for name, rule in self.RULES.items():
            object.__setattr__(self, name, rule(getattr(self, name)))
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
    def estimates_per_dataset(self) -> int: ...

    @property
    def slow(self) -> bool:
        """Whether it runs long enough to deserve a progress bar."""
        return self.datasets > PART

    @abstractmethod
    def parts(self, progress: Progress = no_progress) -> Iterator[Estimates]:
        """The results, some cells at a time."""

    @abstractmethod
    def theory(self) -> Columns:
        """Columns that need no simulation, in the order of the cells."""

    def measures(self, part: Estimates) -> Columns:
        return part.measures()

    def summary(self, progress: Progress = no_progress) -> pd.DataFrame:
        """One row a cell: each performance measure with its Monte Carlo error, beside the theory."""
        return self.summary_arrow(progress).to_pandas(use_threads=False)

    def summary_arrow(self, progress: Progress = no_progress) -> pa.Table:
        return cached(
            self, lambda: arrow(_join(list(map(self.measures, _merged(self.parts(progress))))) | self.theory())
        )

    def measures_and_first(self, count: int, progress: Progress = no_progress) -> tuple[Columns, Estimates]:
        """The simulated half of the summary, and each cell's first replicates, from one pass."""
        measures, firsts = [], []
        for part in _merged(self.parts(progress)):
            measures.append(self.measures(part))
            firsts.append(Estimates(part.keys, {name: array[:, :count].copy() for name, array in part.values.items()}))
        return _join(measures), _stack(firsts)

    def simulate(self, progress: Progress = no_progress) -> Estimates:
        """All results as arrays (cells, replicates)."""
        if (rows := self.datasets * self.estimates_per_dataset) > MOST_ESTIMATES:
            raise InputError(
                f"That is {rows:,} estimates, and the limit for listing them is {MOST_ESTIMATES:,}. "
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
