"""The learned-models lesson's introduction and tabs, top to bottom."""

from dataclasses import replace
from functools import partial

import pandas as pd

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.lessons.learned import folds, product, tabs, tuning
from simcore.lessons.learned.process import EFFECT, FOLDS
from simcore.lessons.learned.study import Learned
from simcore.render.curves import MEASURES, Measure, measure_spec
from simcore.render.vega import pack
from simcore.teaching import tabs as shared
from simcore.teaching.page import DATASET, Page, Tab
from simcore.teaching.screen import Screen, first_screen

SIZES = (500, 5000, 50_000)
FOLD = Setting(1, inputs.Choice("fold", range(1, FOLDS + 1)))


def along_slider(page: Page, measure: Measure, series: tuple[str, ...], data: bytes, live: int = 2) -> None:
    """`live` is how many of the live controls choose among the data."""
    stops = page.screen.stops
    spec = measure_spec(measure, series, (stops[0], stops[-1]), page.lesson.live[:live], page.screen.slider_label)
    page.chart(spec, f"{measure.title} against the bandwidth.", curves=data)


def introduction(page: Page) -> None:
    page.prose(
        "A wrong formula biases an estimate, so why not let a [[learner]] find the curves? This one averages nearby "
        "rows, and a smaller [[bandwidth]] makes it more flexible. It fits both the [[outcome model]] and the "
        "[[propensity model]]. The [[plug-in]] uses only the first, and [[AIPW]] and [[TMLE]] use both. The "
        f"[[average effect]] is {EFFECT:g}, and each dataset has {page.study.n[0]:,} rows."
    )


def the_folds(page: Page) -> None:
    study, replicate = page.study, page["dataset"]
    page.prose(
        "[[Cross-fitting]] has three steps. **Split** the rows into five folds. **Predict** each fold from curves "
        "fitted to the other four. **Pool** all the rows' results."
    )
    worked = page.compute(folds.worked, study.n[0], study.seed, replicate, page["bandwidth"])
    picture, numbers = page.columns(4, 5)
    with picture:
        fold = page.choice("fold", "Fold to predict", {fold: str(fold) for fold in range(1, FOLDS + 1)})
        page.live(worked.pictures[fold - 1], "fold")
    with numbers:
        page.html(worked.table)
        page.prose(worked.sentence)
    with page.row():
        page.dataset_chooser()
        rows = partial(study.dataset, study.n[0], replicate)
        page.download("Download its rows", f"learned-dataset-{replicate}", rows, study.n[0])


def _errors(bandwidths: tuple[float, ...]) -> tuple[bytes, dict[str, tuple[float, float]]]:
    table = product.errors(bandwidths)
    return pack(table, ["bandwidth"]), {factor: product.reach(table, factor) for factor in product.FACTORS}


def two_errors(page: Page) -> None:
    page.prose(
        "Even with endless data a stiff learner misses both curves. At each X, AIPW's bias is one error times the "
        "other, so when both are small it is very small. Move the slider."
    )
    data, domains = page.compute(_errors, page.screen.stops)
    for (factor, domain), column in zip(domains.items(), page.columns(1, 1, 1), strict=True):
        with column:
            page.chart(product.factor_spec(factor, domain), f"{product.FACTORS[factor]}, along X.", errors=data)
    page.prose(tabs.about_product(page.screen.summary(), page["bandwidth"]))
    page.caption(
        "The product is (e − e₀) × [δ₁/e + δ₀/(1 − e)], where e is the fitted propensity, e₀ the true one, and δ₁ and "
        "δ₀ the outcome model's errors with and without treatment. These are limits: they leave out a flexible "
        "learner's noise, and cross-fitting does not change them."
    )


def _sizes(*screens: Screen) -> tuple[pd.DataFrame, bytes]:
    cells = pd.concat([screen.summary() for screen in screens]).query("estimator == 'aipw'")
    return cells, pack(
        cells[["bandwidth", "cross_fit", "coverage"]].assign(series=cells.n.map(tabs.size_name)), ["bandwidth"]
    )


def larger_n(page: Page) -> None:
    page.prose(
        "More rows shrink the intervals and leave a stiff learner's bias as it was. They also give a flexible learner "
        "more rows to average. So the bandwidths that work move to the right."
    )
    studies = [replace(page.study, n=[n]) for n in SIZES]
    screens = [page.compute(first_screen, page.lesson, study, (), slow=study.slow) for study in studies]
    cells, data = page.compute(_sizes, *screens, key=studies[0])
    picture, numbers = page.columns(1, 1)
    with picture:
        measure = MEASURES["coverage"]._replace(title="AIPW's coverage", guide=page.study.level)
        along_slider(page, measure, tuple(map(tabs.size_name, SIZES)), data)
    with numbers:
        table, sentence = tabs.by_size(page.lesson.cells(cells, page.position))
        page.html(table)
        page.prose(sentence)
        page.download("Download for every bandwidth", "learned-sizes", cells, slow=False)


def cross_validation(page: Page) -> None:
    study: Learned = page.study
    page.prose(
        "With real data there is no truth to tune by. [[Cross-validation]] picks the bandwidth that best predicts "
        "held-out rows. It knows nothing of the effect, so the bandwidth that predicts best need not cover best."
    )
    found = page.compute(tuning.tuned, study, slow=study.slow)
    picture, numbers = page.columns(4, 5)
    with picture:
        series = {target: f"Predicting {target}" for target in tuning.TARGETS}
        data = pack(found.chosen.assign(series=found.chosen.target.map(series)), ["bandwidth"])
        along_slider(page, Measure("share", "Datasets that choose it", "%"), tuple(series.values()), data, live=1)
    with numbers:
        table, sentence = tabs.about_tuning(found, page["cross_fit"])
        page.prose(sentence)
        page.html(table)
        page.caption(
            "Each dataset chooses among the slider's stops, on the same five folds. Here one choice sets both models. "
            "In practice each model is tuned for its own target."
        )


def all_numbers(page: Page) -> None:
    shared.numbers(page)
    page.prose(
        "[[Model SE]] is the spread that a method claims, and [[empirical SD]] the spread that it has. The plug-in "
        "has no valid standard error with a learner, and the [[bootstrap]] is not justified either. This TMLE moves "
        "each arm's predictions by that arm's weighted mean residual. Propensities are kept between 0.025 and 0.975."
    )


TABS = {
    "folds": Tab("The folds", the_folds, dataset=DATASET, fold=FOLD),
    "product": Tab("Two errors", two_errors),
    "sizes": Tab("A larger n", larger_n),
    "tuning": Tab("Cross-validation", cross_validation),
    "numbers": Tab("All the numbers", all_numbers),
}
