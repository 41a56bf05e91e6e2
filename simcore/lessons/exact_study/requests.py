"""What a Stan job is asked to do: a numbered list of datasets, each with its truth."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal, Self, get_args

import numpy as np

from simcore.core.inputs import DATASET_ROWS, Choice, InputError
from simcore.core.matrices import Array
from simcore.lessons.table2.study import OUTCOME, Table2
from simcore.sampling.rows import draw_rows
from simcore.sampling.streams import Purpose, stream
from simcore.sampling.worlds import world_of
from simcore.stan.posterior import Posterior, Priors

Kind = Literal["study", "calibration"]
MOST_FITS = 60_000
CALIBRATION = Table2(n=[500], replicates=200, worlds="fixed")  # its usual settings
CONFOUNDER = 5  # U's effect on the outcome in a confounded calibration


@dataclass(frozen=True)
class Request:
    """A `study` fits the Table 2 study's datasets with the published priors.

    A `calibration` keeps their predictors, with U → Z on, but draws the parameters from fixed priors and the outcome
    from the regression itself. There `confounded` says whether hidden U acts on the outcome too.
    """

    kind: Kind
    study: Table2

    def __post_init__(self) -> None:
        DATASET_ROWS(max(self.study.n))
        if self.total > MOST_FITS:
            raise InputError(
                f"That is {self.total:,} Stan fits, and the limit is {MOST_FITS:,}. Ask for fewer replicates."
            )

    def to_json(self) -> str:
        return json.dumps({"kind": self.kind, **asdict(self.study)}, sort_keys=True)

    @classmethod
    @lru_cache(maxsize=256)  # every stored job is read for every viewer
    def from_json(cls, text: str) -> Self:
        settings = json.loads(text)
        return cls(Choice("kind", get_args(Kind))(settings.pop("kind")), Table2(**settings))

    @cached_property
    def id(self) -> str:
        """The same for the same fits, in whatever order their sizes were listed."""
        study = self.study
        ordered = replace(study, n=sorted(study.n), confounded=sorted(study.confounded), controls=study.terms[1:])
        return hashlib.sha256(replace(self, study=ordered).to_json().encode()).hexdigest()[:12]

    @property
    def total(self) -> int:
        return self.study.datasets

    @property
    def parameters(self) -> tuple[str, ...]:
        return (*self.study.terms, "intercept", "sigma")

    def key(self, number: int) -> tuple[bool, int, int]:
        """Condition, n and replicate. The cells take turns, so a part-finished job covers them evenly."""
        replicate, cell = divmod(number, len(self.study.confounded) * len(self.study.n))
        condition, size = divmod(cell, len(self.study.n))
        return self.study.confounded[condition], self.study.n[size], replicate + 1

    def problem(self, confounded: bool, n: int, replicate: int) -> tuple[Posterior | None, Array]:
        """One dataset's posterior, if it can be fitted, and the truth of each parameter."""
        regression, seed = self.study.regression(confounded or self.kind == "calibration"), self.study.seed
        model, world = regression.model, world_of(regression.model, seed, replicate - 1)
        rows = np.hstack(list(draw_rows(model, world, n, seed, replicate - 1)))
        x, outcome = rows[[model.position[term] for term in regression.terms]], model.node(OUTCOME)
        if self.kind == "study":
            truth = np.append(regression.truth(world[:, None]), [outcome.intercept, outcome.noise_sd])
            return Posterior.of(x, rows[model.position[OUTCOME]]), truth

        rng, priors = stream(seed, Purpose.PRIOR, replicate), Priors(0, 1, np.ones(len(x)), 1)
        alpha, beta = rng.normal(priors.alpha_mean, priors.alpha_sd), rng.normal(0, priors.beta_sd)
        sigma, intercept = rng.exponential(1 / priors.sigma_rate), alpha - beta @ x.mean(axis=1)
        hidden = CONFOUNDER * (rows[model.position["U"]] - model.node("U").intercept) if confounded else 0
        y = intercept + beta @ x + hidden + sigma * rng.standard_normal(n)
        return Posterior.of(x, y, priors), np.append(beta, [intercept, sigma])


PRESETS = {
    "taste": Request("study", Table2(replicates=50)),
    "full": Request("study", Table2()),
    "calibration": Request("calibration", CALIBRATION),
}
