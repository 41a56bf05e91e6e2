"""The cores that we may use, and processes that give way to the dashboard and never outlive their parent."""

import contextlib
import math
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

# A worker's environment: one thread, and one heap, because every further heap keeps its own freed memory.
LEAN = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_ARENA_MAX"], "1") | {
    "ARROW_DEFAULT_MEMORY_POOL": "system"
}
OWN_CGROUPS, CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def allowed_cores() -> set[int]:
    return os.sched_getaffinity(0) if sys.platform == "linux" else set(range(os.cpu_count() or 1))


def keep_to(cores: set[int]) -> None:
    """On Linux: run this thread, and the threads and processes that it starts from now on, only on these cores."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, cores)


def cores() -> int:
    """How many processes can work at once, allowing for a quota such as `docker run --cpus` sets."""
    return min([len(allowed_cores()), *map(math.ceil, _quotas())])


def _quotas() -> Iterator[float]:
    """In cores, for this process's control group and each group above it. A container may show only the top one."""
    for line in _read(OWN_CGROUPS).splitlines():
        _, controllers, name = line.split(":", 2)
        group = PurePosixPath(name.lstrip("/"))
        for each in (group, *group.parents):
            if not controllers:  # version 2
                quota, _, period = _read(CGROUPS / each / "cpu.max").partition(" ")
            elif "cpu" in controllers.split(","):  # version 1
                quota, period = (_read(CGROUPS / "cpu" / each / f"cpu.cfs_{part}_us") for part in ("quota", "period"))
            else:
                break
            if quota.isdigit():  # no limit is "max" or -1
                yield int(quota) / int(period)


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""


def lower_priority(niceness: int) -> None:
    if sys.platform != "win32":
        os.nice(niceness)
    elif niceness:
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)


def end_with_parent() -> None:
    """In a worker: exit as soon as the parent is gone, even if it was killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=watch, daemon=True).start()
