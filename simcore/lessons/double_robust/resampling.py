"""The bootstrap of a study's datasets. The rows that it resamples are those that `dataset` returns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from simcore.core.matrices import Array
from simcore.estimators.average_effect import Estimator
from simcore.estimators.bootstrap import RESAMPLES, cell_totals, spread_of, times_drawn
from simcore.estimators.nuisance import Design
from simcore.lessons.double_robust.batch import Batch
from simcore.lessons.double_robust.kang_schafer import KangSchafer
from simcore.lessons.double_robust.patterns import Patterns
from simcore.sampling.cells import Cells

DATASETS = 25  # whose resamples are fitted together, as cells
ROWS = 100_000  # of resamples that are fitted together, as rows


def standard_errors(
    process: Patterns | KangSchafer, n: int, replicates: int, seed: int, bound: float, names: Sequence[Estimator]
) -> Iterator[tuple[Array, Array]]:
    """A few datasets at a time, the SD of each estimate over the resamples, and the share of them that failed.

    Both are (propensity, outcome, estimator, datasets).
    """
    times, batches = times_drawn(n, seed), process.draw(n, replicates, seed)
    groups = _as_cells(process, batches, seed, times) if isinstance(process, Patterns) else _as_rows(batches, times)
    for group in groups:
        with np.errstate(invalid="ignore", divide="ignore"):  # a resample may lack an arm, and then fails
            estimates = np.concatenate([batch.estimate(bound, names)[0][..., 0, :] for batch in group], axis=-1)
        se, failed = spread_of(estimates.reshape(*estimates.shape[:3], -1, RESAMPLES))
        yield se, failed / RESAMPLES


def _as_cells(process: Patterns, batches: Iterator[Batch], seed: int, times: Iterator[Array]) -> Iterator[list[Batch]]:
    """Each resample is summed into the process's cells."""
    replicate = 0
    for cells in (batch.cells for batch in batches):
        size, width = cells.mean.shape
        for start in range(0, size, DATASETS):
            totals = []
            for i in range(start, min(start + DATASETS, size)):
                totals.append(cell_totals(*process.rows(cells, i, seed, replicate), width, next(times)))
                replicate += 1
            count, total = np.concatenate(totals, axis=-1).mT
            yield [process.batch(Cells(count, cells.treated, total / np.maximum(count, 1), np.zeros(width)))]


def _as_rows(batches: Iterator[Batch], times: Iterator[Array]) -> Iterator[list[Batch]]:
    """Each row is a cell, whose count is the number of times that it was drawn."""
    for batch in batches:
        for i, (treated, y) in enumerate(zip(batch.cells.treated, batch.cells.mean, strict=True)):
            propensity = {model: Design(design.columns[i]) for model, design in batch.propensity.items()}
            outcome = {model: replace(terms, observed=terms.observed[i]) for model, terms in batch.outcome.items()}
            counts = np.array_split(np.ascontiguousarray(next(times).T), 1 + len(y) * RESAMPLES // ROWS)
            resampled = (Cells(count, treated, np.broadcast_to(y, count.shape), batch.cells.spread) for count in counts)
            yield [Batch(cells, propensity, outcome) for cells in resampled]
