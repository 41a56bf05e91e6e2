"""The real learners' numbers, and their jobs on real processes, all without Stan."""

import io
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest

from simcore import InputError, RealLearners, Table2, run_learners
from simcore.lessons.exact_study.requests import Request as StanRequest
from simcore.lessons.real_learners.requests import request_for
from simcore.runtime.jobs.queue import Queue
from simcore.runtime.jobs.store import Store
from tests.support import run_command
from tests.tasks import gone, until

STUDY = RealLearners(n=[120, 100], replicates=2, seed=4)
COMMAND = [sys.executable, "-m", "simcore", "real-learners", "--n=120,100", "--replicates=2", "--seed=4"]


@pytest.fixture(autouse=True)
def without_stan(tmp_path, monkeypatch):
    monkeypatch.setenv("NUISANCE_LAB_STAN", str(tmp_path / "stan"))


@pytest.fixture(scope="module")
def in_process():
    return STUDY.estimates()


@pytest.mark.slow
def test_each_cross_fitted_aipw_equals_doubleml_on_the_same_rows(in_process):
    from benchmarks.real_learners import by_doubleml
    from simcore.lessons.real_learners.fitting import problem

    ours = in_process.query("n == 120 and replicate == 2 and cross_fit and estimator == 'aipw'")
    assert ours.learner.tolist() == ["forest", "boosting", "stack"]
    assert ours.estimate.tolist() == pytest.approx(list(by_doubleml(problem(STUDY, 120, 2), STUDY.bound)), abs=1e-8)


@pytest.mark.slow
def test_in_sample_estimates_follow_the_formula_on_the_wrong_covariates(in_process):
    from simcore.lessons.real_learners.fitting import problem

    rows, (for_e, for_m) = STUDY.dataset(100, 1), problem(STUDY, 100, 1).bases[1]
    x, a, y = rows[["X1", "X2", "X3", "X4"]].to_numpy(), rows.A.to_numpy(), rows.Y.to_numpy()
    unclipped = for_e.fit(x, a).predict_proba(x)[:, 1]
    e, (m0, m1) = unclipped.clip(0.025, 0.975), (for_m.fit(x[a == arm], y[a == arm]).predict(x) for arm in (0, 1))
    scores = m1 - m0 + a * (y - m1) / e - (1 - a) * (y - m0) / (1 - e)
    ours = in_process.query("n == 100 and replicate == 1 and not cross_fit and learner == 'boosting'")
    aipw, _, plug_in = ours.itertuples()
    assert (aipw.estimate, aipw.se) == pytest.approx((scores.mean(), scores.std(ddof=1) / 10))
    assert (aipw.truth, aipw.clipped_share) == (10, (e != unclipped).mean())
    assert plug_in.estimate == pytest.approx((m1 - m0).mean())
    assert np.isnan([plug_in.se, plug_in.lower, plug_in.upper]).all()


@pytest.mark.slow
def test_no_other_weight_gives_the_stack_a_smaller_held_out_error():
    from simcore.lessons.real_learners.fitting import forest_shares

    rng, weights = np.random.default_rng(0), np.linspace(0, 1, 1001)[:, None]
    for _ in range(20):
        a, y = rng.permutation(30) % 2, rng.normal(size=30)
        held_out = np.array([a, y, y]) + rng.normal(size=(2, 3, 1)) + rng.normal(size=(2, 3, 30))
        shares = forest_shares(held_out, a, y)
        for k, (target, rows) in enumerate([(a, a >= 0), (y, a == 1), (y, a == 0)]):
            errors = (weights * held_out[0, k] + (1 - weights) * held_out[1, k] - target)[:, rows]
            assert shares[k] == pytest.approx(weights[(errors**2).sum(axis=1).argmin()], abs=0.001)


@pytest.mark.slow
def test_a_killed_command_leaves_nothing_and_resumes_to_the_same_numbers(in_process, home):
    command = psutil.Popen([*COMMAND, "--workers=1"])
    until(lambda: any(job.done for job in Store().jobs()))
    family = command.children(recursive=True)
    command.send_signal(signal.SIGKILL)
    command.wait()
    until(lambda: gone(family), 10)
    assert 0 < Store().jobs()[0].done < 4
    assert not list((home / "scratch").iterdir())
    printed = subprocess.run([*COMMAND, "--estimates", "--format=csv"], capture_output=True, check=True, text=True)
    assert printed.stderr == ""
    resumed = pd.read_csv(io.StringIO(printed.stdout))
    pd.testing.assert_frame_equal(resumed, in_process, check_exact=True, check_dtype=False)

    narrower = run_learners(replace(STUDY, level=0.5, n=[100, 120], cross_fit=[True, False])).estimates()
    assert len(Store().jobs()) == 1  # which it did not fit again
    both = narrower.merge(in_process, on=[*STUDY.KEYS, "replicate"]).dropna()
    assert (len(both), both.estimate_x.tolist()) == (48, both.estimate_y.tolist())
    assert (both.upper_x - both.estimate_x).tolist() == pytest.approx((0.67449 * both.se_y).tolist(), rel=1e-5)


@pytest.mark.slow
def test_one_queue_passes_over_a_job_that_needs_stan_and_a_fit_depends_on_nothing_else_asked_for(in_process):
    needs_stan = Store().submit(StanRequest("study", Table2()))
    study = replace(STUDY, n=100, replicates=1, cross_fit=False)
    with Queue(workers=1).serving() as queue:
        job = queue.submit(request_for(study))
        until(lambda: queue.job(job).state == "done")
    assert queue.job(needs_stan).state == "queued"
    same = in_process.query("n == 100 and replicate == 1 and not cross_fit")
    assert run_learners(study).estimates().estimate.tolist() == same.estimate.tolist()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [("--n 20", "100"), ("--bound 0", "bound"), ("--cross-fit maybe", "true or false"), ("--replicates 1e5", "60,000")],
)
def test_what_cannot_be_run_is_refused_at_once(capsys, arguments, said):
    status, _, err = run_command(capsys, "real-learners", *arguments.split())
    assert (status, said in err, Store().jobs()) == (2, True, [])


def test_another_study_is_refused_by_name():
    with pytest.raises(InputError, match="not a Table2"):
        run_learners(Table2())
