"""What a Stan job is asked to do: a numbered list of datasets, each with its truth."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self, get_args

import numpy as np

from simcore.core.inputs import DATASET_ROWS
from simcore.core.matrices import Array
from simcore.lessons.table2.study import OUTCOME, Table2
from simcore.runtime.jobs import request
from simcore.sampling.rows import draw_rows
from simcore.sampling.streams import Purpose, stream
from simcore.sampling.worlds import world_of
from simcore.stan import toolchain
from simcore.stan.posterior import Posterior, Priors
from simcore.teaching.wording import counted

Kind = Literal["study", "calibration"]
CALIBRATION = Table2(n=[500], replicates=200, worlds="fixed")  # its usual settings
CONFOUNDER = 5  # U's effect on the outcome in a confounded calibration
COLUMNS = (
    *("truth", "estimate", "se", "lower", "upper", "ols_estimate", "ols_se", "ols_lower", "ols_upper"),
    *("rhat", "ess", "divergences", "treedepth_hits", "rank"),
)
RANKS = 200  # a rank is one of 0…199: how many of 199 draws lie below the truth


def flagged(results: Array) -> np.ndarray:
    """Whether fits (..., parameters, COLUMNS) fail the usual checks of the sampler."""
    rhat, ess, divergences, hits = (
        results[..., COLUMNS.index(name)] for name in ("rhat", "ess", "divergences", "treedepth_hits")
    )
    healthy = ((rhat <= 1.01) & (ess >= 400) & (divergences == 0) & (hits == 0)).all(axis=-1)
    return ~healthy & np.isfinite(results[..., 0, COLUMNS.index("estimate")])


@dataclass(frozen=True)
class Request(request.Request):
    """A `study` fits the Table 2 study's datasets with the published priors.

    A `calibration` keeps their predictors, with U → Z on, but draws the parameters from fixed priors and the outcome
    from the regression itself. There `confounded` says whether hidden U acts on the outcome too.
    """

    STUDY: ClassVar = Table2
    FITTER: ClassVar = "simcore.lessons.exact_study.sampler"

    kind: Kind
    study: Table2

    def __post_init__(self) -> None:
        DATASET_ROWS(max(self.study.n))
        super().__post_init__()

    def canonical(self) -> Self:
        study = self.study
        ordered = replace(study, n=sorted(study.n), confounded=sorted(study.confounded), controls=study.terms[1:])
        return replace(self, study=ordered)

    @classmethod
    def obstacle(cls) -> str:
        return "" if toolchain.ready() else toolchain.HOW_TO_INSTALL

    def environment(self) -> dict[str, str]:
        return super().environment() | {"NUISANCE_LAB_STAN": str(toolchain.folder())}

    @property
    def parameters(self) -> tuple[str, ...]:
        return (*self.study.terms, "intercept", "sigma")

    @property
    def shape(self) -> tuple[int, int]:
        """A dataset that could not be fitted has only its truth."""
        return len(self.parameters), len(COLUMNS)

    @property
    def rows_per_fit(self) -> int:
        return len(self.parameters)

    @property
    def seconds_per_fit(self) -> float:
        return 0.12 + 1.5e-7 * float(np.mean(self.study.n))

    @property
    def description(self) -> str:
        study = self.study
        kind, usual = ("Table 2", Table2()) if self.kind == "study" else ("Calibration", CALIBRATION)
        sizes = " / ".join(f"{n:,}" for n in study.n)
        parts = [f"{kind}: {counted(study.replicates, 'replicate')} at n = {sizes}"]
        parts += study.changes_from(usual, apart_from=("n", "replicates", "confounded"))
        if len(study.confounded) == 1:
            parts.append(f"only with {self.switched(study.confounded[0])}")
        return ", ".join(parts)

    def switched(self, on: bool) -> str:
        """One of the job's two conditions."""
        return f"{'U → Z' if self.kind == 'study' else 'U → Y'} {'on' if on else 'off'}"

    def keeps_draws(self, fit: request.Fit) -> bool:
        return fit.replicate == 1 or bool(flagged(fit.results))

    def key(self, number: int) -> tuple[bool, int, int]:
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


KINDS = dict.fromkeys(get_args(Kind), Request)
PRESETS = {
    "taste": Request("study", Table2(replicates=50)),
    "full": Request("study", Table2()),
    "calibration": Request("calibration", CALIBRATION),
}
