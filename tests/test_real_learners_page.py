"""What the real-learners page says, on made-up fits whose faults the test chooses."""

import re

import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

from simcore import RealLearners
from simcore.lessons.real_learners.report import report_on, takeaway
from simcore.lessons.real_learners.requests import PRESETS, request_for
from simcore.lessons.real_learners.results import every_fit
from simcore.lessons.real_learners.study import SHAPE
from simcore.runtime.jobs.request import Fit
from simcore.runtime.jobs.store import Store
from tests.support import assert_is_coverage, assert_reads_as, open_page, table_rows, words
from tests.test_stored_damage import finished_job

pytestmark = pytest.mark.slow


def made_up(study, done=None, bias=0, se=1):
    """Errors are a standard normal's quantiles, plus `bias`. That and `se` broadcast over (learner, cross_fit)."""
    request, store, rng = request_for(study), Store(), np.random.default_rng(0)
    done = done or request.total
    results = np.zeros((done, *SHAPE))
    errors = rng.permutation(stats.norm.ppf((np.arange(done) + 0.5) / done))
    results[..., 0] = 10 + errors[:, None, None, None] + np.broadcast_to(bias, SHAPE[:2])[..., None]
    results[..., 1] = np.broadcast_to(se, SHAPE[:2])[..., None]
    results[..., -1, 1:] = np.nan
    store.delete(request.id)
    store.add(store.submit(request), [Fit(i, *request.key(i), results[i]) for i in range(done)], 1)
    store.move(request.id, "done" if done == request.total else "cancelled")
    return store.job(request.id)


@pytest.mark.parametrize(
    ("done", "bias", "se", "headline", "ending"),
    [
        (1, [9, 0], 1, "Too few datasets to tell.", "at least 30 datasets."),
        (20, [9, 3], [1, 4], "Cross-fitting raises the coverage.", "at least 30 datasets."),
        (200, [9, 0], [1, 2], "Cross-fitting raises the coverage.", "makes them 2.0 times as wide."),
        (200, 0, 1, "Cross-fitting does not clearly raise the coverage.", "1.0 times as wide."),
        (200, 0, [1, 0.5], "Cross-fitting does not clearly raise the coverage.", "boosting and the stack."),
        (200, [[9, 0], [0, 0], [0, 0]], 1, "Cross-fitting raises the coverage with the forest.", "as wide."),
        (
            200,
            [[9, 0], [9, 1], [9, 0]],
            2,
            "Cross-fitting raises the coverage, but is no cure.",
            "is biased with boosting.",
        ),
        (
            200,
            [9, 0],
            [[1], [1], [0.5]],
            "Cross-fitting raises the coverage, but is no cure.",
            "of 95% with the stack.",
        ),
    ],
)
def test_the_sentence_claims_just_what_the_fits_show(done, bias, se, headline, ending):
    report = report_on(made_up(RealLearners(), done, bias, se))
    assert (report.headline, report.detail[-len(ending) :]) == (headline, ending)


def test_the_sentence_chart_and_tables_agree_with_the_fits_under_any_settings():
    rng = np.random.default_rng(1)
    for _ in range(15):
        cross_fit = [[True], [False], [True, False]][rng.integers(3)]
        study = RealLearners(n=[[100], [300, 200]][rng.integers(2)], replicates=200, cross_fit=cross_fit)
        job = made_up(study, rng.choice([1, 3, 45, 170]), rng.normal(0, 2, (3, 2)), rng.uniform(0.5, 3, (3, 2)))
        report, fits = report_on(job), every_fit(job)
        assert (len(fits), report.summary.failed.sum()) == (job.rows, 0)
        aipw = fits[(fits.estimator == "aipw") & (fits.n == fits.n.max())]
        aipw = aipw.assign(hit=aipw.truth.between(aipw.lower, aipw.upper), width=aipw.upper - aipw.lower)
        cells = aipw.groupby(["learner", "cross_fit"], sort=False)
        few = aipw.replicate.max() < 30
        covered = cells.hit.sum() if few else cells.hit.mean()
        for crossed in cross_fit:
            low, high = re.search(
                rf"(?:in|and) ([^ –]+)(?:(?: to |–)(\S+))? of [^,]*? {'with' if crossed else 'without'} cross",
                report.detail,
            ).groups()
            assert_reads_as(low, covered[:, crossed].min())
            assert_reads_as(high or low, covered[:, crossed].max())
        points, strips = (pa.ipc.open_stream(data).read_pandas() for data in report.figure.datasets.values())
        drawn = aipw[aipw.replicate <= 150]
        assert (points.hit.tolist(), points.estimate.tolist()) == (
            drawn.hit.tolist(),
            pytest.approx(drawn.estimate.tolist()),
        )
        assert (strips.upper - strips.lower).tolist() == pytest.approx(cells.width.mean().tolist(), rel=1e-4)
        shown = table_rows(report.tables[-3])
        expected = cells.agg(coverage=("hit", "mean"), replicates=("hit", "size"), middle=("estimate", "median"))
        for row, label, cell in zip(shown, strips.label, expected.itertuples(), strict=True):
            assert label.startswith(row["Learner"]) and row["Learner"].startswith(cell.Index[0].capitalize())
            assert_reads_as(label, round(cell.coverage * cell.replicates) if few else cell.coverage)
            assert_is_coverage(row["Coverage"], cell)
            assert_reads_as(row["Median error"], cell.middle - 10)
        assert "Coverage" not in table_rows(report.tables[-1])[0]


def test_what_is_taken_away_names_the_same_job_and_states_the_clipping():
    job = made_up(RealLearners(n=150, replicates=3, seed=8, bound=0.1, cross_fit=True))
    taken = takeaway(job)
    exec(taken.python(), found := {})
    assert found["summary"].equals(report_on(job).summary)
    assert taken.command() == "nuisance-lab real-learners --n 150 --replicates 3 --seed 8 --cross-fit true --bound 0.1"
    assert "clipped to [0.1, 0.9]" in taken.handout()


def test_each_page_lists_only_its_own_runs():
    finished_job(), made_up(RealLearners(replicates=3))
    for name, size in (("exact_study", "4 fits"), ("real_learners", "3 fits")):
        (listed,) = {text.value for text in open_page(name, tab="runs").text if "·" in text.value}
        assert listed.endswith(size)


def test_a_guest_may_start_the_taste_without_stan_but_not_the_full_run(monkeypatch, tmp_path):
    monkeypatch.setenv("NUISANCE_LAB_STAN", str(tmp_path))
    monkeypatch.setattr("simcore.ui.host.shared", lambda: True)
    assert "needs the host key" in words(open_page("real_learners", choice="full").button(key="start").click().run())
    open_page("real_learners").button(key="start").click().run()
    assert [job.id for job in Store().jobs()] == [PRESETS["taste"].id]
