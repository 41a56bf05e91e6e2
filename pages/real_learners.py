from functools import partial

import streamlit as st

from simcore.lessons.learned.lesson import LESSON
from simcore.lessons.real_learners import words
from simcore.lessons.real_learners.report import report_on, takeaway
from simcore.lessons.real_learners.requests import PRESETS, Request
from simcore.lessons.real_learners.results import every_fit
from simcore.runtime.jobs.store import Job
from simcore.ui.downloads import download
from simcore.ui.job_page import JobPage
from simcore.ui.job_widgets import shared
from simcore.ui.shell import lesson_page
from simcore.ui.take_away import take_away
from simcore.ui.widgets import chart, prose, row

CHOICES = {"taste": "A taste", "full": "The full run"}
TABS = {"results": "Results", "numbers": "Every estimator", "runs": "Past runs", "take": "Take it away"}


def before_any_result() -> None:
    st.markdown(words.DESIGN)
    prose(
        "A random forest, gradient boosting and a stack of the two each learn the [[propensity model]] and the "
        "[[outcome model]]. [[AIPW]] then gives two intervals: one from predictions of the rows that were learned "
        "from, and one with [[cross-fitting]]."
    )
    st.markdown("**Predict first:** how often will each contain the truth? Results appear here as a run goes.")


def results(job: Job) -> None:
    report = shared(report_on, job)
    st.markdown(f"**{report.headline}** {report.detail}")
    chart(report.figure.spec, report.figure.title, **report.figure.datasets)
    st.caption(report.figure.caption)


def numbers(job: Job) -> None:
    report = shared(report_on, job)
    prose("Read [[coverage]] beside width: an interval can cover by being wide, even around a [[bias]].")
    for table in report.tables:
        st.html(table)
    st.caption(f"{words.DESIGN} {words.methods(job.request.study)}")
    with st.container(horizontal=True):
        download("Download the summary", f"learners-{job.id}-summary", report.summary)
        download("Download every fit", f"learners-{job.id}-fits", partial(every_fit, job), job.rows)


def take_it_away(job: Job) -> None:
    take_away(shared(takeaway, job), f"learners-{job.id}")


def show(job: Job | None) -> None:
    if view["tab"] == "runs":
        page.past_runs("learners", every_fit)
    elif job and job.done:
        {"results": results, "numbers": numbers, "take": take_it_away}[view["tab"]](job)
    elif view["tab"] == "results":
        before_any_result()
    else:
        st.markdown("This fills in as a job's fits arrive.")


page = JobPage("real-learners", Request, CHOICES, TABS, PRESETS.__getitem__, show, without_job="No run to show yet")
st.title("Does cross-fitting rescue real learners?", anchor=False)
with row():
    prose("Here each [[learner]] is from scikit-learn, and meets data that simple formulas get wrong.")
    st.page_link(lesson_page(LESSON), label=f"← **{LESSON.title}**, the lesson")
view = page.open({})
page.draw()
