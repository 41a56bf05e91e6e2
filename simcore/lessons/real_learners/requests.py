"""The study as a job. One fit is one dataset, with every learner and estimator."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from simcore.lessons.real_learners.study import SHAPE, RealLearners
from simcore.runtime.jobs import request
from simcore.teaching.wording import counted

KIND = "learners"


@dataclass(frozen=True)
class Request(request.Request):
    STUDY: ClassVar = RealLearners
    FITTER: ClassVar = "simcore.lessons.real_learners.fitting"

    study: RealLearners

    def canonical(self) -> Self:
        """Standard errors are stored, and intervals are not, so another level needs no new fits."""
        n, cross_fit = sorted(self.study.n), sorted(self.study.cross_fit)
        return replace(self, study=replace(self.study, n=n, cross_fit=cross_fit, level=RealLearners.level))

    def key(self, number: int) -> tuple[int, int, int]:
        replicate, size = divmod(number, len(self.study.n))
        return 0, self.study.n[size], replicate + 1

    @property
    def shape(self) -> tuple[int, ...]:
        return SHAPE

    @property
    def rows_per_fit(self) -> int:
        return self.study.estimates_per_dataset

    @property
    def seconds_per_fit(self) -> float:
        return 1.6 + 1.2e-3 * float(np.mean(self.study.n))

    @property
    def description(self) -> str:
        study = self.study
        size = f"{counted(study.replicates, 'replicate')} at n = {' / '.join(f'{n:,}' for n in study.n)}"
        return ", ".join([size, *study.changes_from(RealLearners(), apart_from=("n", "replicates"))])


def request_for(study: RealLearners) -> Request:
    return Request(KIND, study).canonical()


KINDS = {KIND: Request}
PRESETS = {"taste": request_for(RealLearners(replicates=20)), "full": request_for(RealLearners())}
