"""One worker process, on a pipe of its own, so that its death at any moment harms nothing else."""

import contextlib
import gc
import inspect
import math
import os
import pickle
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from multiprocessing.connection import Connection, wait
from typing import Any, Literal, NamedTuple

import psutil

from simcore.runtime.processes import LEAN, end_with_parent, lower_priority

REPORT_GAP = 0.05  # seconds between reports on a running call

_start_lock = threading.Lock()  # a process forked during another's start would hold that one's pipe open


class WorkerDied(OSError):
    """The message is fit to show."""

    def __str__(self) -> str:
        return "The process that does this work keeps dying, perhaps for lack of memory."


class Report(NamedTuple):
    kind: Literal["ready", "silence", "progress", "result", "error"]
    value: Any = None
    size: int = 0  # bytes that the call and its result took on the pipe


class Worker:
    """Used by one thread, though any may `kill` it."""

    def __init__(self, context: Any, niceness: int, preload: Sequence[str]) -> None:
        os.environ.update(LEAN)
        with _start_lock:
            self._pipe, far_end = context.Pipe()
            with far_end:
                self._child = context.Process(target=_serve, args=(far_end, niceness, preload), daemon=True)
                try:
                    self._child.start()
                    self._process = psutil.Process(self._child.pid)
                except (OSError, EOFError, psutil.Error) as error:
                    raise WorkerDied from error
        self._ready, self._cpu_at_call = False, 0.0

    def await_ready(self) -> None:
        """Its imports can take seconds, which must not be charged to the first call."""
        if not self._ready:
            self._receive(None)
            self._ready = True

    def call(self, function: Callable[..., Any], arguments: Sequence[Any]) -> Iterator[Report]:
        """Reports at least every REPORT_GAP, until a result or an error. To stop listening before that, `kill`."""
        request = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        self.await_ready()
        self._cpu_at_call = self._cpu()
        try:
            self._pipe.send_bytes(request)
        except OSError as error:
            raise WorkerDied from error
        while (report := self._receive(REPORT_GAP)).kind not in ("result", "error"):
            yield report
        yield report._replace(size=len(request) + report.size)

    def cpu_of_call(self) -> float:
        """In seconds. Unlike the clock, it does not grow because the machine is busy."""
        return self._cpu() - self._cpu_at_call

    def kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            self._process.kill()
        self._child.join()

    def _cpu(self) -> float:
        try:
            times = self._process.cpu_times()
        except psutil.Error as error:
            raise WorkerDied from error
        return times.user + times.system

    def _receive(self, seconds: float | None) -> Report:
        ready = wait([self._pipe, self._child.sentinel], seconds)
        if not ready:
            return Report("silence")
        if self._pipe not in ready:
            raise WorkerDied
        try:
            message = self._pipe.recv_bytes()
        except (OSError, EOFError) as error:
            raise WorkerDied from error
        return pickle.loads(message)._replace(size=len(message))


def _serve(pipe: Connection, niceness: int, preload: Sequence[str]) -> None:
    gc.freeze()  # or the collector would write to, and so copy, the pages shared with the parent
    end_with_parent()
    lower_priority(niceness)
    for name in preload:
        import_module(name)
    with contextlib.suppress(EOFError, OSError):  # the parent has gone
        pipe.send(Report("ready"))
        while True:
            pipe.send_bytes(_answer(pipe, pipe.recv_bytes()))


def _answer(pipe: Connection, request: bytes) -> bytes:
    reported = -math.inf

    def progress(share: float) -> None:
        nonlocal reported
        if time.monotonic() > reported + REPORT_GAP:
            reported = time.monotonic()
            pipe.send(Report("progress", min(share, 1)))

    try:
        function, arguments = pickle.loads(request)
        options = {"progress": progress} if "progress" in inspect.signature(function).parameters else {}
        return pickle.dumps(Report("result", function(*arguments, **options)), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return pickle.dumps(Report("error", error))
