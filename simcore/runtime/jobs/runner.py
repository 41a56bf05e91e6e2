"""Runs one job: the queue starts this module, with JOB and WORKERS, as a process group of its own.

The group holds this process, its pool of workers and any programs that they start. It ends when the job is finished,
failed or no longer wanted, or when standard input closes, which it does when the parent stops or is killed. Standard
output carries the reason for a failure, because a full disk cannot store it. A pause stops the fits but not this
process, which may be holding the store's lock.
"""

import multiprocessing
import os
import shutil
import sys
import tempfile
import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from importlib import import_module
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout

from simcore.runtime import groups
from simcore.runtime.folders import home
from simcore.runtime.jobs.request import Fit, Request
from simcore.runtime.jobs.store import Job, Store
from simcore.runtime.pool import Pool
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


def _end_of_input() -> threading.Event:
    """Set once standard input closes.

    The wait is on a copy: on Windows, loading a library hangs while a thread is reading standard input itself.
    """
    closed, copy = threading.Event(), os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def await_end() -> None:
        os.read(copy, 1)
        closed.set()

    threading.Thread(target=await_end, daemon=True).start()
    return closed


def _fit(request: Request, number: int) -> Fit:
    fit = import_module(request.FITTER).fit
    groups.follow()
    try:
        return fit(request, number)
    except Exception:  # someone may have killed a program that this one fit started
        return fit(request, number)


def _work(store: Store, job: Job, pool: Pool, workers: int, stop: threading.Event) -> str:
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
                reason = " ".join(str(error).split())
                failures.append(f"Fit {number + 1:,} failed: {reason[:300]}")
            else:
                fit = future.result()
                fits.append(fit if job.request.keeps_draws(fit) else replace(fit, draws=None))
        stopping = stop.is_set()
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
    stop, store, lock = _end_of_input(), Store(), job_lock(job_id)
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
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        if context.get_start_method() == "fork":
            import_module(job.request.FITTER)  # now that TMPDIR is set, and once for all workers
        try:
            with Pool([Role(("quick", "doubtful", "long"), NICENESS)] * workers, context) as pool:
                reason = _work(store, job, pool, workers, stop)
        finally:
            groups.dismiss()
    except OSError as error:
        reason = str(error)
    finally:
        shutil.rmtree(scratch(job_id), ignore_errors=True)
    sys.stdout.buffer.write(os.fsencode(reason))
    return FAILED if reason else ENDED


if __name__ == "__main__":
    groups.lead()
    sys.exit(run(sys.argv[1], int(sys.argv[2])))
