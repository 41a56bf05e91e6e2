"""Run the study as a job, from Python or the command line."""

from simcore.core.inputs import InputError
from simcore.lessons.real_learners.requests import request_for
from simcore.lessons.real_learners.results import Results
from simcore.lessons.real_learners.study import RealLearners
from simcore.runtime.jobs.run import run_to_end
from simcore.studies.study import Progress, no_progress


def run_learners(study: RealLearners, workers: int | None = None, progress: Progress = no_progress) -> Results:
    """Fit the learners to each of the study's datasets. Fits are stored as they finish, so a second call resumes."""
    if not isinstance(study, RealLearners):
        raise InputError(f"run_learners takes a RealLearners study, not a {type(study).__name__}.")
    return Results.of(run_to_end(request_for(study), workers, progress), study)
