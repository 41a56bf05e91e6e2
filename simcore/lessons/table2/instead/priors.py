"""Two priors for Z's row, each applied to the fast path's least-squares fits at every n."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simcore.core import inputs
from simcore.core.matrices import Array
from simcore.core.settings import Setting
from simcore.estimators.average_effect import Effect, wald
from simcore.lessons.table2.instead.charts import WITH, WITHOUT
from simcore.lessons.table2.study import ON_OUTCOME, Table2
from simcore.lessons.table2.tabs import CONDITIONS
from simcore.render.vega import pack
from simcore.studies.performance import REQUIRED, Cell, Estimates, Usable, with_mcse
from simcore.teaching import coverage
from simcore.teaching.wording import number, percent

TERM = "Z"


def on_coefficient(estimate: Array, se: Array, sd: float) -> Effect:
    """The posterior's mean and SD, with a N(0, sd) prior, flat priors on the other terms and the noise as estimated."""
    weight = sd**2 / (sd**2 + se**2)  # of the data
    return Effect(weight * estimate, np.sqrt(weight) * se)


def on_bias(estimate: Array, se: Array, sd: float) -> Effect:
    """The same with a flat prior on the effect, where the coefficient is the effect plus a bias that is N(0, sd)."""
    return Effect(estimate, np.hypot(se, sd))


def about_ordinary(cells: list[Cell], plain: list[Cell], sd: float, bias: float) -> str:
    """`cells` have the prior and `plain` do not, by increasing n. `bias` is its root mean square over worlds."""
    first, last = cells[0], cells[-1]
    text = "**The data overrule an ordinary [[prior]] as n grows,** even this one, which is centred on the truth."
    text += (
        f" Its share of the estimate goes from {percent(first.prior_share)} at n = {first.n:,} to "
        f"{percent(last.prior_share)} at n = {last.n:,}, where coverage is {coverage.quoted(last)} with it and "
        f"{coverage.quoted(plain[-1])} without."
    )
    return text if bias else f"{text} Here, with {CONDITIONS[last.confounded]}, Z has no bias to repair."


def about_bias(cells: list[Cell], plain: list[Cell], sd: float, bias: float) -> str:
    last = cells[-1]
    text = (
        f"**No data can overrule a [[prior]] on the bias.** At n = {last.n:,} the interval is still "
        f"±{number(last.mean_half_width, 2)}, and coverage is {coverage.quoted(last)}."
    )
    if not bias:
        return f"{text} Here, with {CONDITIONS[last.confounded]}, Z has no bias, so τ only widens a sound interval."
    return (
        f"{text} It is only as good as the guess: τ is {sd:g}, and the real bias, which no analyst sees, has a root "
        f"mean square of {number(bias, 2)}."
    )


@dataclass(frozen=True)
class Prior:
    name: str  # of its SD, in a link
    label: str
    stops: tuple[float, ...]
    start: float
    posterior: Callable[[Array, Array, float], Effect]
    about: Callable[[list[Cell], list[Cell], float, float], str]
    method: str

    @property
    def setting(self) -> Setting:
        return Setting(self.start, inputs.Choice(self.name, self.stops))


ORDINARY = Prior(
    "prior_sd",
    "SD of the prior on Z's coefficient",
    (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1),
    0.05,
    on_coefficient,
    about_ordinary,
    "The prior is normal around 0. The others are flat, and the noise is as estimated.",
)
ON_BIAS = Prior(
    "bias_sd",
    "τ, the SD of the prior on Z's bias",
    (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1),
    0.2,
    on_bias,
    about_bias,
    "The prior is normal around 0, so the interval is the estimate ± z·√(SE² + τ²).",
)
PRIORS = {prior.name: prior for prior in (ORDINARY, ON_BIAS)}


@dataclass(frozen=True)
class WithPrior:
    summary: pd.DataFrame
    sentence: str
    left_out: str
    curves: bytes


def along_the_slider(study: Table2, name: str) -> dict[float, WithPrior]:
    """For a study of one condition: the result at each of the prior's stops, so that a move computes nothing."""
    prior, fits = PRIORS[name], study.simulate().where(term=TERM)
    truth, estimate, se = (fits.values[column] for column in ("truth", "estimate", "se"))
    biases = study.regression(study.confounded[0]).theory().bias[study.terms.index(TERM)]
    bias = float(np.sqrt(np.mean(biases**2)))
    without = Estimates(fits.keys, {column: fits.values[column] for column in REQUIRED})
    plain = pd.DataFrame({"series": WITHOUT, **without.measures()})
    failed = plain.failed.max()
    left_out = f", less up to {failed:,} in which X never varied" if failed else ""

    def at(sd: float) -> WithPrior:
        posterior = Estimates(fits.keys, {"truth": truth, **wald(*prior.posterior(estimate, se, sd), study.level)})
        share = Usable(fits.fitted).mean_and_mcse(1 - prior.posterior(np.ones_like(se), se, sd).estimate)
        own = pd.DataFrame({"series": WITH, **posterior.measures(), name: sd, **with_mcse({"prior_share": share})})
        summary = pd.concat([plain, own], ignore_index=True)
        sentence = prior.about(Cell.all_of(own), Cell.all_of(plain), sd, bias)
        return WithPrior(summary, sentence, left_out, _curves(summary, study.level))

    return {sd: at(sd) for sd in prior.stops}


def _curves(summary: pd.DataFrame, level: float) -> bytes:
    """The line of the coverage chart, which elsewhere is theory, here joins the simulated points."""
    truth = np.full(len(summary), ON_OUTCOME[TERM])
    centre, half = truth + summary.bias.to_numpy(), summary.mean_half_width.to_numpy()
    columns = {name: summary[name] for name in ("series", "n", "coverage", "coverage_low", "coverage_high")}
    columns |= {"expected_coverage": summary.coverage, "level": np.full(len(summary), level)}
    return pack(columns | {"truth": truth, "estimate": centre, "lower": centre - half, "upper": centre + half})
