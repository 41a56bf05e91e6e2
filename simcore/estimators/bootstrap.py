"""The bootstrap: resample a dataset's rows with replacement, refit, and take the SD of the estimates."""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from simcore.core.matrices import Array
from simcore.sampling.streams import Purpose, stream

RESAMPLES = 200
FEWEST = 20  # fitted resamples, below which their SD is not used
SHARED = 100  # rows for each dataset that shares one set of resamples
CHUNK = 40_000  # rows that are drawn together, unless one resample has more


def resamples(n: int, seed: int, group: int = 0) -> Iterator[NDArray[np.int64]]:
    """Row numbers, some resamples at a time: (resamples, n)."""
    rng, step = stream(seed, Purpose.RESAMPLE, n, group), max(1, CHUNK // n)
    for done in range(0, RESAMPLES, step):
        yield rng.integers(n, size=(min(step, RESAMPLES - done), n))


def times_drawn(n: int, seed: int) -> Iterator[Array]:
    """For one replicate after another, how often each resample draws each row: (rows, RESAMPLES).

    Drawing these is most of the cost, so n/100 consecutive replicates share them. Their rows are in random order, so
    each still gets an ordinary bootstrap. Their standard errors then correlate by about 1.5/n, which adds under 1% to
    the Monte Carlo error of a mean.
    """
    for group in itertools.count():
        times = np.concatenate([tally(rows) for rows in resamples(n, seed, group)]).T.astype(float, "C")
        yield from [times] * max(1, n // SHARED)


def tally(rows: NDArray[np.int64]) -> NDArray[np.intp]:
    """How often each resample has each row: (resamples, n)."""
    places = rows + np.arange(0, rows.size, rows.shape[1])[:, None]
    return np.bincount(places.ravel(), minlength=rows.size).reshape(rows.shape)


def cell_totals(cell: NDArray[np.intp], y: Array, cells: int, times: Array) -> Array:
    """Each resample's count and sum of y in each cell, (2, cells, RESAMPLES). Estimates depend on nothing else."""
    from scipy.sparse import csc_array

    values, places = np.column_stack([np.ones(len(y)), y]), np.column_stack([cell, cells + cell])
    summing = csc_array((values.ravel(), places.ravel(), np.arange(0, values.size + 1, 2)), (2 * cells, len(y)))
    return (summing @ times).reshape(2, cells, -1)


def spread_of(estimates: Array) -> tuple[Array, NDArray[np.intp]]:
    """Along the last axis, the SD of the resamples that could be fitted, and the number that could not."""
    fitted = np.isfinite(estimates)
    count = fitted.sum(axis=-1)
    size = np.where(count >= FEWEST, count, np.nan)
    deviation = np.where(fitted, estimates - (estimates.sum(axis=-1, where=fitted) / size)[..., None], 0)
    return np.sqrt(np.vecdot(deviation, deviation) / (size - 1)), estimates.shape[-1] - count
