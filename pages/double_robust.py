from dataclasses import replace
from functools import partial

import streamlit as st

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.lessons.double_robust import hard_case, tabs
from simcore.lessons.double_robust.charts import ZIP_INTERVALS, bias_map_spec, propensities_spec, zip_spec
from simcore.lessons.double_robust.guide import BOTH
from simcore.lessons.double_robust.lesson import LESSON
from simcore.lessons.double_robust.models import NAMES, ROBUST, chosen, scenario
from simcore.lessons.double_robust.one_dataset import steps
from simcore.lessons.double_robust.study import PATTERNS_ONLY, DoubleRobust
from simcore.ui import homework
from simcore.ui.downloads import download
from simcore.ui.lesson_page import LessonPage, Tab
from simcore.ui.settings import DATASET, dataset_chooser, slider
from simcore.ui.widgets import chart, prose
from simcore.ui.work import compute

HARD_SIZES = (200, 1000, 5000)
WORLD = ("outcome_sd", "bound", *PATTERNS_ONLY)


def every_method(page: LessonPage) -> tuple[DoubleRobust, DoubleRobust]:
    """The screen's study with regression and IPW too: for every n, and for the chosen one."""
    return replace(page.study, estimators=()), replace(page.here, estimators=())


def which(page: LessonPage) -> str:
    return f"{scenario(page.study, *chosen(page.values))}. The two boxes at the top choose the scenario."


def introduction(page: LessonPage) -> None:
    prose(
        "The [[propensity model]] predicts who gets the treatment A from two covariates, X1 and X2. The "
        "[[outcome model]] predicts Y. Breaking the first drops its term X1·X2, and breaking the second drops A·X1·X2. "
        "[[AIPW]] (augmented inverse-probability weighting) and [[TMLE]] (targeted maximum likelihood) each use both "
        "models to estimate the average effect, which is "
        f"{page.study.process.effect:g}. All four scenarios fit the same datasets."
    )


def results(page: LessonPage) -> None:
    view, study, at_n = page.view, *every_method(page)
    st.toggle("Add regression and IPW, which each use one model", **view.bind("all_methods"))
    compared = compute(tabs.comparison, at_n)
    st.html(compared.all_methods if view["all_methods"] else compared.robust_methods)
    prose(
        "[[Coverage]] is how often the method's interval contains the truth over many datasets. It is not the chance "
        "that one given interval does. Good coverage does not show that an estimate is unbiased or precise, since a "
        "wide interval hides much. [[Model SE]] is the spread that a method claims: from the influence function for "
        "AIPW and TMLE, and from the sandwich formula for the others. [[Empirical SD]] is the spread that it has."
    )
    st.markdown(compared.widths)
    narrow = {"propensity_interaction": -2, "n": 5000, "propensity_wrong": True, "outcome_wrong": False}
    st.button("Show intervals that are too narrow", on_click=lambda: view.set(**view.defaults(*WORLD) | narrow))

    st.subheader("Zip plot", anchor=False)
    for name, column in zip(ROBUST, st.columns(2), strict=True):
        with column:
            alt = f"{NAMES[name]}'s intervals, ranked by their distance from the truth."
            chart(zip_spec() | {"title": NAMES[name]}, alt, zip=compared.zips[*chosen(view.values), name])
    st.caption(
        f"{which(page)} Up to {ZIP_INTERVALS} intervals, evenly spaced in rank. The misses begin at the height of the "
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


def why(page: LessonPage) -> None:
    view, study, at_n = page.view, *every_method(page)
    st.markdown(
        "In each covariate pattern, AIPW's bias is a propensity error times an outcome error. Make either one zero and "
        "the product is zero. Below, e₀ is the true propensity, and δ₁ and δ₀ are the outcome model's errors with and "
        "without treatment."
    )
    st.latex(r"(e - e_0) \times \left[ \frac{\delta_1}{e} + \frac{\delta_0}{1 - e} \right]")
    numbers, picture = st.columns(2, gap="large")
    with numbers:
        slider(view, "propensity_interaction")
        slider(view, "outcome_interaction")
        patterns, table, sentence = compute(tabs.why, at_n, *chosen(view.values))
        st.html(table)
        st.caption(which(page))
        st.markdown(sentence)
        with st.container(horizontal=True):
            if "right" in chosen(view.values):
                st.button("Break both models", on_click=lambda: view.set(**BOTH))
            download("Download the patterns", "double-robust-patterns", patterns)
    with picture:
        alt = "A map of AIPW's exact bias over the two interactions."
        tiles, caption = compute(tabs.bias_map, study.steepness, study.confounding, study.bound)
        here = compute(tabs.here_on_map, study.propensity_interaction, study.outcome_interaction)
        chart(bias_map_spec(tabs.MAP_STEP, tabs.MAP_EDGE), alt, map=tiles, here=here)
        st.caption(caption)


def one_dataset(page: LessonPage) -> None:
    view, study = page.view, page.study
    n, replicate = view["n"], view["dataset"]
    worked = compute(steps, study, n, replicate, *chosen(view.values))
    with st.container(horizontal=True):
        dataset_chooser(view)
        download("Download its rows", f"double-robust-dataset-{replicate}", partial(study.dataset, n, replicate), n)
        download("Download its cells", f"double-robust-cells-{replicate}", worked.cells)
    st.html(worked.html)
    st.caption(which(page))
    prose(worked.text)
    st.caption(
        "This TMLE has one clever covariate and a linear update. R's tmle and zEpid use a bounded, logistic "
        "update. The two are close only where overlap is good: The hard case shows both."
    )


def diagnostics(page: LessonPage) -> None:
    view, study, at_n = page.view, *every_method(page)
    prose(
        "[[Overlap]] means that every pattern has both treated and untreated people. As propensities near 0 or 1, a "
        "few rows carry huge weights and fits begin to fail. Bounding the propensities tames the weights, but a "
        "model that the bound clips is no longer the right one."
    )
    numbers, picture = st.columns([3, 2], gap="large")
    found = compute(tabs.overlap, at_n)
    with numbers:
        slider(view, "steepness")
        slider(view, "bound")
        st.html(found.html)
    with picture:
        alt = "Fitted against true propensities for the four patterns."
        chart(propensities_spec(tuple(tabs.VERSIONS.values())), alt, propensities=found.propensities)
        diagonal = "is right"
        if study.confounding:
            diagonal = "has the true propensity averaged over hidden U, and is still not right"
        st.caption(f"The median fit, and the range of the middle 90%. A model on the diagonal {diagonal}.")
    st.html(found.weights)
    st.html(found.checks)
    download("Download the patterns", "double-robust-overlap", found.patterns)


def hard(page: LessonPage) -> None:
    view, study = page.view, page.study
    st.markdown(
        "Kang and Schafer (2007) built a design whose wrong models look nearly right: they see four covariates only "
        "through smooth transformations. Their paper estimates a mean with missing data. The treatment effect of 10 is "
        "our adaptation. Of this page's settings, it takes the seed, replicates, level, noise and bound."
    )
    st.radio("Sample size", HARD_SIZES, format_func="{:,}".format, horizontal=True, **view.bind("hard_n"))
    hard_study = hard_case.study_like(study, view["hard_n"])
    taken = compute(hard_case.takeaway, hard_study, slow=True)
    st.html(taken.conclusion + taken.table)
    download("Download this table", "kang-schafer-summary", hard_study.summary)
    with st.expander("Take this study away"):
        homework.take_away(taken, "kang-schafer")


def limits(page: LessonPage) -> None:
    view, study, at_n = page.view, *every_method(page)
    prose(
        "A simulation shows what a method does in the worlds that we chose to build. It cannot show that your study is "
        "one of them, that your models are right, or which method is best in general. Above all, it cannot show that "
        "you measured every [[confounder]]. [[Double robustness]] forgives one that is missing from one model, but an "
        "unmeasured one is missing from both."
    )
    slider(view, "confounding")
    st.markdown(compute(tabs.about_confounder, replace(at_n, seed=0)))
    page.intervals("limits")
    st.html(compute(tabs.checks_table, replace(at_n, seed=0)))
    download("Download for every n", "double-robust-summary", study.summary)


LessonPage(
    LESSON,
    results=Tab("Results", results, all_methods=Setting(False, inputs.Flag("all_methods"))),
    why=Tab("Why", why),
    steps=Tab("One dataset, step by step", one_dataset, dataset=DATASET),
    diagnostics=Tab("Diagnostics", diagnostics),
    hard=Tab("The hard case", hard, hard_n=Setting(1000, inputs.Choice("hard_n", HARD_SIZES))),
    limits=Tab("Limits", limits),
).show(introduction, settings=["outcome_sd"])
