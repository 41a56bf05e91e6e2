"""Takes stored jobs in turn and watches over the process that runs each. The dashboard and the command share it."""

import contextlib
import logging
import math
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Protocol

from filelock import Timeout

from simcore.core.inputs import InputError, Whole
from simcore.runtime import groups
from simcore.runtime.database import full_disk
from simcore.runtime.folders import PACKAGE, home
from simcore.runtime.jobs import runner
from simcore.runtime.jobs.request import Request
from simcore.runtime.jobs.store import Job, Store
from simcore.runtime.processes import LEAN, cores
from simcore.runtime.worker import WorkerDied

WORKERS = Whole("workers", 1, 64)
MOST_CRASHES = 3  # in a row, with no fit finished between them
LONGEST_PAUSE, TURN = 4.5, 0.5  # seconds: a job runs for a turn after each longest pause, however busy the pages are
LULL = 0.1  # seconds of calm before it resumes. In a full room the next click comes sooner than that

log = logging.getLogger(__name__)


class Chore(Protocol):
    """A program that the host may ask for, such as an installer. It gives way to the pages as a job does."""

    asked: bool

    def run(self, supervise: Callable[[subprocess.Popen[bytes]], None]) -> None: ...


class Queue:
    def __init__(self, workers: int | None = None, only: str | None = None) -> None:
        """With `only`, it runs that job and leaves the others to whoever queued them."""
        self.store, self.only = Store(), only
        self.workers = WORKERS(min(cores(), 16) if workers is None else workers)
        self._unstored: dict[str, str] = {}  # failures that could not be written down
        self._wake, self._stop = threading.Event(), threading.Event()
        self._pause_while: Callable[[], bool] = lambda: False

    def submit(self, request: Request) -> str:
        job = self.store.job(request.id)
        if not (job and job.state == "done"):
            if obstacle := request.obstacle():
                raise InputError(obstacle)
            self.store.submit(request)
            self._unstored.pop(request.id, None)
            self._wake.set()
        return request.id

    def cancel(self, job: str) -> None:
        self.store.move(job, "cancelled")

    def jobs(self) -> list[Job]:
        return [self._as_it_stands(job) for job in self.store.jobs()]

    def job(self, job_id: str) -> Job | None:
        job = self.store.job(job_id)
        return job and self._as_it_stands(job)

    def _as_it_stands(self, job: Job) -> Job:
        if job.active and job.id in self._unstored:
            return replace(job, state="failed", message=self._unstored[job.id])
        return job

    @contextlib.contextmanager
    def serving(self, pause_while: Callable[[], bool] = lambda: False, chore: Chore | None = None) -> Iterator["Queue"]:
        """Run jobs until the block ends. A job that is cut short stays queued, and resumes next time.

        A job gives way by pausing. A low priority would make it give way to every other program as well.
        """
        self._pause_while = pause_while
        self._stop.clear()
        threads = [threading.Thread(target=self._serve, name="job-queue", daemon=True)]
        if chore:  # beside the jobs, since either can take many minutes
            threads.append(threading.Thread(target=self._attend, args=[chore], name="chore", daemon=True))
        for thread in threads:
            thread.start()
        try:
            yield self
        finally:
            self._stop.set()
            self._wake.set()
            for thread in threads:
                thread.join()

    def _attend(self, chore: Chore) -> None:
        while not self._stop.wait(0.5):
            if chore.asked:
                chore.run(self._give_way)

    def _serve(self) -> None:
        while not self._stop.is_set():
            self._wake.clear()
            try:
                turn = (job for job in self.store.waiting() if self.only in (None, job.id))
                if any(self._run(job) for job in turn if job.id not in self._unstored and not job.request.obstacle()):
                    continue
            except OSError as error:
                log.debug("The job queue is waiting: %s", error)
            self._wake.wait(1)

    def _run(self, job: Job) -> bool:
        """Returns False if another process has the job."""
        crashes, done = 0, job.done
        try:
            while crashes < MOST_CRASHES:
                with runner.job_lock(job.id):
                    pass
                status, reason = self._watch(job)
                if status in (runner.ENDED, runner.BUSY) or self._stop.is_set():
                    return status != runner.BUSY
                if status == runner.FAILED:
                    break
                before, done = done, (self.store.job(job.id) or job).done
                crashes = crashes + 1 if done == before else 1
                reason = str(WorkerDied())
        except Timeout:
            return False
        except OSError as error:
            reason = str(error)
        reason = full_disk(home()) or reason
        message = f"{reason.rstrip('.')}. Finished fits are kept, and resuming tries the rest again."
        try:
            self.store.move(job.id, "failed", message)
        except OSError:
            self._unstored[job.id] = message
        return True

    def _watch(self, job: Job) -> tuple[int, str]:
        command = [sys.executable, "-m", runner.__name__, job.id, str(self.workers)]
        pipe, environment = subprocess.PIPE, os.environ | LEAN | job.request.environment()
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, cwd=PACKAGE.parent, env=environment, **groups.LEADER
        ) as process:
            assert process.stdin and process.stdout
            self._give_way(process)
            process.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(5)
            if process.returncode != runner.ENDED:
                groups.kill(process)
            status, reason = process.wait(), process.stdout.read().decode(errors="replace")
        with contextlib.suppress(Timeout), runner.job_lock(job.id):
            shutil.rmtree(runner.scratch(job.id), ignore_errors=True)  # a killed runner could not
        return status, reason

    def _give_way(self, process: subprocess.Popen[bytes]) -> None:
        """Pause the process's group while the pages are busy, until it ends or the queue stops."""
        paused, last_calm, last_crowded = False, time.monotonic(), -math.inf
        while process.poll() is None and not self._stop.wait(0.03):
            now = time.monotonic()
            if self._pause_while():
                last_crowded = now
            crowded = now < last_crowded + LULL
            if not crowded:
                last_calm = now
            pause = crowded and (now - last_calm) % (LONGEST_PAUSE + TURN) < LONGEST_PAUSE
            if pause != paused:
                paused = pause
                groups.pause(process.pid, paused)
        groups.pause(process.pid, False)
