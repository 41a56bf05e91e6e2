"""Run a Stan job to its end, from Python or the command line."""

import time

from simcore.lessons.exact_study.queue import Queue
from simcore.lessons.exact_study.requests import Request
from simcore.lessons.exact_study.results import Results
from simcore.lessons.table2.study import Table2
from simcore.stan.toolchain import StanError
from simcore.studies.study import Progress, no_progress


def run_stan(
    study: Table2, workers: int | None = None, calibration: bool = False, progress: Progress = no_progress
) -> Results:
    """Fit each of the study's datasets by HMC. Fits are stored as they finish, so a second call resumes."""
    request = Request("calibration" if calibration else "study", study)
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
        raise StanError(job.message if job and job.message else "The job was cancelled or deleted elsewhere.")
    return Results.of(job, queue.store)
