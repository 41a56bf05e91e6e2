"""The queue, on real processes."""

import io
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading

import pandas as pd
import psutil
import pytest

from simcore import InputError, Table2, run_stan
from simcore.lessons.exact_study.requests import Request
from simcore.lessons.exact_study.results import Results
from simcore.runtime.database import StorageError
from simcore.runtime.jobs.queue import Queue
from simcore.runtime.jobs.store import MOST_WAITING, Store
from simcore.stan import toolchain
from tests.support import run_command
from tests.tasks import gone, until

STUDY = Table2(n=[20, 300], replicates=15)
REQUEST = Request("study", STUDY)
COMMAND = [sys.executable, "-m", "simcore", "stan", "--n=20,300", "--replicates=15", "--estimates", "--format=csv"]


def done():
    job = Store().job(REQUEST.id)
    return job.done if job else 0


def start(*options, **arguments):
    return psutil.Popen([*COMMAND, *options], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **arguments)


def at_rest(worker):
    return worker.status() == psutil.STATUS_SLEEPING and not worker.children()


def table(text):
    return pd.read_csv(io.StringIO(text))


@pytest.fixture(scope="module")
def uninterrupted(stan, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUISANCE_LAB_HOME", str(tmp_path_factory.mktemp("reference")))
        return table(start("--workers", "1").communicate()[0])


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_leaves_nothing_and_resumes_to_the_same_result(uninterrupted, home, how):
    # A shell's background job, which this test may be part of, inherits an ignored Ctrl-C.
    command = start("--workers", "3", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    until(done)
    family = command.children(recursive=True)
    command.send_signal(how)
    assert "Traceback" not in command.communicate()[1]
    until(lambda: gone(family), 10)
    assert 0 < done() < REQUEST.total
    assert not list((home / "scratch").iterdir())
    pd.testing.assert_frame_equal(table(start().communicate()[0]), uninterrupted, check_exact=True)
    assert done() == REQUEST.total


@pytest.mark.parametrize("victim", ["runner", "worker"])
def test_a_job_outlasts_a_killed_runner_or_worker(uninterrupted, home, victim):
    command = start("--workers", "2")
    until(done)
    family = command.children(recursive=True)
    (runner,) = command.children()
    (runner if victim == "runner" else runner.children()[-1]).kill()
    pd.testing.assert_frame_equal(table(command.communicate()[0]), uninterrupted, check_exact=True)
    assert gone(family)
    assert not list((home / "scratch").iterdir())


def test_a_job_outlasts_workers_killed_halfway_through_sending_a_fit(uninterrupted):
    command = start("--workers", "2")
    until(done)
    (runner,) = command.children()
    runner.suspend()
    # A fit's draws are more than a pipe holds, so a worker that has ended its Stan process comes to rest in mid-send.
    until(lambda: all(map(at_rest, runner.children())))
    for worker in runner.children():
        worker.kill()
    runner.resume()
    try:
        pd.testing.assert_frame_equal(table(command.communicate(timeout=90)[0]), uninterrupted, check_exact=True)
    finally:
        if not gone([runner]):
            runner.kill()
            command.kill()


def test_two_commands_share_one_job(uninterrupted):
    for command in [start(), start()]:
        pd.testing.assert_frame_equal(table(command.communicate()[0]), uninterrupted, check_exact=True)
    assert (len(Store().jobs()), done()) == (1, REQUEST.total)


def test_cancel_ends_the_processes_and_keeps_the_fits_spread_over_the_cells(stan, home):
    before = set(psutil.Process().children(recursive=True))
    with Queue(workers=2).serving() as queue:
        job = queue.submit(Request("study", Table2()))
        until(lambda: queue.job(job).done >= 6)
        family = set(psutil.Process().children(recursive=True)) - before
        queue.cancel(job)
        until(lambda: gone(family) and not list((home / "scratch").iterdir()), 5)
    summary = Results.of(queue.job(job), queue.store).summary()
    assert queue.job(job).state == "cancelled"
    assert (summary.replicates + summary.failed).sum() == 5 * queue.job(job).done
    assert summary.replicates.max() - summary.replicates.min() <= 2


def test_a_job_asks_for_at_least_half_of_an_ordinary_programs_share(stan):
    command = start("--workers", "2")
    until(done)
    (runner,) = command.children()
    for worker in runner.children():
        assert 1.25 ** (psutil.Process().nice() - worker.nice()) >= 0.5  # each step of niceness costs this factor
        assert sys.platform != "linux" or os.sched_getscheduler(worker.pid) == os.sched_getscheduler(0)
    command.kill()
    command.communicate()


def test_a_job_pauses_for_the_pages_and_can_be_cancelled_while_it_does(stan, home, monkeypatch):
    monkeypatch.setattr("simcore.runtime.jobs.queue.LONGEST_PAUSE", 3600)
    before, pages_busy = set(psutil.Process().children()), threading.Event()
    with Queue(workers=1).serving(pause_while=pages_busy.is_set) as queue:
        job = queue.submit(Request("study", Table2()))
        fits = until(lambda: queue.job(job).done)
        (runner,) = set(psutil.Process().children()) - before
        (worker,) = runner.children()
        pages_busy.set()
        until(lambda: worker.status() == psutil.STATUS_STOPPED)
        pages_busy.clear()
        until(lambda: queue.job(job).done > fits + 3)
        pages_busy.set()
        until(lambda: worker.status() == psutil.STATUS_STOPPED)
        family = [runner, *runner.children(recursive=True)]
        queue.cancel(job)
        until(lambda: gone(family))


def test_a_job_finishes_even_if_the_pages_are_always_busy(stan, monkeypatch):
    monkeypatch.setattr("simcore.runtime.jobs.queue.LONGEST_PAUSE", 0.2)
    with Queue(workers=1).serving(pause_while=lambda: True) as queue:
        job = queue.submit(Request("study", Table2(n=100, replicates=1)))
        until(lambda: queue.job(job).state == "done")


def test_a_paused_job_does_not_outlive_a_killed_parent(stan, home):
    command = start("--workers", "1")
    until(done)
    (runner,) = command.children()
    os.killpg(runner.pid, signal.SIGTSTP)
    until(lambda: runner.children()[0].status() == psutil.STATUS_STOPPED)
    family = command.children(recursive=True)
    command.kill()
    until(lambda: gone(family))
    assert not list((home / "scratch").iterdir())


def test_the_name_of_the_home_folder_changes_nothing(stan, tmp_path, monkeypatch):
    study = Table2(n=100, replicates=1)
    plain = run_stan(study).estimates()
    monkeypatch.setenv("NUISANCE_LAB_HOME", str(tmp_path / """O'Neil, "Zoë" 李 a=b #1 50% $x?"""))
    pd.testing.assert_frame_equal(run_stan(study).estimates(), plain, check_exact=True)


def test_a_full_disk_is_named_with_the_remedy(stan, home, monkeypatch):
    home.mkdir()
    (home / "scratch").touch()  # so that the job can write nothing there
    full = shutil.disk_usage(home)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: full)
    with pytest.raises(toolchain.StanError, match=r"is full\. Free some space.*resuming"):
        run_stan(STUDY)


def test_datasets_that_cannot_be_fitted_are_counted(uninterrupted):
    rows = uninterrupted.query("term == 'X'")
    one_arm = [STUDY.dataset(row.n, row.confounded, row.replicate).X.nunique() == 1 for row in rows.itertuples()]
    assert rows.estimate.isna().tolist() == one_arm
    assert any(one_arm)


def test_a_failing_sampler_gives_a_failed_job_that_can_be_resumed(stan, tmp_path, monkeypatch):
    study = Table2(n=100, replicates=4)
    with monkeypatch.context() as patch:
        patch.setenv("NUISANCE_LAB_STAN", str(tmp_path))
        toolchain.executable("fast").parent.mkdir()
        toolchain.executable("fast").write_text("#!/bin/sh\nexit 1\n")
        toolchain.executable("fast").chmod(0o755)
        with pytest.raises(toolchain.StanError, match=r"Fit \d failed"):
            run_stan(study)
    assert Store().jobs()[0].state == "failed"
    assert run_stan(study).diagnostics()["fitted"] > 0


@pytest.mark.parametrize("room", [100_000, 250_000])
def test_running_out_of_room_to_write_ends_with_a_message(stan, room):
    command = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    out, err = command.communicate(timeout=60)
    assert (command.returncode, out, err.count("\n")) == (1, "", 1)
    assert "Finished fits are kept" in err


def test_the_queue_is_bounded_and_the_same_request_joins():
    store = Store()
    jobs = [store.submit(Request("study", Table2(seed=seed))) for seed in range(MOST_WAITING)]
    assert store.submit(Request("study", Table2(seed=0, n=[10_000, 2500, 5000]))) == jobs[0]
    with pytest.raises(InputError, match="queue is full"):
        store.submit(REQUEST)


def test_a_job_resumed_before_its_runner_saw_the_cancellation_shows_as_running():
    store = Store()
    store.move(store.submit(REQUEST), "cancelled")
    assert not store.add(REQUEST.id, [], 0)
    assert store.add(store.submit(REQUEST), [], 0)
    assert store.job(REQUEST.id).state == "running"


def test_a_store_from_a_newer_release_is_left_alone(home):
    Store().submit(REQUEST)
    with sqlite3.connect(home / "runs.sqlite") as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(StorageError, match="format 99"):
        Store().delete(REQUEST.id)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [("", "install-stan"), ("--workers 0", "workers"), ("--n 2000000", "1,000,000"), ("--replicates 20000", "60,000")],
)
def test_what_cannot_be_run_is_refused_at_once(capsys, monkeypatch, tmp_path, arguments, said):
    monkeypatch.setenv("NUISANCE_LAB_STAN", str(tmp_path))
    status, _, err = run_command(capsys, "stan", *arguments.split())
    assert status == 2
    assert said in err


def test_a_home_with_spaces_keeps_stan_elsewhere(monkeypatch, tmp_path):
    monkeypatch.delenv("NUISANCE_LAB_STAN")
    monkeypatch.setenv("NUISANCE_LAB_HOME", str(tmp_path / "My Lab"))
    assert " " not in str(toolchain.folder())
