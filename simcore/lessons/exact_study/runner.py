"""Runs one job: the queue starts this module, with JOB and WORKERS, as a process group of its own.

The group holds this process, its pool of workers and their Stan processes. It ends when the job is finished, failed
or no longer wanted, or when standard input closes, which it does when the parent stops or is killed. Standard output
carries the reason for a failure, because a full disk cannot store it. SIGTSTP pauses the fits but not this process,
which may be holding the store's lock.
"""

import multiprocessing
import os
import select
import shutil
import signal
import sys
import tempfile
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from importlib import import_module
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout

from simcore.lessons.exact_study.requests import Request
from simcore.lessons.exact_study.store import Fit, Job, Store
from simcore.runtime.folders import home
from simcore.runtime.pool import Pool
from simcore.runtime.processes import signal_group
from simcore.runtime.schedule import HOST, Role, Task

ENDED, BUSY, FAILED = 0, 3, 4  # exit statuses
MOST_FAILURES = 5
NICENESS = 2  # about two thirds of an ordinary process's share, which leaves the browser room to draw
BEAT = 0.25  # seconds between writes, and between looks at whether to stop


def scratch(job: str) -> Path:
    return home() / "scratch" / job


def job_lock(job: str) -> FileLock:
    """Held while a job runs, so that a command and a server never both run it. The system frees it on death."""
    return FileLock(home() / "locks" / job, timeout=0)


def _fit(request: Request, number: int) -> Fit:
    from simcore.lessons.exact_study.sampler import fit

    signal.signal(signal.SIGTSTP, signal.SIG_DFL)  # for this worker and its Stan process
    try:
        return fit(request, number)
    except Exception:  # someone may have killed this one Stan process
        return fit(request, number)


def _work(store: Store, job: Job, pool: Pool, workers: int) -> str:
    """Returns why the job failed, if it did."""
    finished = set(store.fits(job)[0][:, 0].tolist())
    todo = (number for number in range(job.request.total) if number not in finished)
    running: dict[Future[Fit], int] = {}
    failures: list[str] = []
    fits: list[Fit] = []
    written = time.monotonic()
    while True:
        for number in islice(todo, 2 * workers - len(running)):
            running[pool.ask(Task(_fit, (job.request, number), key=number), HOST).future] = number
        for future in wait(running, BEAT, FIRST_COMPLETED).done:
            number, error = running.pop(future), future.exception()
            if error:
                reason = " ".join(str(error).split("Command and")[0].split())  # what follows is cmdstanpy's advice
                failures.append(f"Fit {number + 1:,} failed: {reason[:300]}")
            else:
                fits.append(future.result())
        stopping = bool(select.select([sys.stdin], [], [], 0)[0])
        last = len(failures) >= MOST_FAILURES or len(finished) + len(fits) + len(failures) == job.request.total
        if stopping or last or time.monotonic() > written + BEAT:
            before, written = written, time.monotonic()
            wanted = store.add(job.id, fits, written - before)
            finished.update(fit.number for fit in fits)
            fits.clear()
            if stopping or not wanted:
                return ""
        if last:
            if not failures:
                store.move(job.id, "done")
            return next(iter(failures), "")


def run(job_id: str, workers: int) -> int:
    store, lock = Store(), job_lock(job_id)
    try:
        lock.acquire()
    except Timeout:
        return BUSY
    try:
        shutil.rmtree(scratch(job_id), ignore_errors=True)
        scratch(job_id).mkdir(parents=True)
        tempfile.tempdir = os.environ["TMPDIR"] = str(scratch(job_id))
        store.move(job_id, "running")
        if not (job := store.job(job_id)) or not job.active:
            return ENDED
        import_module("simcore.lessons.exact_study.sampler")  # now that TMPDIR is set, and once for all forked workers
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        try:
            with Pool([Role(("quick", "doubtful", "long"), NICENESS)] * workers, context) as pool:
                reason = _work(store, job, pool, workers)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            signal_group(0, signal.SIGTERM)  # the workers' Stan processes
            signal_group(0, signal.SIGCONT)  # a paused process ends only when it resumes
    except OSError as error:
        reason = str(error)
    finally:
        shutil.rmtree(scratch(job_id), ignore_errors=True)
    sys.stdout.buffer.write(os.fsencode(reason))
    return FAILED if reason else ENDED


if __name__ == "__main__":
    if os.getpgrp() != os.getpid():
        sys.exit("The runner ends its whole process group, so it must lead one. Use `nuisance-lab stan`.")
    signal.signal(signal.SIGTSTP, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the system sends it if the parent is killed during a pause
    sys.exit(run(sys.argv[1], int(sys.argv[2])))
