"""Run a Stan job to its end, from Python or the command line."""

from simcore.lessons.exact_study.requests import Request
from simcore.lessons.exact_study.results import Results
from simcore.lessons.table2.study import Table2
from simcore.runtime.jobs.run import run_to_end
from simcore.runtime.jobs.store import Store
from simcore.stan.toolchain import StanError
from simcore.studies.study import Progress, no_progress


def run_stan(
    study: Table2, workers: int | None = None, calibration: bool = False, progress: Progress = no_progress
) -> Results:
    """Fit each of the study's datasets by HMC. Fits are stored as they finish, so a second call resumes."""
    request = Request("calibration" if calibration else "study", study)
    return Results.of(run_to_end(request, workers, progress, StanError), Store())
