"""How fast running jobs are going just now, from their progress each time that anyone looks."""

import threading
from collections import deque

from simcore.runtime.jobs.store import Job

WINDOW = 20.0  # seconds of progress that a pace is taken from
SHORTEST = 3.0  # seconds of watching before there is a pace
STALL = 6.0  # seconds without a finished fit, after which a job counts as stalled


class Pace:
    def __init__(self) -> None:
        self._seen: dict[str, deque[tuple[float, int]]] = {}  # for each running job, times and fits done by then
        self._lock = threading.Lock()

    def watch(self, jobs: list[Job], now: float) -> dict[str, float]:
        """Fits a second for each running job: 0 if it has stalled, and absent while that cannot be told."""
        running = [job for job in jobs if job.state == "running"]
        with self._lock:
            self._seen = {job.id: self._seen.get(job.id, deque()) for job in running}
            paces = {job.id: _pace(self._seen[job.id], job.done, now) for job in running}
        return {job: pace for job, pace in paces.items() if pace is not None}


def _pace(seen: deque[tuple[float, int]], done: int, now: float) -> float | None:
    seen.append((now, done))
    while seen[0][0] < now - WINDOW or seen[0][1] == 0 < done:  # the time before the first fit was start-up
        seen.popleft()
    start, done_at_start = seen[0]
    if now - start < SHORTEST:
        return None
    if any(when > now - STALL and count < done for when, count in seen):
        return max(done - done_at_start, 0) / (now - start)
    return 0.0 if any(when <= now - STALL and count == done for when, count in seen) else None
