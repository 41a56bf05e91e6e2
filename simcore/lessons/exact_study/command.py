from dataclasses import replace
from typing import Any

import click

import simcore
from simcore.teaching.command import StudyCommand, write
from simcore.teaching.job_command import WORKERS, job_progress


def stan(form: str, estimates: bool, workers: Any, calibration: bool, **settings: Any) -> None:
    """The Table 2 study by Stan's HMC, on real rows.

    The default is the published design of 3000 datasets, which takes minutes. Fits are stored as they finish: after
    Ctrl-C, the same command resumes.
    """
    from simcore.lessons.exact_study.requests import CALIBRATION
    from simcore.lessons.exact_study.run import run_stan
    from simcore.studies.study import MEASURES

    study = replace(CALIBRATION if calibration else simcore.Table2(), **settings)
    with job_progress(study.datasets) as progress:
        results = run_stan(study, workers, calibration, progress)
    if estimates:
        return write(results.estimates(), form)
    own = ["uniformity_p"] if calibration else ["ols_coverage", "miss_mean_abs_error"]
    write(results.summary(), form, [*study.KEYS, *MEASURES, *own, "flagged"])


@click.command()
@click.option("--rowwise", is_flag=True, help="Also compile the row-wise program, which the tests and benchmarks use.")
def install_stan(rowwise: bool) -> None:
    """Set Stan up, without root. An existing CmdStan is used if there is one."""
    from simcore.stan.toolchain import install

    install(["fast", "rowwise"] if rowwise else ["fast"], lambda text: click.echo(text, err=True))


OWN = [
    WORKERS,
    click.Option(["--calibration"], is_flag=True, help="Simulation-based calibration: by default 200 fits at n = 500."),
]
COMMANDS = [StudyCommand("stan", lambda: simcore.Table2, run=stan, own=OWN), install_stan]
