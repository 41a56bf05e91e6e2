from dataclasses import replace
from typing import Any

import click

from simcore.lessons.table2.command import process_options
from simcore.teaching.command import MEASURES, given, progress_bar, study_options, write


@click.command()
@study_options
@process_options
@click.option("--workers", metavar="K", help="Fits to run at once.  [default: one for each core]")
@click.option("--calibration", is_flag=True, help="Run simulation-based calibration, by default 200 times at n = 500.")
def stan(form: str, estimates: bool, workers: Any, calibration: bool, **settings: Any) -> None:
    """The Table 2 study by Stan's HMC, on real rows.

    The default is the published design of 3000 datasets, which takes minutes. Fits are stored as they finish: after
    Ctrl-C, the same command resumes.
    """
    from simcore.lessons.exact_study.requests import CALIBRATION
    from simcore.lessons.exact_study.run import run_stan
    from simcore.lessons.table2.study import Table2

    study = replace(CALIBRATION if calibration else Table2(), **given(settings))
    try:
        with progress_bar(f"{study.datasets:,} fits") as progress:
            results = run_stan(study, workers, calibration, progress)
    except KeyboardInterrupt:
        click.echo("Stopped. Finished fits are kept, and the same command resumes.", err=True)
        raise
    if estimates:
        return write(results.estimates(), form)
    own = ["uniformity_p"] if calibration else ["ols_coverage", "miss_mean_abs_error"]
    write(results.summary(), form, ["confounded", "n", "term", *MEASURES, *own, "flagged"])


@click.command()
@click.option("--rowwise", is_flag=True, help="Also compile the row-wise program, which the tests and benchmarks use.")
def install_stan(rowwise: bool) -> None:
    """Set Stan up, without root. An existing CmdStan is used if there is one."""
    from simcore.stan.toolchain import install

    install(["fast", "rowwise"] if rowwise else ["fast"], lambda text: click.echo(text, err=True))
