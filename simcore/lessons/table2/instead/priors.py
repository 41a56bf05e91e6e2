"""Two priors for Z's row, each applied to the fast path's least-squares fits at every n."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from simcore.core import inputs
from simcore.core.matrices import Array
from simcore.core.settings import Setting
from simcore.estimators.average_effect import wald
from simcore.lessons.table2.instead.charts import WITH, WITHOUT
from simcore.lessons.table2.study import ON_OUTCOME, Table2
from simcore.lessons.table2.tabs import CONDITIONS
from simcore.render.vega import pack
from simcore.studies.performance import Cell, Usable, wilson, with_mcse
from simcore.studies.study import Columns
from simcore.teaching import coverage
from simcore.teaching.wording import level_percent, number, percent

TERM = "Z"
TRUTH = ON_OUTCOME[TERM]
MOST_REPLICATES = 5000  # on a page, where every stop of both sliders is computed at once


class Posterior(NamedTuple):
    """Of Z's effect, given a least-squares fit."""

    of_data: Array  # its mean over that fit's estimate. The rest of the weight is on the prior's mean, 0
    sd: Array


def on_coefficient(se: Array, sd: float) -> Posterior:
    """With a N(0, sd) prior on the coefficient, flat priors on the other terms, and the noise as estimated."""
    of_data = sd**2 / (sd**2 + se**2)
    return Posterior(of_data, np.sqrt(of_data) * se)


def on_bias(se: Array, sd: float) -> Posterior:
    """With a flat prior on the effect, where the coefficient is the effect plus a bias that is N(0, sd)."""
    return Posterior(np.ones_like(se), np.sqrt(se**2 + sd**2))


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
    posterior: Callable[[Array, float], Posterior]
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


def along_the_sliders(study: Table2) -> dict[str, dict[float, WithPrior]]:
    """For a study of one condition: each prior's result at each of its stops, so that a move computes nothing."""
    fits = study.simulate().where(term=TERM)
    estimate, se, fitted = fits.values["estimate"], fits.values["se"], Usable(fits.fitted)
    biases = study.regression(study.confounded[0]).theory().bias[study.terms.index(TERM)]
    bias = float(np.sqrt(np.mean(biases**2)))
    failed = study.replicates - fitted.count
    left_out = f", less up to {failed.max():,} in which X never varied" if failed.any() else ""

    def measures(series: str, sd: float, values: Mapping[str, Array], prior_share: Array) -> Columns:
        """The few that are drawn. All of a summary's would take several times as long."""
        share, mcse = fitted.share((values["lower"] <= TRUTH) & (values["upper"] >= TRUTH))
        means = {
            "mean_estimate": values["estimate"],
            "mean_half_width": values["upper"] - values["estimate"],
            "prior_share": prior_share,
        }
        return {
            **{"series": np.full(len(share), series), "sd": np.full(len(share), sd), **fits.keys},
            **{"replicates": fitted.count, "failed": failed, "coverage": share, "coverage_mcse": mcse},
            **dict(zip(("coverage_low", "coverage_high"), wilson(share, fitted.size), strict=True)),
            **with_mcse({name: fitted.mean_and_mcse(each) for name, each in means.items()}),
        }

    plain = measures(WITHOUT, np.nan, fits.values, np.zeros_like(se))
    plain_cells = Cell.all_of(plain)

    def at(prior: Prior, sd: float) -> WithPrior:
        of_data, posterior_sd = prior.posterior(se, sd)
        own = measures(WITH, sd, wald(of_data * estimate, posterior_sd, study.level), 1 - of_data)
        both = {name: np.concatenate([plain[name], own[name]]) for name in plain}
        sentence = prior.about(Cell.all_of(own), plain_cells, sd, bias)
        if not bias and (plain["coverage_high"][-1] < study.level or plain["coverage_low"][-1] > study.level):
            sentence += f" Without a prior, the gap from {level_percent(study.level)} is this seed's luck."
        return WithPrior(pd.DataFrame(both), sentence, left_out, _curves(both, study.level))

    return {name: {sd: at(prior, sd) for sd in prior.stops} for name, prior in PRIORS.items()}


def _curves(summary: Columns, level: float) -> bytes:
    """The line of the coverage chart, which elsewhere is theory, here joins the simulated points."""
    centre, half = summary["mean_estimate"], summary["mean_half_width"]
    columns = {name: summary[name] for name in ("series", "n", "coverage", "coverage_low", "coverage_high")}
    columns |= {"expected_coverage": summary["coverage"], "level": np.full(len(half), level)}
    columns |= {"truth": np.full(len(half), TRUTH), "estimate": centre, "lower": centre - half, "upper": centre + half}
    return pack(columns)
