"""Four remedies, one in sight at a time."""

from collections.abc import Callable
from dataclasses import replace

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.lessons.table2.instead import charts, priors, report, weights
from simcore.lessons.table2.study import CONTROLS
from simcore.lessons.table2.weighting import DRAWS, LARGEST_N
from simcore.teaching.page import Page, Tab
from simcore.teaching.wording import counted, level_percent


def one_row(page: Page) -> None:
    n = page["n"]
    found = page.compute(report.better_table, page.study, n, page["confounded"], page["dataset"], slow=n > 100_000)
    page.prose(found.sentence)
    page.html(found.html)
    with page.row():
        page.dataset_chooser()


def weighting(page: Page) -> None:
    study = weights.study_at(page.study, page["n"], page["confounded"])
    if page["n"] > LARGEST_N:
        page.prose(f"Weighting needs real rows, so it stops at **n = {LARGEST_N:,}**, which is what you see here.")
    found = page.compute(weights.compared, study, slow=study.slow)
    if found is None:
        page.prose("No dataset could be fitted. Raise the sample size or the number of replicates.")
        return
    intervals, balance = page.columns(3, 2)
    with intervals:
        page.prose(found.about_intervals)
        page.html(found.table)
    with balance:
        page.prose(found.about_balance)
        alt = "Each control's mean gap between the treated and the untreated, before and after weighting."
        page.chart(charts.balance_spec(found.controls), alt, balance=found.balance)
    page.caption(
        "A row weighs 1/(its chance of the X that it got), from a logistic model. The middle two methods differ only "
        f"in their standard errors. The Bayesian one draws {DRAWS} sets of weights from the model's posterior (flat "
        "prior, normal approximation), and combines them by Rubin's rules. ± is one Monte Carlo error, and a bar two."
    )
    with page.row():
        page.download("Download this summary", "table2-weighting", found.summary)
        page.download("Download each replicate", "table2-weighting-estimates", study.estimates, study.estimate_rows)


def _prior(page: Page, prior: priors.Prior) -> None:
    if priors.TERM not in page.study.controls:
        page.prose(f"This prior is about {priors.TERM}'s row, and the page's regression leaves {priors.TERM} out.")
        page.button("Restore all four controls", controls=CONTROLS)
        return
    replicates = min(page.study.replicates, priors.MOST_REPLICATES)
    study = replace(page.study, confounded=[page["confounded"]], replicates=replicates)
    every_sd = page.compute(priors.along_the_sliders, study)[prior.name]
    slider, words = page.columns(1, 2)
    with slider:
        found = every_sd[page.scale(prior.name, prior.label, prior.stops)]
    with words:
        page.prose(found.sentence)
    intervals, coverage = page.columns(1, 1)
    with intervals:
        alt = "The average interval for Z against sample size, without the prior and with it."
        page.chart(charts.interval_spec(), alt, curves=found.curves)
    with coverage:
        alt = "Coverage for Z against sample size, without the prior and with it."
        page.chart(charts.coverage_spec(), alt, curves=found.curves)
    page.caption(
        f"{prior.method} Dashed: Z's direct effect, 0, and the promised {level_percent(study.level)}. From "
        f"{counted(study.replicates, 'dataset')} at each n{found.left_out}. The chosen n has a 95% Monte Carlo bar."
    )
    page.download("Download these curves", f"table2-{prior.name.replace('_', '-')}", found.summary)


REMEDIES: dict[str, tuple[str, Callable[[Page], None]]] = {
    "row": ("Report one row", one_row),
    "weighting": ("Weighting", weighting),
    "prior": ("A prior on Z", lambda page: _prior(page, priors.ORDINARY)),
    "bias": ("A prior on the bias", lambda page: _prior(page, priors.ON_BIAS)),
}


def instead(page: Page) -> None:
    """Weighting takes seconds at each n, so a published file goes without."""
    offered = {name: label for name, (label, _) in REMEDIES.items() if page.has_server or name != "weighting"}
    _, draw = REMEDIES[page.choice("remedy", "Remedy", offered)]
    draw(page)


TAB = Tab(
    "What to do instead",
    instead,
    remedy=Setting("row", inputs.Choice("remedy", list(REMEDIES))),
    prior_sd=priors.ORDINARY.setting,
    bias_sd=priors.ON_BIAS.setting,
)
