"""The tab “What to do instead”: its table, its priors, and each sentence against the numbers beside it."""

import base64
import gzip
import json
import re
from dataclasses import replace

import altair as alt
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import example, given, settings
from scipy.special import expit, ndtr, ndtri

from simcore import Table2
from simcore.lessons.table2.instead import priors, report, weights
from simcore.lessons.table2.lesson import LESSON
from simcore.lessons.table2.screen import open_path
from simcore.lessons.table2.study import CONTROLS, TERMS
from simcore.lessons.table2.weighting import Table2Weighting
from simcore.publishing.contents import contents
from tests.support import assert_is_coverage, assert_reads_as, assert_within_mcse, open_page, table_rows, words
from tests.test_table2_sentences import STUDIES


@pytest.mark.parametrize("study", [Table2(), Table2(controls=["L"]), Table2(strength=0)])
def test_only_x_has_an_adjustment_set_and_z_too_without_the_arrow_from_u(study):
    on = {"X": list(CONTROLS), "Z": None, "L": None, "J": None, "W": None}
    assert report.adjustment_sets(study, True) == on
    assert report.adjustment_sets(study, False) == on | {"Z": ["L", "W"]}


def test_each_row_is_a_regression_of_its_own_on_the_rows_of_one_dataset():
    study = Table2(controls=["J"], level=0.8, seed=3)
    data, found = study.dataset(300, False, 2), report.better_table(study, 300, False, 2)
    for row in table_rows(found.html)[:2]:
        term, shown = row["Variable"], re.findall(r"−?[\d.]+", row["Total effect, 80% interval"])
        fit = sm.OLS(data.Y, sm.add_constant(data[[term, *row["Adjust for"].split(", ")]])).fit()
        for text, value in zip(shown, [fit.params[term], *fit.conf_int(0.2).loc[term]], strict=True):
            assert_reads_as(text, value)
    assert "drops Z, L and W" in found.sentence


@pytest.mark.slow
def test_zs_truth_is_its_effect_through_x_and_its_own_regression_covers_that():
    fixed = Table2(worlds="fixed")
    data = fixed.dataset(200_000, False)
    chance = expit(0.5 * (data.Z - data.W + data.J - data.L))
    truth = report.refit(fixed, 100, False, 1, "Z", ["L", "W"]).truth
    assert truth == pytest.approx(-0.5 * 0.5 * np.mean(chance * (1 - chance)), abs=1e-4)
    rows = [report.refit(Table2(), 10_000, False, replicate, "Z", ["L", "W"]) for replicate in range(1, 401)]
    assert_within_mcse(np.mean([row.covers for row in rows]) - 0.9, np.sqrt(0.09 / 400))
    assert np.mean([row.lower <= 0 <= row.upper for row in rows]) < 0.75  # the direct effect is another matter


@settings(max_examples=40)
@given(STUDIES)
@example(Table2(n=50, confounded=True, strength=10, worlds="fixed"))
def test_the_tables_sentence_is_true_of_the_table(study):
    found = report.better_table(study, min(study.n[0], 5000), study.confounded[0], 1)
    rows = {row["Variable"]: row for row in table_rows(found.html)}
    none = [term for term in TERMS if rows[term]["Adjust for"] == report.NOT_IDENTIFIED]
    assert re.findall("[XZLJW]", re.search(r"\. ([^.]*) have none", found.sentence)[1]) == none
    assert ("Z has one" in found.sentence) == ("Z" not in none)
    assert ("is chance" in found.sentence) == ("missed" in found.html)
    assert ("never varies" in found.sentence) == ("cannot be fitted" in found.html)
    assert ("drops" in found.sentence) == (len(study.controls) < 4)


def test_the_ordinary_prior_gives_the_posterior_of_the_whole_regression():
    data = Table2().dataset(80, True)
    fit = sm.OLS(data.Y, sm.add_constant(data[list(TERMS)])).fit()
    columns, z = fit.model.exog, 2
    covariance = np.linalg.inv(columns.T @ columns / fit.scale + np.diag(np.eye(6)[z]) / 0.1**2)
    mean = covariance @ columns.T @ data.Y / fit.scale
    of_data, sd = priors.on_coefficient(fit.bse["Z"], 0.1)
    assert (of_data * fit.params["Z"], sd) == pytest.approx((mean[z], np.sqrt(covariance[z, z])))


@pytest.mark.slow
def test_the_data_overrule_an_ordinary_prior_and_never_one_on_the_bias():
    study = Table2(n=[50, 1_000_000], confounded=True, replicates=4000)
    results = priors.along_the_sliders(study)
    ordinary = results["prior_sd"][0.05].summary.set_index(["series", "n"])
    assert ordinary.coverage["With prior", 50] > 0.9
    assert ordinary.coverage["With prior", 1_000_000] < 0.01
    assert list(ordinary.coverage["No prior"]) == list(study.summary().query("term == 'Z'").coverage)

    theory, z = study.regression(True).theory(), ndtri(0.95)
    bias, se = theory.bias[1], theory.unit_se[1] / 1000
    for tau, found in results["bias_sd"].items():
        last, half = found.summary.iloc[-1], z * np.hypot(se, tau)
        expected = np.mean(ndtr((half - bias) / se) - ndtr((-half - bias) / se))
        assert_within_mcse(last.coverage - expected, np.sqrt(expected * (1 - expected) * (1 / 4000 + 1 / len(bias))))
        assert last.mean_half_width == pytest.approx(half.mean(), rel=1e-3)


@settings(max_examples=12)
@given(STUDIES)
@example(Table2(confounded=False, replicates=1000))
@example(Table2(confounded=True, replicates=1, strength=10, worlds="fixed"))
def test_the_priors_sentences_are_true_of_their_curves(study):
    study = replace(study, n=[50, 1_000_000], controls=[*study.controls, "Z"])
    biased = study.theory()["limit_abs_error"][1] > 0
    for name, results in priors.along_the_sliders(study).items():
        for found in results.values():
            last = found.summary.iloc[-1]
            assert ("no bias" in found.sentence) != biased
            if "luck" in found.sentence:
                assert not biased
                assert not found.summary.coverage_low[1] <= study.level <= found.summary.coverage_high[1]
            assert "nan" not in found.sentence
            assert bool(found.left_out) == found.summary.failed.any()
            if last.replicates >= 30 and not last.failed:
                assert_reads_as(found.sentence.split("coverage is")[1], last.coverage)
            if name == "bias_sd" and last.replicates:
                assert_reads_as(found.sentence.split("±")[1], last.mean_half_width)


@settings(max_examples=12)
@given(STUDIES)
@example(Table2(n=500, confounded=True, replicates=400))
@example(Table2(n=50, confounded=True, replicates=400))
@example(Table2(n=500, confounded=True, replicates=400, controls=[]))
@example(Table2(n=50, confounded=True, replicates=1, strength=10, worlds="fixed"))
def test_the_weighting_sentences_are_true_of_the_summary(study):
    study = weights.study_at(study, min(study.n[0], 500), study.confounded[0])
    found, cells = weights.compared(study), study.summary().set_index("estimator")
    assert (found is None) == (cells.replicates.iloc[0] == 0)
    if found is None:
        return
    text, bayesian = found.about_intervals, cells.loc["ipw_bayesian"]
    for row, cell in zip(table_rows(found.table), cells.itertuples(), strict=True):
        assert_is_coverage(row["Coverage"], cell)
        assert_reads_as(row["Mean width"], 2 * cell.mean_half_width)
    assert ("Left out" in found.table) == (bayesian.failed > 0)
    assert ("gives X's effect" in text) == (open_path(study, study.confounded[0], "X") is None)
    assert ("too few" in text) == (bayesian.replicates < 30)
    if "too few" not in text:
        assert_reads_as(text.split("intervals cover")[1], bayesian.coverage)
        assert_reads_as(text.split("and are")[1], bayesian.mean_half_width / cells.mean_half_width["least_squares"])
    if "cautious" in text:
        assert bayesian.coverage > study.level
    if "as little as" in text:
        assert_reads_as(text.split("as little as")[1], cells.coverage.iloc[1:].min())
        assert cells.coverage_high.iloc[1:].min() < study.level
    if study.controls:
        after = bayesian[[f"imbalance_after_{name}" for name in study.controls]].mean()
        assert_reads_as(found.about_balance.split(" to ")[1], after)


@pytest.mark.slow
def test_past_ten_thousand_rows_the_page_says_so_and_shows_pythons_numbers_there():
    text = words(open_page("table2", tab="instead", remedy="weighting", n=50_000, replicates=40, seed=3))
    assert "stops at **n = 10,000**" in text
    cells = Table2Weighting(n=10_000, confounded=False, replicates=40, seed=3).summary()
    for row, cell in zip(table_rows(text), cells.itertuples(), strict=True):
        assert_reads_as(row["Bias"], cell.bias)


@pytest.mark.slow
@pytest.mark.parametrize("remedy", ["weighting", "bias"])
def test_the_charts_are_valid_vega_lite(remedy):
    page = open_page("table2", lecture="true", show="instead", remedy=remedy, replicates=40)
    alt.LayerChart.validate(json.loads(page.get("vega_lite_chart")[0].proto.spec))


@pytest.mark.slow
def test_a_prior_needs_z_and_offers_to_put_it_back():
    page = open_page("table2", tab="instead", remedy="prior", controls="L", replicates=40)
    assert "leaves Z out" in words(page)
    (restore,) = (button for button in page.button if button.label.startswith("Restore"))
    assert "The data overrule" in words(restore.click().run())


@pytest.mark.slow
def test_a_published_file_has_every_stop_of_both_priors_and_no_weighting():
    index, _ = json.loads(gzip.decompress(base64.b64decode(contents(LESSON, {"replicates": 40}))))
    (variants,) = (tab["variants"] for tab in index["tabs"] if tab["name"] == "instead")
    assert {read["remedy"] for read, _ in variants} == {"row", "prior", "bias"}
    for name, prior in priors.PRIORS.items():
        found = {(read["confounded"], read[name]): html for read, html in variants if name in read}
        assert len(set(found.values())) == 2 * len(prior.stops)
