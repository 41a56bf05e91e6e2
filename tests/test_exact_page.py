"""The exact study's page. Its sentences are checked against fits that are counted the slow way."""

import re
from itertools import product
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from scipy import stats

from simcore import Table2, run_stan
from simcore.lessons.exact_study.report import NOT_FLAT, published_report, report_on
from simcore.lessons.exact_study.requests import COLUMNS, RANKS, Request
from simcore.runtime.jobs.request import Fit
from simcore.runtime.jobs.store import Store
from simcore.teaching.wording import FEW, number
from simcore.ui.view import SIGNATURE
from tests.stated import assert_states, between, rows_of, whole
from tests.support import assert_reads_as, open_page, table_rows, words

DIAGNOSTICS = ("rhat", "divergences")
STUDY = Request("study", Table2(n=3000, replicates=32))
CHECK = Request("calibration", Table2(n=500, replicates=55, worlds="fixed"))
quickly = settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])


def stored(study, state):
    job = Store().submit(Request("study", study))
    Store().move(job, state)
    return job


def test_with_no_job_to_show_the_page_gives_the_published_results_with_their_credit():
    said = words(page := open_page("exact_study"))
    assert page.text[-1].value == "Showing the published results (Nafa, 2022)"
    assert "CC BY-SA 4.0" in said
    assert len(table_rows(said)) == 30


def test_the_published_sentence_and_bars_give_the_miss_rates_that_the_source_prints():
    report = published_report()
    bars = pa.ipc.open_stream(report.figures[0].datasets["coverage"]).read_pandas().set_index(["condition", "term"])
    for term, missed in {"L": 0.885, "J": 0.916, "W": 0.784, "Z": 0.996}.items():
        bar = bars.loc["U → Z on", term]
        assert bar.coverage == pytest.approx(1 - missed, abs=0.0005)
        assert_reads_as(bar.label, bar.coverage)
        assert f"{bar.label} for {term}" in report.sentence


@pytest.mark.parametrize(
    ("query", "showing"),
    [
        ({}, "seed 7"),
        ({SIGNATURE: "table2", "n": 500}, "seed 7"),
        ({"choice": "full"}, "seed 7"),
        ({"choice": "taste"}, "50 replicates"),
        ({"run": "x"}, "Nafa"),
    ],
)
def test_the_page_opens_on_the_running_job_unless_its_link_names_another(query, showing):
    stored(Table2(replicates=50), "cancelled"), stored(Table2(seed=6), "queued"), stored(Table2(seed=7), "running")
    beside_start, heading = (text.value for text in open_page("exact_study", **query).text)
    assert showing in heading
    assert beside_start == Request("study", Table2(replicates=500 if query.get("choice") == "full" else 50)).description


def test_the_page_stays_with_the_job_that_it_opened_on_when_that_ends():
    job = stored(Table2(seed=7), "running")
    page = open_page("exact_study")
    Store().move(job, "cancelled")
    assert "seed 7" in page.run().text[-1].value


@pytest.mark.parametrize("query", [{}, {"choice": "brought", "replicates": "auto"}])
def test_table_2s_automatic_replicates_are_a_thousand_for_stan(query):
    page = open_page("exact_study", **query)
    assert "Dropped" not in words(page)
    page.radio[0].set_value("brought").run()
    assert page.text[0].value == "Table 2: 1,000 replicates at n = 100"


@st.composite
def jobs(draw, kind, replicates):
    """A job with any settings, stopped anywhere, and its fits."""
    study = Table2(
        n=draw(st.lists(st.sampled_from([7, 30, 400, 3000]), min_size=1, max_size=2, unique=True)),
        replicates=draw(st.sampled_from(replicates)),
        seed=draw(st.integers(0, 1000)),
        level=draw(st.sampled_from([0.9, 0.5, 0.999])),
        confounded=draw(st.sampled_from([(True, False), (True,), (False,)])),
        outcome_sd=draw(st.sampled_from([0.2, 0, 1000])),
        strength=draw(st.sampled_from([1, 0, -10])),
        worlds=draw(st.sampled_from(["random", "fixed"])),
        controls=draw(st.sampled_from(["Z,L,J,W", "none", "Z"])),
    )
    request = Request(kind, study)
    done = draw(st.just(request.total) | st.integers(1, request.total))
    return request, quick_fits(request, done, overconfidence=draw(st.sampled_from([1, 1, 3])))


def quick_fits(request, done, overconfidence=1):
    """A normal posterior about least squares stands in for Stan's. `overconfidence` narrows it, as a fault might."""
    rng, fits = np.random.default_rng(request.study.seed), []
    for i in range(done):
        posterior, truth = request.problem(*request.key(i))
        columns = dict.fromkeys(COLUMNS, np.nan) | {"truth": truth}
        if posterior:
            ols, se = posterior.least_squares()
            se = np.nan_to_num(se, nan=1)
            half = stats.t.isf((1 - request.study.level) / 2, posterior.data["df"]) * se
            mean, sd, reach = ols + 0.05 * se * rng.standard_normal(len(se)), se / overconfidence, half / overconfidence
            columns |= {"estimate": mean, "se": sd, "lower": mean - reach, "upper": mean + reach}
            columns |= {"ols_estimate": ols, "ols_se": se, "ols_lower": ols - half, "ols_upper": ols + half}
            columns |= {
                "rhat": rng.uniform(1, 1.0103),
                "ess": 3000,
                "divergences": rng.poisson(0.1),
                "treedepth_hits": 0,
            }
            columns["rank"] = np.minimum(np.floor(RANKS * stats.norm.cdf(truth, mean, sd)), RANKS - 1)
        values = np.column_stack(np.broadcast_arrays(*(columns[name] for name in COLUMNS)))
        fits.append(Fit(i, *request.key(i), values))
    return fits


def reported(request, fits):
    """The report, and its cells counted the slow way: for each, the columns of every fitted dataset."""
    store = Store()
    store.delete(request.id)
    store.add(store.submit(request), fits, 1)
    store.move(request.id, "cancelled")
    study = request.study
    cells = {key: [] for key in product(study.confounded, study.n, study.terms)}
    for fit in fits:
        for term, values in zip(study.terms, fit.results, strict=False):
            if not np.isnan((row := SimpleNamespace(**dict(zip(COLUMNS, values, strict=True)))).estimate):
                row.hit, row.ols_hit = row.lower <= row.truth <= row.upper, row.ols_lower <= row.truth <= row.ols_upper
                cells[fit.condition, fit.n, term].append(row)
    report = report_on(store.job(request.id))
    store.delete(request.id)
    return report, cells


def rows_with_cells(report, cells, condition):
    rows = rows_of(report.table)
    assert len(rows) == len(cells)
    return [(row, cells[row[condition] == "on", whole(row["n"]), row["Term"]]) for row in rows]


@quickly
@given(jobs("study", [1, 3, 32]))
@example((STUDY, quick_fits(STUDY, STUDY.total)))
def test_every_claim_about_a_study_is_true_of_its_fits(job):
    request, fits = job
    report, cells = reported(request, fits)
    for row, found in rows_with_cells(report, cells, "U\u00a0→\u00a0Z"):
        assert whole(row["Fitted"]) == len(found)
        assert_states(row["HMC"], [each.hit for each in found])
        assert_states(row["Least squares"], [each.ols_hit for each in found])

    fitted = [fit for fit in fits if not np.isnan(fit.results[0, 1])]
    assert ("could not be fitted" in report.note) == (len(fitted) < len(fits))
    if not fitted:
        assert report.sentence == "No dataset could be fitted yet."
        return
    rhat, divergences = (np.array([fit.results[0, COLUMNS.index(name)] for fit in fitted]) for name in DIAGNOSTICS)
    assert f"{((rhat > 1.01) | (divergences > 0)).sum():,} of {len(fitted):,} fit" in report.note
    assert f"Largest R-hat {rhat.max():.3f}" in report.note

    every = [(term, each) for (_, _, term), found in cells.items() for each in found]
    assert_states(between("miss for ", " intervals", report.sentence), [each.hit == each.ols_hit for _, each in every])
    assert_states(between("HMC, ", " for X", report.sentence), [each.hit for term, each in every if term == "X"])
    if controls := [each.hit for term, each in every if term != "X"]:
        assert_states(between("truth, and ", " for the", report.sentence), controls)

    bias = dict(zip(cells, request.study.theory()["limit_abs_error"], strict=True))
    if claim := re.search(
        r"cure confounding.*Z (on|off) and n = (\S+), HMC's .* for (\w) contains its direct effect in (.*?) data",
        report.sentence,
    ):
        found = cells[key := (claim[1] == "on", whole(claim[2]), claim[3])]
        assert_states(claim[4], [each.hit for each in found])
        assert bias[key] > 0
        assert stats.binom.cdf(sum(each.hit for each in found), len(found), request.study.level) < 0.05
        assert np.mean([each.ols_hit for each in found]) < request.study.level
    else:
        assert ("Too few fits" in report.sentence) == (min(map(len, cells.values())) < FEW)
        for found in cells.values():
            assert len(found) < FEW or np.mean([each.ols_hit for each in found]) > request.study.level / 4


@quickly
@given(jobs("calibration", [2, 55, 55]))
@example((CHECK, quick_fits(CHECK, 110)))
@example((CHECK, quick_fits(CHECK, 110, overconfidence=3)))
def test_every_claim_about_a_calibration_is_true_of_its_ranks(job):
    request, fits = job
    report, cells = reported(request, fits)
    for row, found in rows_with_cells(report, cells, "Hidden U → Y"):
        assert_states(row["Coverage"], [each.hit for each in found])
    if min(map(len, cells.values())) < 50:
        assert report.sentence.startswith("It takes 50 fits")
        return
    uneven = {confounded: set() for confounded in request.study.confounded}
    for (confounded, _, term), found in cells.items():
        if stats.chisquare(np.histogram([each.rank for each in found], 10, (0, RANKS))[0]).pvalue < NOT_FLAT:
            uneven[confounded].add(term)
    for confounded, opening in enumerate(["With data from the model itself", "With a hidden confounder"]):
        said = re.search(f"{opening}, (.*?)[.:]", report.sentence)
        assert (said and set(re.findall(r"\b[XZLJW]\b", said[1]))) == uneven.get(bool(confounded))
    sound = uneven.get(False) == set()
    assert ("no sign of an error" in report.sentence) == sound
    assert ("the model is what fails" in report.sentence) == (sound and bool(uneven.get(True)))
    assert "cannot find confounding in real data" in report.sentence


@pytest.mark.parametrize("kind", ["study", "calibration"])
def test_every_tab_opens_for_a_real_run_and_gives_counts_for_its_few_fits(stan, kind):
    request = Request(kind, Table2(n=500, replicates=2, controls="none", confounded=True))
    fits = run_stan(request.study, calibration=kind == "calibration").estimates(terms_only=True)
    said = {tab: words(open_page("exact_study", run=request.id, tab=tab)) for tab in ("results", "fit", "take")}
    assert f"<td>{fits.truth.between(fits.lower, fits.upper).sum()} of 2</td>" in said["results"]
    assert rows_of(said["fit"])[0]["Posterior mean"] == number(fits.estimate[0])


def test_a_job_is_described_with_every_setting_that_is_not_the_usual_one():
    study = Table2(n=500, replicates=1, seed=6, level=0.8, confounded=False, worlds="fixed", controls="none")
    assert Request("study", study).description == (
        "Table 2: 1 replicate at n = 500, seed 6, 80% intervals, one fixed world, adjusting for nothing, "
        "only with U → Z off"
    )


def test_a_click_takes_in_a_change_whose_own_callback_was_abandoned(stan, monkeypatch):
    monkeypatch.setattr("simcore.ui.host.shared", lambda: False)
    page = open_page("exact_study", choice="brought")
    page.session_state["exact-study.replicates.typed"] = "12"  # a change that calls nothing back
    page.button(key="start").click().run()
    assert [job.request.total for job in Store().jobs()] == [24]
