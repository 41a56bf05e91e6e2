"""Twenty minutes of a hundred visitors and a Stan job, watching the memory of the server and all its processes."""

import contextlib
import time

import psutil

from benchmarks.load import crowd, workshop
from benchmarks.timing import report


def megabytes(server: psutil.Process) -> float:
    """Proportional set size, which counts shared pages once. Linux only."""
    total = 0
    for process in (server, *server.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


def main() -> None:
    sizes = []
    with workshop() as (server, job):
        start = time.monotonic()
        while time.monotonic() < start + 20 * 60:
            _, p95, errors = crowd(server.url, 100, 90, job)
            sizes.append(megabytes(psutil.Process(server.process.pid)))
            report(
                f"minute {(time.monotonic() - start) / 60:.0f}",
                sizes[-1],
                " MB",
                f"p95 {1000 * p95:.0f} ms, {len(errors)} errors {set(errors)}",
            )
    report("peak", max(sizes), " MB", f"{sizes[-1] - sizes[len(sizes) // 2]:+.0f} MB over the second half", most=1000)
