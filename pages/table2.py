from functools import partial

import streamlit as st

from simcore.core import inputs
from simcore.core.settings import Setting, as_typed
from simcore.lessons.table2 import tabs
from simcore.lessons.table2.lesson import LESSON
from simcore.lessons.table2.study import CONTROLS, TERMS, TREATMENT
from simcore.render.curves import error_spec
from simcore.teaching.lesson import AUTO
from simcore.ui.downloads import download
from simcore.ui.lesson_page import LessonPage, Tab
from simcore.ui.live import live
from simcore.ui.settings import DATASET, dataset_chooser
from simcore.ui.widgets import chart, prose
from simcore.ui.work import compute


def one_dataset(page: LessonPage) -> None:
    view, study, n, confounded = page.view, page.study, page.view["n"], page.view["confounded"]
    if not page.guided:
        prose(
            "A paper's second table usually prints every coefficient of its main regression, and reading them all as "
            "effects is the [[Table 2 fallacy]]. Here an analyst regresses the outcome Y on the treatment X and "
            "its controls. Which rows would you believe?"
        )
    replicate = view["dataset"]
    with st.container(horizontal=True, vertical_alignment="center"):
        dataset_chooser(view)
        if not page.guided:
            st.toggle("Reveal the truth", **view.bind("reveal"))
    if (fit := compute(tabs.one_dataset, study, n, confounded, replicate, slow=n > 100_000)) is None:
        st.info("This dataset cannot be fitted: X is the same in every row. Draw another.")
        return
    st.html(fit.revealed if view["reveal"] else fit.printed)
    if view["reveal"]:
        st.markdown(fit.sentence)
    if page.guided:
        return
    if view["reveal"]:
        prose(
            "Each row is judged against its [[direct effect]], which here is its coefficient in the equation that made "
            "Y. Only for X is that also its [[total effect]]: the controls act through X too."
        )
    with st.container(horizontal=True):
        download("Download this table", f"table2-regression-{replicate}", fit.table)
        download(
            "Download its rows", f"table2-dataset-{replicate}", partial(study.dataset, n, confounded, replicate), n
        )


def why(page: LessonPage) -> None:
    view, study, confounded = page.view, page.study, page.view["confounded"]
    prose(
        "An [[open path]] between a term and Y carries association. Adjusting for a variable on the path "
        "blocks it, unless two arrowheads meet there (a [[collider]]): then adjusting opens it. To "
        "[[identify]] an effect, block every path that is not causal."
    )
    term = view["term"] if view["term"] in study.terms else TREATMENT
    picture, words = st.columns(2, gap="large")
    with words:
        st.radio("Term", study.terms, horizontal=True, **view.bind("term", term))
        st.markdown(compute(tabs.why, study, confounded, term))
        if term != TREATMENT:
            st.markdown(compute(tabs.why, study, confounded, TREATMENT))
    with picture:
        live(compute(tabs.why_graph, study, confounded, term), "why-graph")
        st.caption("Blue: the effect we want. Thick orange: a path that biases it. Square: held fixed.")

    st.markdown("**Leave controls out**, and bias can reach X too. Start by dropping all four, then add them back.")
    with st.container(horizontal=True, vertical_alignment="center"):
        for name in CONTROLS:
            st.checkbox(name, **view.bind_member("controls", name))
        st.button("Drop all four", on_click=lambda: view.set(controls=()))
        st.button("Restore all four", on_click=lambda: view.set(controls=CONTROLS))
    page.intervals("why")
    live(page.screen.conclusion, "why-conclusion")


def how_wrong(page: LessonPage) -> None:
    study, screen, n, confounded = page.study, page.screen, page.view["n"], page.view["confounded"]
    found = compute(tabs.how_wrong, screen, n, confounded, key=(study, n, confounded))
    st.markdown(found.sentence)
    spec = error_spec(tuple(tabs.CONDITIONS.values()), tabs.SPAN, found.domain)
    for term, column in zip(study.terms, st.columns(len(study.terms)), strict=True):
        with column:
            alt = f"Mean absolute error and interval half-width for {term}, against sample size."
            chart(spec | {"title": term}, alt, errors=found.errors[term])
    st.caption(
        "Solid: mean absolute error over all datasets, ± two Monte Carlo errors. Dashed: the intervals' half-width. "
        "Errors are absolute because those of different worlds have different signs, and would cancel."
    )
    st.html(found.table)
    download("Download for every n", "table2-summary", screen.summary)


def published(page: LessonPage) -> None:
    st.markdown(
        "A. Jordan Nafa (2022), [These Are Not the Effects You Are Looking For]"
        "(https://www.ajordannafa.com/blog/2022/statistical-adjustment-interpretation/), fitted a Bayesian model to "
        "3,000 datasets. We run his design here by least squares. Of this page's settings, only the seed applies."
    )
    run = compute(tabs.published_study, page.study.seed)
    st.markdown(run.sentence)
    st.html(run.misses_html)
    st.html(run.cells_html)
    st.caption(
        "± is one Monte Carlo standard error. The source's “error of magnitude” is the mean absolute error of the "
        "intervals that missed. Published figures are aggregated from Nafa's saved results (CC BY-SA 4.0)."
    )
    with st.container(horizontal=True):
        download("Download the cells", "table2-published", run.cells)
        download("Download the miss rates", "table2-miss-rates", run.misses)


def numbers(page: LessonPage) -> None:
    page.numbers()
    prose(
        "[[Bias]] is the mean of estimate − truth. [[Empirical SD]] is the spread of those errors, and [[model SE]] "
        "the spread that the regression reports. [[RMSE]] is the root mean squared error. A [[Monte Carlo standard "
        "error]] says how far a figure would move with another seed. All sizes share their random numbers, so a "
        "term's points tend to stray from theory on the same side."
    )
    if page.study.worlds == "random":
        prose(
            "Each random [[world]] has its own bias. So biases of opposite sign cancel in the mean, and their spread "
            "adds to the empirical SD. The standard errors are not at fault: see the coverage once each dataset's "
            "own bias is removed."
        )


def run_with_stan(page: LessonPage) -> None:
    if st.button("Run these settings with Stan →"):  # a link would hold the settings from before the last keystroke
        brought = {
            name: as_typed(value) for name, value in page.values.items() if name != "confounded" and value != AUTO
        }
        st.switch_page("pages/exact_study.py", query_params={"choice": "brought", **brought})


LessonPage(
    LESSON,
    dataset=Tab("One dataset", one_dataset, dataset=DATASET, reveal=Setting(False, inputs.Flag("reveal"))),
    why=Tab("Why", why, term=Setting("Z", inputs.Choice("term", TERMS))),
    error=Tab("How wrong", how_wrong),
    published=Tab("The published study", published, live=False),
    numbers=Tab("All the numbers", numbers),
).show(settings=["outcome_sd", "strength", "worlds"], beside_settings=run_with_stan)
