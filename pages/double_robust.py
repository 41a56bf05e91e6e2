from dataclasses import replace
from functools import partial

import streamlit as st

from simcore.core import inputs
from simcore.lessons import takeaways
from simcore.lessons.double_robust import tabs as details
from simcore.lessons.double_robust.charts import ZIP_INTERVALS, bias_map_spec, propensities_spec, zip_spec
from simcore.lessons.double_robust.models import scenario
from simcore.lessons.double_robust.one_dataset import steps
from simcore.lessons.double_robust.study import DoubleRobust
from simcore.lessons.double_robust.words import BROKEN, NAMES, PROCESS, ROBUST, SIZES, SPAN, first_screen, model
from simcore.render.curves import coverage_spec
from simcore.render.intervals import intervals_spec
from simcore.teaching.screen import slider_sizes
from simcore.ui import homework
from simcore.ui.downloads import download
from simcore.ui.frame import changed_world, end_of_first_screen, heading, legend, open_lesson
from simcore.ui.live import live, live_controls
from simcore.ui.settings import double_robust_settings, draw_another, folded_settings, number_box, slider
from simcore.ui.view import Setting
from simcore.ui.widgets import chart, prose
from simcore.ui.work import compute

TABS = {
    "results": "Results",
    "why": "Why",
    "steps": "One dataset, step by step",
    "diagnostics": "Diagnostics",
    "hard": "The hard case",
    "limits": "Limits",
    **homework.TABS,
}
HARD_SIZES = (200, 1000, 5000)
view = open_lesson(
    "double-robust",
    {
        **double_robust_settings(),
        "tab": Setting("results", inputs.Choice("tab", list(TABS))),
        "all_methods": Setting(False, inputs.Flag("all_methods")),
        "dataset": Setting(1, inputs.REPLICATE),
        "hard_n": Setting(1000, inputs.Choice("hard_n", HARD_SIZES)),
    },
)
n, propensity, outcome = view["n"], model(view["propensity_wrong"]), model(view["outcome_wrong"])
study = DoubleRobust(n=slider_sizes(n, SIZES), **view.pick("replicates", "level", "seed", *PROCESS))
screen, at_n = compute(first_screen, study, slow=study.slow), replace(study, n=[n])
chosen = f"{scenario(study, propensity, outcome)}. The two boxes at the top choose the scenario."


def two_by_two(key: str) -> None:
    for row, (scores, intervals) in enumerate(zip(screen.scores, screen.intervals, strict=True)):
        live(scores, f"{key}-{row}")
        alt = f"Intervals against the true effect, with the propensity model {model(bool(row))}."
        chart(intervals_spec(4, ("n",), 140 + 18 * row, key=bool(row)), alt, **intervals)


with st.container(key="nl-first-screen"):
    heading(view, "Two models, two chances: how many can be wrong?")
    live_controls(
        view, study.n, dict(zip(BROKEN, ["Break the propensity model", "Break the outcome model"], strict=True))
    )
    scenarios, side = st.columns([9, 4], gap="medium")
    with scenarios:
        two_by_two("scores")
    with side:
        live(screen.conclusion, "conclusion")
        alt = "Coverage against sample size in the chosen scenario. The tab Results has it as a table."
        with st.container(key="nl-curves"):
            chart(coverage_spec(("AIPW", "TMLE"), SPAN, BROKEN, 225), alt, curves=screen.curves)
        legend(view, "Points: simulated. Lines: large-sample theory.")

end_of_first_screen(view)
changed_world(view, *PROCESS)

prose(
    "The [[propensity model]] predicts who gets the treatment A from two covariates, X1 and X2. The [[outcome model]] "
    "predicts Y. Breaking the first drops its term X1·X2, and breaking the second drops A·X1·X2. [[AIPW]] (augmented "
    "inverse-probability weighting) and [[TMLE]] (targeted maximum likelihood) each use both models to estimate the "
    "average effect, which is "
    f"{study.process.effect:g}. All four scenarios fit the same datasets."
)
with folded_settings(view) as unfolded:
    if unfolded:
        number_box(view, "outcome_sd", "Outcome noise (SD)", 0.1)


def results() -> None:
    st.toggle("Add regression and IPW, which each use one model", **view.bind("all_methods"))
    compared = compute(details.comparison, at_n)
    st.html(compared.all_methods if view["all_methods"] else compared.robust_methods)
    prose(
        "[[Coverage]] is how often the method's interval contains the truth over many datasets. It is not the chance "
        "that one given interval does. Good coverage does not show that an estimate is unbiased or precise, since a "
        "wide interval hides much. [[Model SE]] is the spread that a method claims: from the influence function for "
        "AIPW and TMLE, and from the sandwich formula for the others. [[Empirical SD]] is the spread that it has."
    )
    st.markdown(compared.widths)
    narrow = {"propensity_interaction": -2, "n": 5000, "propensity_wrong": True, "outcome_wrong": False}
    st.button("Show intervals that are too narrow", on_click=lambda: view.set(**view.defaults(*PROCESS) | narrow))

    st.subheader("Zip plot", anchor=False)
    for name, column in zip(ROBUST, st.columns(2), strict=True):
        with column:
            alt = f"{NAMES[name]}'s intervals, ranked by their distance from the truth."
            chart(zip_spec() | {"title": NAMES[name]}, alt, zip=compared.zips[propensity, outcome, name])
    st.caption(
        f"{chosen} Up to {ZIP_INTERVALS} intervals, evenly spaced in rank. The misses begin at the height of the "
        "coverage, and bias tips the zip to one side."
    )
    st.html(compared.html)
    st.markdown(compared.ties)
    with st.container(horizontal=True):
        download("Download for every n", "double-robust-summary", study.summary)
        download(
            "Download each replicate",
            "double-robust-estimates",
            at_n.estimates,
            at_n.datasets * at_n.estimates_per_dataset,
        )
        download("Download the differences", "double-robust-differences", compared.differences)


def why() -> None:
    st.markdown(
        "In each covariate pattern, AIPW's bias is a propensity error times an outcome error. Make either one zero and "
        "the product is zero. Below, e₀ is the true propensity, and δ₁ and δ₀ are the outcome model's errors with and "
        "without treatment."
    )
    st.latex(r"(e - e_0) \times \left[ \frac{\delta_1}{e} + \frac{\delta_0}{1 - e} \right]")
    numbers, picture = st.columns(2, gap="large")
    with numbers:
        slider(view, "propensity_interaction", "Propensity interaction", 0.1)
        slider(view, "outcome_interaction", "Outcome interaction", 0.1)
        patterns, table, sentence = compute(details.why, at_n, propensity, outcome)
        st.html(table)
        st.caption(chosen)
        st.markdown(sentence)
        with st.container(horizontal=True):
            if "right" in (propensity, outcome):
                st.button("Break both models", on_click=lambda: view.set(**dict.fromkeys(BROKEN, True)))
            download("Download the patterns", "double-robust-patterns", patterns)
    with picture:
        alt = "A map of AIPW's exact bias over the two interactions."
        tiles, caption = compute(details.bias_map, study.steepness, study.confounding, study.bound)
        here = compute(details.here_on_map, study.propensity_interaction, study.outcome_interaction)
        chart(bias_map_spec(details.MAP_STEP, details.MAP_EDGE), alt, map=tiles, here=here)
        st.caption(caption)


def one_dataset() -> None:
    replicate = view["dataset"]
    worked = compute(steps, study, n, replicate, propensity, outcome)
    with st.container(horizontal=True):
        draw_another(view)
        download("Download its rows", f"double-robust-dataset-{replicate}", partial(study.dataset, n, replicate), n)
        download("Download its cells", f"double-robust-cells-{replicate}", worked.cells)
    st.html(worked.html)
    st.caption(chosen)
    prose(worked.text)
    st.caption(
        "This TMLE has one clever covariate and a linear update. R's tmle and zEpid use a bounded, logistic "
        "update. The two are close only where overlap is good: The hard case shows both."
    )


def diagnostics() -> None:
    prose(
        "[[Overlap]] means that every pattern has both treated and untreated people. As propensities near 0 or 1, a "
        "few rows carry huge weights and fits begin to fail. Bounding the propensities tames the weights, but a "
        "model that the bound clips is no longer the right one."
    )
    numbers, picture = st.columns([3, 2], gap="large")
    found = compute(details.overlap, at_n)
    with numbers:
        slider(view, "steepness", "Worsen overlap: multiply the covariates' pull on treatment by", 0.25)
        slider(view, "bound", "Keep propensities this far from 0 and 1 (0 is off)", 0.01)
        st.html(found.html)
    with picture:
        alt = "Fitted against true propensities for the four patterns."
        chart(propensities_spec(tuple(details.VERSIONS.values())), alt, propensities=found.propensities)
        diagonal = "is right"
        if study.confounding:
            diagonal = "has the true propensity averaged over hidden U, and is still not right"
        st.caption(f"The median fit, and the range of the middle 90%. A model on the diagonal {diagonal}.")
    st.html(found.weights)
    st.html(found.checks)
    download("Download the patterns", "double-robust-overlap", found.patterns)


def hard_case() -> None:
    st.markdown(
        "Kang and Schafer (2007) built a design whose wrong models look nearly right: they see four covariates only "
        "through smooth transformations. Their paper estimates a mean with missing data. The treatment effect of 10 is "
        "our adaptation. Of this page's settings, it takes the seed, replicates, level, noise and bound."
    )
    st.radio("Sample size", HARD_SIZES, format_func="{:,}".format, horizontal=True, **view.bind("hard_n"))
    hard = details.hard_case(study, view["hard_n"])
    taken = compute(takeaways.of_hard_case, hard, slow=True)
    st.html(taken.results)
    download("Download this table", "kang-schafer-summary", hard.summary)
    with st.expander("Take this study away"):
        homework.take_away(taken, "kang-schafer")


def limits() -> None:
    prose(
        "A simulation shows what a method does in the worlds that we chose to build. It cannot show that your study is "
        "one of them, that your models are right, or which method is best in general. Above all, it cannot show that "
        "you measured every [[confounder]]. [[Double robustness]] forgives one that is missing from one model, but an "
        "unmeasured one is missing from both."
    )
    slider(
        view, "confounding", "Add an unmeasured confounder U, with this effect on treatment's log-odds and on Y", 0.1
    )
    st.markdown(compute(details.about_confounder, replace(at_n, seed=0)))
    two_by_two("limits")
    st.html(compute(details.checks_table, replace(at_n, seed=0)))
    download("Download for every n", "double-robust-summary", study.summary)


def take_away() -> None:
    asked = n, *view.pick(*BROKEN).values()
    taken = compute(takeaways.of_double_robust, study, screen, *asked, key=(study, *asked))
    homework.take_away(taken, "double-robust")


with view.tabs(TABS):
    tabs = results, why, one_dataset, diagnostics, hard_case, limits, partial(homework.exercises, view), take_away
    tabs[list(TABS).index(view["tab"])]()
