"""The double-robustness lesson's introduction and tabs, top to bottom."""

from dataclasses import replace
from functools import partial

import pandas as pd

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.lessons.double_robust import charts, diagnostics, hard_case, intervals
from simcore.lessons.double_robust.guide import BOTH
from simcore.lessons.double_robust.models import NAMES, ROBUST, chosen, scenario, with_all_methods
from simcore.lessons.double_robust.one_dataset import steps
from simcore.lessons.double_robust.results import comparison
from simcore.lessons.double_robust.study import PATTERNS_ONLY, DoubleRobust
from simcore.lessons.double_robust.why import bias_map, products
from simcore.render.vega import pack
from simcore.studies.performance import Cell
from simcore.teaching.lesson import Lesson, Values
from simcore.teaching.page import DATASET, Page, Tab
from simcore.teaching.screen import Screen

HARD_SIZES = (200, 1000, 5000)
INTERACTIONS = ("propensity_interaction", "outcome_interaction")


def which_scenario(page: Page) -> str:
    return f"{scenario(page.study, *chosen(page))}. The two boxes at the top choose the scenario."


def introduction(page: Page) -> None:
    page.prose(
        "The [[propensity model]] predicts who gets the treatment A from two covariates, X1 and X2. The "
        "[[outcome model]] predicts Y. Breaking the first drops its term X1·X2, and breaking the second drops A·X1·X2. "
        "[[AIPW]] (augmented inverse-probability weighting) and [[TMLE]] (targeted maximum likelihood) each use both "
        f"models to estimate the [[average effect]], which is {page.study.process.effect:g}. All four scenarios fit "
        "the same datasets."
    )


def results(page: Page) -> None:
    compared, at_n = page.compute(comparison, page.here), with_all_methods(page.here)
    page.toggle("all_methods", "Add regression and IPW, which each use one model")
    page.html(compared.all_methods if page["all_methods"] else compared.robust_methods)
    page.prose(compared.widths)
    narrow = {name: page.lesson.defaults[name] for name in ("outcome_sd", "bound", "interval", *PATTERNS_ONLY)}
    narrow |= {"propensity_interaction": -2, "n": 5000, "propensity_wrong": True, "outcome_wrong": False}
    page.button("Show intervals that are too narrow", **narrow)
    source = {
        "influence": "the [[influence function]] for AIPW and TMLE, and from the [[sandwich]] for regression and",
        "sandwich": "the [[stacked sandwich]] for AIPW, TMLE, regression and",
    }
    page.prose(
        "[[Coverage]] is how often the method's interval contains the truth over many datasets. It is not the chance "
        "that one given interval does. Good coverage does not show that an estimate is unbiased or precise, since a "
        "wide interval hides much. [[Model SE]] is the spread that a method claims: from "
        f"{source[page.study.interval]} [[IPW]]. [[Empirical SD]] is the spread that it has."
    )
    with page.row():
        page.download("Download for every n", "double-robust-summary", with_all_methods(page.study).summary)
        page.download("Download each replicate", "double-robust-estimates", at_n.estimates, at_n.estimate_rows)


def zip_plots(page: Page) -> None:
    compared = page.compute(comparison, page.here)
    for name, column in zip(ROBUST, page.columns(1, 1), strict=True):
        with column:
            alt = f"{NAMES[name]}'s intervals, ranked by their distance from the truth."
            page.chart(charts.zip_spec() | {"title": NAMES[name]}, alt, zip=compared.zips[*chosen(page), name])
    page.prose(charts.ZIP_CAPTION)
    page.caption(which_scenario(page))
    page.html(compared.differences_table)
    page.prose(compared.ties)
    page.download("Download the differences", "double-robust-differences", compared.differences)


def _products(lesson: Lesson, study: DoubleRobust, screen: Screen, position: Values) -> tuple[pd.DataFrame, str, str]:
    aipw, _ = Cell.all_of(lesson.cells(screen.summary(), position))
    return products(study, aipw)


def why(page: Page) -> None:
    study = page.study
    page.prose(
        "In each pattern of X1 and X2, AIPW's bias is a propensity error times an outcome error. Make either one zero "
        "and the product is zero."
    )
    for name, column in zip(INTERACTIONS, page.columns(1, 1), strict=True):
        with column:
            page.slider(name)
    picture, numbers = page.columns(4, 5)
    with picture:
        tiles, caption = page.compute(bias_map, study.steepness, study.confounding, study.bound)
        here = pack({name: [page[name]] for name in INTERACTIONS})
        page.chart(charts.bias_map_spec(), "A map of AIPW's bias over the two interactions.", map=tiles, here=here)
        page.caption(caption)
    with numbers:
        patterns, table, sentence = page.at_position(_products)
        page.html(table)
        page.prose(sentence)
        page.caption(which_scenario(page))
        with page.row():
            if "right" in chosen(page):
                page.button("Break both models", **BOTH)
            page.download("Download the patterns", "double-robust-patterns", patterns)
    page.prose(
        "The product is **(e − e₀) × [δ₁/e + δ₀/(1 − e)]**. Here e is the fitted propensity and "
        "e₀ the true one, and δ₁ and δ₀ are the outcome model's errors with and without treatment."
    )


def one_dataset(page: Page) -> None:
    study, n, replicate = page.study, page["n"], page["dataset"]
    worked = page.compute(steps, study, n, replicate, *chosen(page))
    with page.row():
        page.dataset_chooser()
        page.download(
            "Download its rows", f"double-robust-dataset-{replicate}", partial(study.dataset, n, replicate), n
        )
        page.download("Download its cells", f"double-robust-cells-{replicate}", worked.cells)
    page.html(worked.html)
    page.prose(worked.text)
    page.caption(
        f"{which_scenario(page)} This TMLE has one clever covariate and a linear update. R's tmle and zEpid use a "
        "bounded, logistic update. The two are close only where overlap is good"
        f"{': The hard case shows both' if page.has_server else ''}."
    )


def overlap(page: Page) -> None:
    page.prose(
        "[[Overlap]] means that every pattern has both treated and untreated people. As propensities near 0 or 1, a "
        "few rows carry huge weights and fits begin to fail. Bounding the propensities tames the weights, but a "
        "model that the bound clips is no longer the right one."
    )
    controls, picture = page.columns(3, 2)
    with controls:
        page.slider("steepness", 4.0)
        page.slider("bound")
        page.intervals("overlap")
    found = page.compute(diagnostics.overlap, page.here)
    with picture:
        alt = "Fitted against true propensities for the four patterns."
        page.chart(charts.propensities_spec(), alt, propensities=found.propensities)
        diagonal = "is right"
        if page.study.confounding:
            diagonal = "has the true propensity averaged over hidden U, and is still not right"
        page.caption(f"The median fit, and the range of the middle 90%. A model on the diagonal {diagonal}.")
    for table in found.tables:
        page.html(table)
    page.download("Download the patterns", "double-robust-overlap", found.patterns)


def hard(page: Page) -> None:
    n = page.choice("hard_n", "Sample size for this design", {n: f"{n:,}" for n in HARD_SIZES})
    study = hard_case.study_like(page.study, n)
    taken = page.compute(hard_case.takeaway, study, slow=True)
    page.html(taken.conclusion)
    errors = taken.figures[0]
    page.chart(errors.spec, errors.caption, **errors.datasets)
    page.caption(
        f"{errors.caption} The design is Kang and Schafer's (2007), whose wrong models look nearly right: they see "
        "four covariates only through smooth transformations. Their paper estimates a mean with missing data, and the "
        "effect of 10 is our adaptation. It takes only this page's seed, replicates, level, noise, bound and interval."
    )
    with page.folded("All the numbers"):
        page.html(taken.table)
        page.download("Download this table", "kang-schafer-summary", study.summary)
    with page.folded("Take this study away"):
        page.take_away(taken, "kang-schafer")


def limits(page: Page) -> None:
    page.prose(
        "[[Double robustness]] forgives a [[confounder]] that is missing from one model, but an unmeasured one is "
        "missing from both. Add one, U, that raises both the [[log-odds]] of treatment and Y."
    )
    page.slider("confounding", 1.0)
    page.intervals("limits")
    any_seed = replace(page.study, n=[1000], seed=0)  # the rest is theory, which all visitors can share
    page.prose(page.compute(diagnostics.about_confounder, any_seed))
    page.prose(
        "A simulation shows what a method does in the worlds that we chose to build. It cannot show that your study is "
        "one of them, that your models are right, or which method is best in general. Above all, it cannot show that "
        "you measured every confounder."
    )
    page.html(page.compute(diagnostics.checks_table, any_seed.patterns, any_seed.bound))
    page.download("Download for every n", "double-robust-summary", with_all_methods(page.study).summary)


TABS = {
    "results": Tab("Results", results, all_methods=Setting(False, inputs.Flag("all_methods"))),
    "zip": Tab("Zip plots", zip_plots),
    "why": Tab("Why", why),
    "steps": Tab("One dataset, step by step", one_dataset, dataset=DATASET),
    "interval": Tab("The interval", intervals.tab),
    "diagnostics": Tab("Diagnostics", overlap),
    "hard": Tab("The hard case", hard, False, False, hard_n=Setting(1000, inputs.Choice("hard_n", HARD_SIZES))),
    "limits": Tab("Limits", limits),
}
