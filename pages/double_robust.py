from dataclasses import replace
from functools import partial

import streamlit as st

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.lessons.double_robust import charts, diagnostics, hard_case
from simcore.lessons.double_robust.guide import BOTH
from simcore.lessons.double_robust.lesson import LESSON
from simcore.lessons.double_robust.models import NAMES, ROBUST, chosen, scenario, with_all_methods
from simcore.lessons.double_robust.one_dataset import steps
from simcore.lessons.double_robust.results import comparison
from simcore.lessons.double_robust.study import PATTERNS_ONLY
from simcore.lessons.double_robust.why import bias_map, products
from simcore.render.vega import pack
from simcore.ui import homework
from simcore.ui.downloads import download
from simcore.ui.lesson_page import LessonPage, Tab
from simcore.ui.settings import DATASET, dataset_chooser, slider
from simcore.ui.widgets import chart, prose
from simcore.ui.work import compute

HARD_SIZES = (200, 1000, 5000)
INTERACTIONS = ("propensity_interaction", "outcome_interaction")


def which_scenario(page: LessonPage) -> str:
    return f"{scenario(page.study, *chosen(page.values))}. The two boxes at the top choose the scenario."


def introduction(page: LessonPage) -> None:
    prose(
        "The [[propensity model]] predicts who gets the treatment A from two covariates, X1 and X2. The "
        "[[outcome model]] predicts Y. Breaking the first drops its term X1·X2, and breaking the second drops A·X1·X2. "
        "[[AIPW]] (augmented inverse-probability weighting) and [[TMLE]] (targeted maximum likelihood) each use both "
        f"models to estimate the [[average effect]], which is {page.study.process.effect:g}. All four scenarios fit "
        "the same datasets."
    )


def results(page: LessonPage) -> None:
    view, compared, at_n = page.view, compute(comparison, page.here), with_all_methods(page.here)
    st.toggle("Add regression and IPW, which each use one model", **view.bind("all_methods"))
    st.html(compared.all_methods if view["all_methods"] else compared.robust_methods)
    st.markdown(compared.widths)
    narrow = view.defaults("outcome_sd", "bound", *PATTERNS_ONLY) | {"propensity_interaction": -2, "n": 5000}
    narrow |= {"propensity_wrong": True, "outcome_wrong": False}
    st.button("Show intervals that are too narrow", on_click=lambda: view.set(**narrow))
    prose(
        "[[Coverage]] is how often the method's interval contains the truth over many datasets. It is not the chance "
        "that one given interval does. Good coverage does not show that an estimate is unbiased or precise, since a "
        "wide interval hides much. [[Model SE]] is the spread that a method claims: from the [[influence function]] "
        "for AIPW and TMLE, and from the [[sandwich]] formula for regression and [[IPW]]. [[Empirical SD]] is the "
        "spread that it has."
    )
    with st.container(horizontal=True):
        download("Download for every n", "double-robust-summary", with_all_methods(page.study).summary)
        download("Download each replicate", "double-robust-estimates", at_n.estimates, at_n.estimate_rows)


def zip_plots(page: LessonPage) -> None:
    compared = compute(comparison, page.here)
    for name, column in zip(ROBUST, st.columns(2), strict=True):
        with column:
            alt = f"{NAMES[name]}'s intervals, ranked by their distance from the truth."
            chart(charts.zip_spec() | {"title": NAMES[name]}, alt, zip=compared.zips[*chosen(page.values), name])
    st.markdown(charts.ZIP_CAPTION)
    st.caption(which_scenario(page))
    st.html(compared.differences_table)
    st.markdown(compared.ties)
    download("Download the differences", "double-robust-differences", compared.differences)


def why(page: LessonPage) -> None:
    view, study = page.view, page.study
    st.markdown(
        "In each pattern of X1 and X2, AIPW's bias is a propensity error times an outcome error. Make either one zero "
        "and the product is zero."
    )
    for name, column in zip(INTERACTIONS, st.columns(2, gap="large"), strict=True):
        with column:
            slider(view, name)
    picture, numbers = st.columns([4, 5], gap="medium")
    with picture:
        tiles, caption = compute(bias_map, study.steepness, study.confounding, study.bound)
        here = pack({name: [view[name]] for name in INTERACTIONS})
        chart(charts.bias_map_spec(), "A map of AIPW's bias over the two interactions.", map=tiles, here=here)
        st.caption(caption)
    with numbers:
        patterns, table, sentence = compute(products, page.here, *chosen(page.values))
        st.html(table)
        st.markdown(sentence)
        st.caption(which_scenario(page))
        with st.container(horizontal=True):
            if "right" in chosen(page.values):
                st.button("Break both models", on_click=lambda: view.set(**BOTH))
            download("Download the patterns", "double-robust-patterns", patterns)
    st.markdown(
        r"The product is $(e - e_0) \times [\delta_1 / e + \delta_0 / (1 - e)]$. Here e is the fitted propensity and "
        "e₀ the true one, and δ₁ and δ₀ are the outcome model's errors with and without treatment."
    )


def one_dataset(page: LessonPage) -> None:
    study, n, replicate = page.study, page.view["n"], page.view["dataset"]
    worked = compute(steps, study, n, replicate, *chosen(page.values))
    with st.container(horizontal=True, vertical_alignment="center"):
        dataset_chooser(page.view)
        download("Download its rows", f"double-robust-dataset-{replicate}", partial(study.dataset, n, replicate), n)
        download("Download its cells", f"double-robust-cells-{replicate}", worked.cells)
    st.html(worked.html)
    prose(worked.text)
    st.caption(
        f"{which_scenario(page)} This TMLE has one clever covariate and a linear update. R's tmle and zEpid use a "
        "bounded, logistic update. The two are close only where overlap is good: The hard case shows both."
    )


def overlap(page: LessonPage) -> None:
    prose(
        "[[Overlap]] means that every pattern has both treated and untreated people. As propensities near 0 or 1, a "
        "few rows carry huge weights and fits begin to fail. Bounding the propensities tames the weights, but a "
        "model that the bound clips is no longer the right one."
    )
    found = compute(diagnostics.overlap, page.here)
    controls, picture = st.columns([3, 2], gap="medium")
    with controls:
        slider(page.view, "steepness")
        slider(page.view, "bound")
        page.intervals("overlap")
    with picture:
        alt = "Fitted against true propensities for the four patterns."
        chart(charts.propensities_spec(), alt, propensities=found.propensities)
        diagonal = "is right"
        if page.study.confounding:
            diagonal = "has the true propensity averaged over hidden U, and is still not right"
        st.caption(f"The median fit, and the range of the middle 90%. A model on the diagonal {diagonal}.")
    for table in found.tables:
        st.html(table)
    download("Download the patterns", "double-robust-overlap", found.patterns)


def hard(page: LessonPage) -> None:
    label = "Sample size for this design"
    st.radio(label, HARD_SIZES, format_func="{:,}".format, horizontal=True, **page.view.bind("hard_n"))
    study = hard_case.study_like(page.study, page.view["hard_n"])
    taken = compute(hard_case.takeaway, study, slow=True)
    st.html(taken.conclusion)
    errors = taken.figures[0]
    chart(errors.spec, errors.caption, **errors.datasets)
    st.caption(
        f"{errors.caption} The design is Kang and Schafer's (2007), whose wrong models look nearly right: they see "
        "four covariates only through smooth transformations. Their paper estimates a mean with missing data, and the "
        "effect of 10 is our adaptation. It takes only this page's seed, replicates, level, noise and bound."
    )
    with st.expander("All the numbers"):
        st.html(taken.table)
        download("Download this table", "kang-schafer-summary", study.summary)
    with st.expander("Take this study away"):
        homework.take_away(taken, "kang-schafer")


def limits(page: LessonPage) -> None:
    prose(
        "[[Double robustness]] forgives a [[confounder]] that is missing from one model, but an unmeasured one is "
        "missing from both. Add one, U, that raises both the [[log-odds]] of treatment and Y."
    )
    slider(page.view, "confounding")
    page.intervals("limits")
    any_seed = replace(page.here, seed=0)  # the rest is theory, which all visitors can share
    st.markdown(compute(diagnostics.about_confounder, any_seed))
    st.markdown(
        "A simulation shows what a method does in the worlds that we chose to build. It cannot show that your study is "
        "one of them, that your models are right, or which method is best in general. Above all, it cannot show that "
        "you measured every confounder."
    )
    st.html(compute(diagnostics.checks_table, any_seed))
    download("Download for every n", "double-robust-summary", with_all_methods(page.study).summary)


LessonPage(
    LESSON,
    results=Tab("Results", results, all_methods=Setting(False, inputs.Flag("all_methods"))),
    zip=Tab("Zip plots", zip_plots),
    why=Tab("Why", why),
    steps=Tab("One dataset, step by step", one_dataset, dataset=DATASET),
    diagnostics=Tab("Diagnostics", overlap),
    hard=Tab("The hard case", hard, live=False, hard_n=Setting(1000, inputs.Choice("hard_n", HARD_SIZES))),
    limits=Tab("Limits", limits),
).show(introduction, settings=["outcome_sd"])
