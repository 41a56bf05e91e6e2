"""Worker processes that give way to the dashboard and never outlive their parent."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable

# A worker's environment: one thread, and one heap, because every further heap keeps its own freed memory.
LEAN = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_ARENA_MAX"], "1") | {
    "ARROW_DEFAULT_MEMORY_POOL": "system"
}


def allowed_cores() -> set[int]:
    return os.sched_getaffinity(0) if sys.platform == "linux" else set(range(os.cpu_count() or 1))


def keep_to(cores: set[int]) -> None:
    """On Linux: run this thread, and the threads and processes that it starts from now on, only on these cores."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, cores)


def cores() -> int:
    return len(allowed_cores())


def give_way(niceness: int) -> None:
    if hasattr(os, "nice"):
        os.nice(niceness)


def only_when_idle() -> None:
    """On Linux: let other processes treat our core as free. Niceness alone leaves them queueing on one core."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def end_group(group: int, signal_number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal_number)


def when_orphaned(action: Callable[[], object]) -> None:
    """In a pool's worker: call `action` as soon as the parent is gone, even if it was killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            action()

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=watch, daemon=True).start()
