"""A hundred visitors, with rounds, downloads and a Stan job, watching every process's memory.

It lasts for SOAK_MINUTES, or twenty.
"""

import contextlib
import os
import time

import psutil

from benchmarks.load import LESSONS, crowd, play_round, together, workshop
from benchmarks.timing import report
from simcore.runtime.jobs.store import Store


def megabytes(*processes: psutil.Process) -> float:
    """Proportional set size, which counts shared pages once. Linux only."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


def main() -> None:
    sizes: list[float] = []
    slowest, failures = 0.0, 0
    with workshop() as (server, job):
        start, process = time.monotonic(), psutil.Process(server.process.pid)
        while time.monotonic() < start + 60 * float(os.environ.get("SOAK_MINUTES", 20)):
            play_round(server.url)
            for file in ("Handout (HTML)", "Every replicate (CSV)"):
                together(server.url, 10, LESSONS[len(sizes) % 3], {"tab": "take"}, own_seeds=True, file=file)
            _, p95, errors = crowd(server.url, 100, 90, job)
            sizes.append(megabytes(process, *process.children(recursive=True)))
            slowest, failures = max(slowest, p95), failures + len(errors)
            detail = f"server {megabytes(process):.0f} MB, {Store().jobs()[0].done:,} fits, p95 {1000 * p95:.0f} ms"
            report(f"minute {(time.monotonic() - start) / 60:.0f}", sizes[-1], " MB", f"{detail} {set(errors) or ''}")
    report("peak", max(sizes), " MB", f"{sizes[-1] - sizes[len(sizes) // 2]:+.0f} MB over the second half", most=1000)
    report("the worst p95", 1000 * slowest, " ms", f"{failures} errors", most=300)
