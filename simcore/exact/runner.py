"""Runs one job: `python -m simcore.exact.runner JOB WORKERS`, started by the queue as a process group of its own.

The group holds this process, its pool of workers and their Stan processes. It ends when the job is finished, failed
or no longer wanted, or when standard input closes, which it does when the parent stops or is killed. Standard output
carries the reason for a failure, because a full disk cannot store it.
"""

import gc
import multiprocessing
import os
import select
import shutil
import signal
import sys
import tempfile
import time
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from importlib import import_module
from itertools import islice
from multiprocessing.process import BaseProcess
from pathlib import Path

from filelock import FileLock, Timeout

from simcore.exact.requests import Request
from simcore.exact.store import Fit, Job, Store
from simcore.folders import home
from simcore.processes import end_group, give_way, only_when_idle, when_orphaned

ENDED, BUSY, FAILED, CRASHED = 0, 3, 4, 5  # exit statuses
MOST_FAILURES = 5
LEAST_FREE = 20 * 2**20
BEAT = 0.25  # seconds between writes, and between looks at whether to stop


def scratch(job: str) -> Path:
    return home() / "scratch" / job


def job_lock(job: str) -> FileLock:
    """Held while a job runs, so that a command and a server never both run it. The system frees it on death."""
    return FileLock(home() / "locks" / job, timeout=0)


def _start_worker() -> None:
    gc.freeze()
    give_way(19)
    only_when_idle()
    when_orphaned(lambda: end_group(0, signal.SIGKILL))


def _fit(request: Request, number: int) -> Fit:
    from simcore.exact.sampler import fit

    try:
        return fit(request, number)
    except Exception:  # someone may have killed this one Stan process
        return fit(request, number)


def _work(store: Store, job: Job, pool: ProcessPoolExecutor, workers: int) -> str:
    """Returns why the job failed, if it did."""
    finished = set(store.fits(job)[0][:, 0].tolist())
    todo = (number for number in range(job.request.total) if number not in finished)
    running: dict[Future[Fit], int] = {}
    failures: list[str] = []
    fits: list[Fit] = []
    written = time.monotonic()
    processes: set[BaseProcess] = set()
    while True:
        for number in islice(todo, 2 * workers - len(running)):
            running[pool.submit(_fit, job.request, number)] = number
        processes.update(multiprocessing.active_children())
        if not all(process.is_alive() for process in processes):
            raise BrokenProcessPool  # the pool itself waits for ever, if the worker died while sending a fit
        for future in wait(running, BEAT, FIRST_COMPLETED).done:
            number, error = running.pop(future), future.exception()
            if isinstance(error, BrokenProcessPool):
                raise error
            if error:
                failures.append(
                    f"Fit {number + 1:,} failed: {' '.join(str(error).split('Command and')[0].split())[:300]}"
                )
            else:
                fits.append(future.result())
        if failures and shutil.disk_usage(home()).free < LEAST_FREE:
            return f"The disk that holds {home()} is full."
        stopping = bool(select.select([sys.stdin], [], [], 0)[0])
        last = len(failures) >= MOST_FAILURES or len(finished) + len(fits) + len(failures) == job.request.total
        if stopping or last or time.monotonic() > written + BEAT:
            wanted = store.add(job.id, fits, -written + (written := time.monotonic()))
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
        import_module("simcore.exact.sampler")  # now that TMPDIR is set, and once for all forked workers
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        pool = ProcessPoolExecutor(workers, context, _start_worker)
        try:
            reason = _work(store, job, pool, workers)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            end_group(0, signal.SIGTERM)
            pool.shutdown(wait=False, cancel_futures=True)
            for worker in multiprocessing.active_children():
                worker.join(2)
            end_group(0, signal.SIGTERM)  # a Stan process that was starting just then
    except BrokenProcessPool:
        return CRASHED
    except OSError as error:
        reason = str(error)
    finally:
        shutil.rmtree(scratch(job_id), ignore_errors=True)
    print(reason, end="", flush=True)
    return FAILED if reason else ENDED


if __name__ == "__main__":
    if os.getpgrp() != os.getpid():
        sys.exit("The runner ends its whole process group, so it must lead one. Use `nuisance-lab stan`.")
    give_way(5)  # no lower: it holds the store's lock at times, and must notice a cancellation
    os._exit(run(sys.argv[1], int(sys.argv[2])))  # an ordinary exit would wait for the pool
