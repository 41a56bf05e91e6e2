"""Run one job to its end, for Python or the command line."""

import time
from collections.abc import Callable

from simcore.runtime.jobs.queue import Queue
from simcore.runtime.jobs.request import Request
from simcore.runtime.jobs.store import Job


def run_to_end(
    request: Request, workers: int | None, progress: Callable[[float], object], failure: type[OSError] = OSError
) -> Job:
    """Start, join or resume the request's job. If it does not finish, raise `failure` with the reason."""
    queue = Queue(workers, only=request.id)
    joined = any(job.id == request.id for job in queue.store.waiting())
    queue.submit(request)
    try:
        with queue.serving():
            while (job := queue.job(request.id)) and job.active:
                progress(job.done / request.total)
                time.sleep(0.1)
    except KeyboardInterrupt:
        if not joined:  # otherwise someone else is waiting for it
            queue.cancel(request.id)
        raise
    if job is None or job.state != "done":
        raise failure(job.message if job and job.message else "The job was cancelled or deleted elsewhere.")
    return job
