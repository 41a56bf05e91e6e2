"""The Table 2 lesson's tabs, top to bottom."""

from functools import partial

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.lessons.table2 import tabs
from simcore.lessons.table2.instead import outline as instead
from simcore.lessons.table2.study import CONTROLS, TERMS, TREATMENT
from simcore.render.curves import error_spec
from simcore.teaching.page import DATASET, Page, Tab
from simcore.teaching.tabs import numbers


def one_dataset(page: Page) -> None:
    study, n, confounded = page.study, page["n"], page["confounded"]
    if not page.guided:
        page.prose(
            "A paper's second table usually prints every coefficient of its main regression, and reading them all as "
            "effects is the [[Table 2 fallacy]]. Here an analyst regresses the outcome Y on the treatment X and "
            "its controls. Which rows would you believe?"
        )
    replicate = page["dataset"]
    with page.row():
        page.dataset_chooser()
        if not page.guided:
            page.toggle("reveal", "Reveal the truth")
    if (fit := page.compute(tabs.one_dataset, study, n, confounded, replicate, slow=n > 100_000)) is None:
        page.prose("This dataset cannot be fitted: X is the same in every row. Try a larger n.")
        return
    page.html(fit.revealed if page["reveal"] else fit.printed)
    if page["reveal"]:
        page.prose(fit.sentence)
    if page.guided:
        return
    if page["reveal"]:
        page.prose(
            "Each row is judged against its [[direct effect]], which here is its coefficient in the equation that made "
            "Y. Only for X is that also its [[total effect]]: the controls act through X too."
        )
    with page.row():
        page.download("Download this table", f"table2-regression-{replicate}", fit.table)
        page.download(
            "Download its rows", f"table2-dataset-{replicate}", partial(study.dataset, n, confounded, replicate), n
        )


def why(page: Page) -> None:
    study, confounded = page.study, page["confounded"]
    page.prose(
        "An [[open path]] between a term and Y carries association. Adjusting for a variable on the path "
        "blocks it, unless two arrowheads meet there (a [[collider]]): then adjusting opens it. To "
        "[[identify]] an effect, block every path that is not causal."
    )
    picture, words = page.columns(1, 1)
    with words:
        term = page.choice("term", "Term", {term: term for term in study.terms})
        page.prose(page.compute(tabs.why, study, confounded, term))
        if term != TREATMENT:
            page.prose(page.compute(tabs.why, study, confounded, TREATMENT))
    with picture:
        page.live(page.compute(tabs.why_graph, study, confounded, term), "why-graph")
        page.caption("Blue: the effect we want. Thick orange: a path that biases it. Square: held fixed.")

    if page.has_server:
        leave_out(page)


def leave_out(page: Page) -> None:
    page.prose("**Leave controls out**, and bias can reach X too. Start by dropping all four, then add them back.")
    with page.row():
        page.members("controls", CONTROLS)
        page.button("Drop all four", controls=())
        page.button("Restore all four", controls=CONTROLS)
    page.intervals("why")
    page.live(page.screen.conclusion, "why-conclusion")


def how_wrong(page: Page) -> None:
    study, screen, n, confounded = page.study, page.screen, page["n"], page["confounded"]
    found = page.compute(tabs.how_wrong, screen, confounded, key=(study, confounded))
    page.prose(found.sentence)
    spec = error_spec(tuple(tabs.CONDITIONS.values()), tabs.SPAN, found.domain)
    for term, column in zip(study.terms, page.columns(*[1] * len(study.terms)), strict=True):
        with column:
            alt = f"Mean absolute error and interval half-width for {term}, against sample size."
            page.chart(spec | {"title": term}, alt, errors=found.errors[term])
    page.caption(
        "Solid: mean absolute error over all datasets, ± two Monte Carlo errors. Dashed: the intervals' half-width. "
        "Errors are absolute because those of different worlds have different signs, and would cancel."
    )
    page.html(page.compute(tabs.errors_table, screen, n, key=(study, n)))
    page.download("Download for every n", "table2-summary", screen.summary)


def published(page: Page) -> None:
    page.prose(
        "A. Jordan Nafa (2022), [These Are Not the Effects You Are Looking For]"
        "(https://www.ajordannafa.com/blog/2022/statistical-adjustment-interpretation/), fitted a Bayesian model to "
        "3,000 datasets. We run his design here by least squares. Of this page's settings, only the seed applies."
    )
    run = page.compute(tabs.published_study, page.study.seed)
    page.prose(run.sentence)
    page.html(run.misses_html)
    page.html(run.cells_html)
    page.caption(
        "± is one Monte Carlo standard error. The source's “error of magnitude” is the mean absolute error of the "
        "intervals that missed. Published figures are aggregated from Nafa's saved results (CC BY-SA 4.0)."
    )
    with page.row():
        page.download("Download the cells", "table2-published", run.cells)
        page.download("Download the miss rates", "table2-miss-rates", run.misses)


def all_numbers(page: Page) -> None:
    numbers(page)
    page.prose(
        "[[Bias]] is the mean of estimate − truth. [[Empirical SD]] is the spread of those errors, and [[model SE]] "
        "the spread that the regression reports. [[RMSE]] is the root mean squared error. A [[Monte Carlo standard "
        "error]] says how far a figure would move with another seed. All sizes share their random numbers, so a "
        "term's points tend to stray from theory on the same side."
    )
    if page.study.worlds == "random":
        page.prose(
            "Each random [[world]] has its own bias. So biases of opposite sign cancel in the mean, and their spread "
            "adds to the empirical SD. The standard errors are not at fault: see the coverage once each dataset's "
            "own bias is removed."
        )


TABS = {
    "dataset": Tab("One dataset", one_dataset, dataset=DATASET, reveal=Setting(False, inputs.Flag("reveal"))),
    "why": Tab("Why", why, term=Setting("Z", inputs.Choice("term", TERMS))),
    "error": Tab("How wrong", how_wrong),
    "instead": instead.TAB,
    "published": Tab("The published study", published, live=False),
    "numbers": Tab("All the numbers", all_numbers),
}
