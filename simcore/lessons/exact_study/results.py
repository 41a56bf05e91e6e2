"""A job's stored fits as tables, whether or not it has finished."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from simcore.core.matrices import Array
from simcore.lessons.exact_study.requests import COLUMNS, RANKS, Request, flagged
from simcore.runtime.jobs.store import Job, Store
from simcore.studies.performance import REQUIRED, Estimates, Usable, with_mcse
from simcore.studies.study import grid

BINS = 10


@dataclass(frozen=True)
class Results:
    request: Request
    keys: np.ndarray  # (fits, 4): number, condition, n and replicate
    values: Array  # (fits, parameters, COLUMNS)

    @classmethod
    def of(cls, job: Job[Request], store: Store) -> "Results":
        return cls(job.request, *store.fits(job))

    def estimates(self, terms_only: bool = False) -> pd.DataFrame:
        """One row for each fit and parameter: the posterior, least squares on the same rows, and diagnostics."""
        names = self.request.study.terms if terms_only else self.request.parameters
        _, confounded, n, replicate = np.repeat(self.keys, len(names), axis=0).T
        keys = {"confounded": confounded == 1, "n": n, "term": np.tile(names, len(self.keys)), "replicate": replicate}
        values = dict(zip(COLUMNS, self.values[:, : len(names)].reshape(-1, len(COLUMNS)).T, strict=True))
        return pd.DataFrame(keys | values | {"flagged": np.repeat(flagged(self.values), len(names))})

    def _by_cell(self) -> tuple[Estimates, dict[str, Array]]:
        """Every column as (cells, replicates), with NaN for the fits still to come."""
        study, (_, confounded, n, replicate) = self.request.study, self.keys.T
        place = {cell: i for i, cell in enumerate(product(study.confounded, study.n))}
        cell = np.array([place[key] for key in zip(confounded, n, strict=True)], int)
        stored = dict(zip(COLUMNS, np.moveaxis(self.values[:, : len(study.terms)], -1, 0), strict=True))
        columns = {}
        for name, values in (stored | {"flagged": flagged(self.values)[:, None]}).items():
            padded = np.full((len(place), len(study.terms), replicate.max(initial=1)), np.nan)
            padded[cell, :, replicate - 1] = values
            columns[name] = padded.reshape(-1, padded.shape[-1])
        keys = grid(confounded=study.confounded, n=study.n, term=study.terms)
        attempted = np.isfinite(columns["truth"]).sum(axis=1)
        return Estimates(keys, {name: columns[name] for name in REQUIRED}, attempted), columns

    def summary(self) -> pd.DataFrame:
        """The usual measures of the posterior mean and interval. Flagged fits are counted, and stay in."""
        hmc, columns = self._by_cell()
        ols = Estimates(hmc.keys, {name: columns.get(f"ols_{name}", columns[name]) for name in REQUIRED})
        usable = Usable(hmc.fitted)
        beside = {
            "ols_coverage": usable.share(ols.covers()),
            "agreement_share": usable.share(ols.covers() == hmc.covers()),
        }
        table = hmc.measures() | with_mcse(beside) | {"flagged": (columns["flagged"] == 1).sum(axis=1)}
        if self.request.kind == "calibration":
            table["uniformity_p"] = uniformity(_histograms(columns["rank"]))
        return pd.DataFrame(table)

    def histograms(self) -> pd.DataFrame:
        """For each cell, how many ranks of the truth fall in each of BINS equal bins."""
        hmc, columns = self._by_cell()
        table = pd.DataFrame({name: np.repeat(key, BINS) for name, key in hmc.keys.items()})
        counts = _histograms(columns["rank"])
        return table.assign(
            bin=np.tile(range(BINS), len(counts)), count=counts.ravel(), fits=counts.sum(axis=1).repeat(BINS)
        )

    def diagnostics(self) -> dict[str, float]:
        column = dict(zip(COLUMNS, np.moveaxis(self.values, -1, 0), strict=True))
        return {
            "fitted": np.isfinite(column["estimate"][:, 0]).sum(),
            "failed": np.isnan(column["estimate"][:, 0]).sum(),
            "flagged": flagged(self.values).sum(),
            "largest_rhat": np.fmax.reduce(column["rhat"], axis=None, initial=np.nan),
            "smallest_ess": np.fmin.reduce(column["ess"], axis=None, initial=np.nan),
            "divergences": np.nansum(column["divergences"][:, 0]),
            "treedepth_hits": np.nansum(column["treedepth_hits"][:, 0]),
        }


def _histograms(ranks: Array) -> np.ndarray:
    return (np.floor(ranks * BINS / RANKS)[..., None] == np.arange(BINS)).sum(axis=1)


def uniformity(counts: np.ndarray) -> Array:
    """The chi-square p-value of each histogram against a flat one. NaN with under five ranks expected in a bin."""
    expected = counts.mean(axis=1, keepdims=True)
    expected = np.where(expected >= 5, expected, np.nan)
    return chdtrc(BINS - 1, ((counts - expected) ** 2 / expected).sum(axis=1))
