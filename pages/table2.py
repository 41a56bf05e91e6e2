from dataclasses import replace
from functools import partial

import streamlit as st

from simcore.core import inputs
from simcore.lessons import takeaways
from simcore.lessons.table2 import tabs as details
from simcore.lessons.table2.study import CONTROLS, TERMS, TREATMENT, Table2
from simcore.lessons.table2.words import BY, first_screen
from simcore.render.curves import coverage_spec, error_spec
from simcore.render.intervals import intervals_spec
from simcore.teaching.screen import SPAN, slider_sizes
from simcore.ui import homework
from simcore.ui.downloads import download
from simcore.ui.frame import changed_world, end_of_first_screen, heading, legend, open_lesson
from simcore.ui.live import live, live_controls
from simcore.ui.settings import draw_another, folded_settings, number_box, table2_settings
from simcore.ui.view import Setting, link_text
from simcore.ui.widgets import chart, prose
from simcore.ui.work import compute

TABS = {
    "dataset": "One dataset",
    "why": "Why",
    "error": "How wrong",
    "published": "The published study",
    "numbers": "All the numbers",
    **homework.TABS,
}
WORLD = ("outcome_sd", "strength", "worlds", "controls")
PROCESS = ("replicates", "level", "seed", *WORLD)
view = open_lesson(
    "table2",
    {
        **table2_settings(),
        "tab": Setting("dataset", inputs.Choice("tab", list(TABS))),
        "dataset": Setting(1, inputs.REPLICATE),
        "reveal": Setting(False, inputs.Flag("reveal")),
        "term": Setting("Z", inputs.Choice("term", TERMS)),
    },
)
n, confounded = view["n"], view["confounded"]
study = Table2(n=slider_sizes(n), **view.pick(*PROCESS))
screen = compute(first_screen, study, slow=study.slow)

with st.container(key="nl-first-screen"):
    heading(view, "Can you trust the other rows of Table 2?")
    live_controls(view, study.n, {"confounded": "U → Z: hidden U also causes Z"})
    live(screen.scores, "scores")
    chart(intervals_spec(len(study.terms), BY), "Each term's intervals against its direct effect.", **screen.intervals)
    graph, curves, conclusion = st.columns([4, 5, 4], gap="medium")
    with graph:
        live(screen.graph, "graph")
        legend(view, "Dashed: hidden. Square: control. Dotted arrow: zero effect.")
    with curves, st.container(key="nl-curves"):
        alt = "Coverage against sample size. The tab All the numbers has it as a table."
        chart(coverage_spec(study.terms, SPAN, ("confounded",)), alt, curves=screen.curves)
        legend(view, "Points: simulated. Lines: theory. Dashed: the promised level.")
    with conclusion:
        live(screen.conclusion, "conclusion")

end_of_first_screen(view)
changed_world(view, *WORLD)

with folded_settings(view) as unfolded:
    if unfolded:
        number_box(view, "outcome_sd", "Outcome noise (SD)", 0.1)
        number_box(view, "strength", "Strength of U → Z", 0.25)
        st.radio(
            "Worlds",
            ["random", "fixed"],
            format_func={"random": "Random worlds", "fixed": "One fixed world"}.__getitem__,
            help="A world is a set of coefficients for the arrows. In one fixed world, estimates pile up on one value.",
            **view.bind("worlds"),
        )
        if st.button("Run these settings with Stan →"):  # a link would hold the settings from before the last keystroke
            brought = {name: link_text(view[name]) for name in ("n", *PROCESS)}
            st.switch_page("pages/exact_study.py", query_params={"choice": "brought", **brought})


def one_dataset() -> None:
    prose(
        "A paper's second table usually prints every coefficient of its main regression, and reading them all as "
        "effects is the [[Table 2 fallacy]]. Here an analyst regresses the outcome Y on the treatment X and "
        "its controls. Which rows would you believe?"
    )
    replicate = view["dataset"]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.toggle("Reveal the truth", **view.bind("reveal"))
        draw_another(view)
        download(
            "Download its rows", f"table2-dataset-{replicate}", partial(study.dataset, n, confounded, replicate), n
        )
    if (fit := compute(details.one_dataset, study, n, confounded, replicate, slow=n > 100_000)) is None:
        st.info("This dataset cannot be fitted: X is the same in every row. Draw another.")
        return
    st.html(fit.revealed if view["reveal"] else fit.printed)
    if view["reveal"]:
        st.markdown(fit.sentence)
        prose(
            "Each row is judged against its [[direct effect]], which here is its coefficient in the equation that made "
            "Y. Only for X is that also its [[total effect]]: the controls act through X too."
        )
    download("Download this table", f"table2-regression-{replicate}", fit.table)


def why() -> None:
    prose(
        "An [[open path]] between a term and Y carries association. Adjusting for a variable on the path "
        "blocks it, unless two arrowheads meet there (a [[collider]]): then adjusting opens it."
    )
    term = view["term"] if view["term"] in study.terms else TREATMENT
    picture, words = st.columns(2, gap="large")
    with words:
        st.radio("Term", study.terms, horizontal=True, **view.bind("term", term))
        st.markdown(compute(details.why, study, confounded, term))
        if term != TREATMENT:
            st.markdown(compute(details.why, study, confounded, TREATMENT))
    with picture:
        live(compute(details.why_graph, study, confounded, term), "why-graph")
        st.caption("Blue: the effect we want. Thick orange: a path that biases it. Square: held fixed.")

    st.markdown("**Leave controls out**, and bias can reach X too. Start by dropping all four, then add them back.")
    with st.container(horizontal=True, vertical_alignment="center"):
        for name in CONTROLS:
            st.checkbox(name, **view.bind_member("controls", name))
        st.button("Drop all four", on_click=lambda: view.set(controls=()))
        st.button("Restore all four", on_click=lambda: view.set(controls=CONTROLS))
    live(screen.scores, "why-scores")
    chart(intervals_spec(len(study.terms), BY), "The intervals with the chosen controls.", **screen.intervals)
    live(screen.conclusion, "why-conclusion")


def how_wrong() -> None:
    found = compute(details.how_wrong, screen.summary, n, confounded, key=(study, n, confounded))
    st.markdown(found.sentence)
    spec = error_spec(tuple(details.CONDITIONS.values()), SPAN, found.domain)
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


def published() -> None:
    st.markdown(
        "A. Jordan Nafa (2022), [These Are Not the Effects You Are Looking For]"
        "(https://www.ajordannafa.com/blog/2022/statistical-adjustment-interpretation/), fitted a Bayesian model to "
        "3,000 datasets. We run his design here by least squares. Of the settings above, only the seed applies."
    )
    run = compute(details.published_study, study.seed)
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


def numbers() -> None:
    st.html(compute(details.numbers_table, screen.summary, n, confounded, key=(study, n, confounded)))
    prose(
        "[[Bias]] is the mean of estimate − truth. [[Empirical SD]] is the spread of those errors, and [[model SE]] "
        "the spread that the regression reports. [[RMSE]] is the root mean squared error. A [[Monte Carlo standard "
        "error]] says how far a figure would move with another seed. All sizes share their random numbers, so a "
        "term's points tend to stray from theory on the same side."
    )
    if study.worlds == "random":
        prose(
            "Each random [[world]] has its own bias. So biases of opposite sign cancel in the mean, and their spread "
            "adds to the empirical SD. The standard errors are not at fault: see the coverage once each dataset's "
            "own bias is removed."
        )
    with st.container(horizontal=True):
        download("Download for every n", "table2-summary", screen.summary)
        download(
            "Download each replicate", "table2-estimates", replace(study, n=[n], confounded=[confounded]).estimates
        )


def take_away() -> None:
    taken = compute(takeaways.of_table2, study, screen, n, confounded, key=(study, n, confounded))
    homework.take_away(taken, "table2")


with view.tabs(TABS):
    tabs = one_dataset, why, how_wrong, published, numbers, partial(homework.exercises, view), take_away
    tabs[list(TABS).index(view["tab"])]()
