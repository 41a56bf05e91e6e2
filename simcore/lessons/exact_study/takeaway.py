"""A job, described for a reader who was not there."""

from dataclasses import replace
from functools import partial

from simcore.lessons.exact_study.report import every_fit, report_on
from simcore.lessons.table2.lesson import LESSON, process
from simcore.runtime.jobs.store import Job
from simcore.teaching import markup
from simcore.teaching.handout import Takeaway, extent
from simcore.teaching.lesson import said
from simcore.teaching.wording import counted


def of_job(job: Job) -> Takeaway:
    report, study, is_study = report_on(job), job.request.study, job.request.kind == "study"
    done = f"{job.done:,} of {counted(job.request.total, 'fit')}"
    figures = [replace(figure, caption=f"{done}. {figure.caption}") for figure in report.figures]
    calibration = (
        "The predictors are those of the Table 2 study with U → Z on. Coefficients are drawn from N(0, 1), σ from "
        "Exponential(1), and Y from the regression itself. With the confounder on, hidden U acts on Y too."
    )
    return Takeaway(
        "The exact study" if is_study else "Simulation-based calibration",
        "To see whether a full Bayesian fit rescues Table 2."
        if is_study
        else "To look for errors in the computation. It needs a known truth, so cannot find confounding in real data.",
        process(study) if is_study else calibration,
        said(LESSON.estimand, study),
        "Bayesian regression by HMC in Stan: four chains of 1,000 warm-up and 1,000 kept draws. "
        f"{extent(study)} They are central credible intervals.",
        study,
        "stan" if is_study else "stan --calibration",
        markup.conclusion(f"{done}.", report.sentence.replace("**", ""), report.note),
        report.table,
        figures,
        estimates=partial(every_fit, job),
        estimate_rows=job.rows,
        run="simcore.run_stan(study)" if is_study else "simcore.run_stan(study, calibration=True)",
        stated=Takeaway.stated if is_study else (*Takeaway.stated, "worlds"),
    )
