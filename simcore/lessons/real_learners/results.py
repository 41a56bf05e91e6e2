"""A job's stored fits as tables, whether or not it has finished."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simcore.lessons.real_learners.requests import Request
from simcore.lessons.real_learners.study import SHAPE, RealLearners
from simcore.runtime.jobs.store import Job, Store
from simcore.studies.performance import Estimates


@dataclass(frozen=True)
class Results:
    study: RealLearners
    by_cell: Estimates  # with NaN for the fits still to come

    @classmethod
    def of(cls, job: Job[Request], study: RealLearners | None = None) -> "Results":
        """`study` may differ from the job's own in its level, and in the order of its lists."""
        study, (keys, values) = study or job.request.study, Store().fits(job)
        size, replicate = np.array([study.n.index(n) for n in keys[:, 2]], int), keys[:, 3]
        padded = np.full((len(study.n), replicate.max(initial=1), *SHAPE), np.nan)
        padded[size, replicate - 1] = values
        return cls(study, study.by_cell(padded, np.bincount(size, minlength=len(study.n))))

    def estimates(self) -> pd.DataFrame:
        """One row for each cell and finished replicate."""
        return self.by_cell.table().dropna(subset="estimate", ignore_index=True)

    def summary(self) -> pd.DataFrame:
        return pd.DataFrame(self.study.measures(self.by_cell))


def every_fit(job: Job[Request]) -> pd.DataFrame:
    return Results.of(job).estimates()
