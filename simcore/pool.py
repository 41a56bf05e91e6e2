"""Computation for the dashboard, in low-priority processes, so that the server's own stays free to answer."""

import gc
import inspect
import itertools
import multiprocessing
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from simcore.inputs import InputError
from simcore.processes import LEAN, allowed_cores, give_way, keep_to, when_orphaned

_report: Any = None  # in a worker: the shared (task, share done)


def _start_worker(niceness: int, cores: set[int], report: Any) -> None:
    global _report
    _report = report
    gc.freeze()  # or the collector would write to, and so copy, the pages shared with the parent
    give_way(niceness)
    keep_to(cores)  # the thread that started this worker may have fewer
    when_orphaned(lambda: os._exit(1))


def _call(task: int, function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    def progress(share: float) -> None:
        _report[:] = task, share

    wanted = "progress" in inspect.signature(function).parameters
    return function(*arguments, **{"progress": progress} if wanted else {})


class Lane:
    """A bounded line of work. Long tasks get a lane of their own, so that short ones never wait behind them."""

    def __init__(self, workers: int, niceness: int, longest_line: int, preload: Sequence[str]) -> None:
        forking = "forkserver" in multiprocessing.get_all_start_methods()  # its workers share the loaded libraries
        self.context: Any = multiprocessing.get_context("forkserver" if forking else "spawn")
        self.context.set_forkserver_preload(list(preload))
        self.workers, self.niceness, self.cores = workers, niceness, allowed_cores()
        self.report = self.context.RawArray("d", 2)
        self.places, self.tasks, self.lock = threading.Semaphore(longest_line), itertools.count(1), threading.Lock()
        self.pool = self._new_pool()

    def _new_pool(self) -> ProcessPoolExecutor:
        os.environ.update(LEAN)
        return ProcessPoolExecutor(self.workers, self.context, _start_worker, (self.niceness, self.cores, self.report))

    def submit(self, function: Callable[..., Any], arguments: Sequence[Any]) -> tuple[int, Future[Any]]:
        """A function with a parameter called `progress` is given one, which `share_done` reads."""
        if not self.places.acquire(blocking=False):
            raise InputError("The server is busy with other people's long simulations. Try again in a moment.")
        with self.lock:
            task = next(self.tasks)
            try:
                future = self.pool.submit(_call, task, function, arguments)
            except BrokenProcessPool:
                self.pool = self._new_pool()
                future = self.pool.submit(_call, task, function, arguments)
        future.add_done_callback(lambda _: self.places.release())
        return task, future

    def share_done(self, task: int) -> float:
        return min(self.report[1], 1) if self.report[0] == task else 0

    def close(self) -> None:
        self.pool.shutdown(wait=False, cancel_futures=True)
