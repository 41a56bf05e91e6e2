from typing import Any

import simcore
from simcore.teaching.command import StudyCommand, write
from simcore.teaching.job_command import WORKERS, job_progress


def real_learners(form: str, estimates: bool, workers: Any, **settings: Any) -> None:
    """A forest, boosting and their stack, with and without cross-fitting.

    They are scikit-learn's, and see the covariates that make Kang and Schafer's formulas wrong. The default of 500
    datasets takes minutes. Fits are stored as they finish: after Ctrl-C, the same command resumes.
    """
    study = simcore.RealLearners(**settings)
    with job_progress(study.datasets) as progress:
        results = simcore.run_learners(study, workers, progress)
    if estimates:
        return write(results.estimates(), form)
    write(results.summary(), form, study.main_columns)


COMMANDS = [StudyCommand("real-learners", lambda: simcore.RealLearners, run=real_learners, own=[WORKERS])]
