from functools import partial

import streamlit as st

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.lessons.exact_study.charts import posterior_spec, trace_spec
from simcore.lessons.exact_study.one_fit import fit_label, up_close
from simcore.lessons.exact_study.report import CREDIT, Report, every_fit, is_published, published_report, report_on
from simcore.lessons.exact_study.requests import PRESETS, Request
from simcore.lessons.exact_study.takeaway import of_job
from simcore.lessons.exact_study.widgets import set_up
from simcore.lessons.table2.lesson import LESSON
from simcore.lessons.table2.study import TERMS, Table2
from simcore.render.vega import HIT, MISS
from simcore.runtime.jobs.request import MOST_FITS
from simcore.runtime.jobs.store import Job
from simcore.stan import toolchain
from simcore.teaching.lesson import AUTO, PAGE_REPLICATES, REPLICATES
from simcore.ui.downloads import download
from simcore.ui.job_page import JobPage
from simcore.ui.job_widgets import queue, shared
from simcore.ui.take_away import take_away
from simcore.ui.view import view_of
from simcore.ui.widgets import chart, prose
from simcore.ui.work import compute

TABS = {
    "results": "Results",
    "fit": "One fit up close",
    "program": "The Stan program",
    "runs": "Past runs",
    "take": "Take it away",
}
CHOICES = {
    "taste": "A taste",
    "full": "The full published study",
    "brought": "My Table 2 settings",
    "calibration": "Calibration",
}
BROUGHT = {name: setting for name, setting in LESSON.settings.items() if name != "confounded"}  # both are run
BROUGHT["replicates"] = Setting(REPLICATES, lambda count: REPLICATES if count == AUTO else PAGE_REPLICATES(count))
SETTINGS = {
    **BROUGHT,
    "fit": Setting(0, inputs.Whole("fit", 0, MOST_FITS)),
    "parameter": Setting("Z", inputs.Choice("parameter", (*TERMS, "intercept", "sigma"))),
}


def request_for(choice: str) -> Request:
    if choice in PRESETS:
        return PRESETS[choice]
    return Request("study", Table2(**(view.pick(*BROUGHT) if view["choice"] == "brought" else on_table2)))


def lead_with(report: Report) -> None:
    st.markdown(report.sentence)
    for figure in report.figures:
        title = {"title": figure.title} if len(report.figures) > 1 else {}
        chart(figure.spec | title, figure.title, **figure.datasets)
    st.caption(report.figures[0].caption)


def published_results() -> None:
    report = published_report()
    lead_with(report)
    st.caption(report.note)
    st.expander("Every published cell").html(report.table)


def results(job: Job) -> None:
    report = shared(report_on, job)
    lead_with(report)
    if job.request.kind == "calibration":
        prose(
            "[[Calibration]] looks for errors in the sampler itself. Each fit draws true values from a [[prior]], "
            "simulates Y, and finds the truth's rank among the [[posterior]] draws. If all is well, every rank is "
            "equally likely."
        )
    st.html(report.table)
    st.caption(f"{report.note} {CREDIT}" if is_published(job.request) else report.note)
    with st.container(horizontal=True):
        download("Download the summary", f"stan-{job.id}-summary", report.summary)
        download("Download every fit", f"stan-{job.id}-fits", partial(every_fit, job), job.rows)


def one_fit(job: Job) -> None:
    if not (kept := queue().store.numbers_with_draws(job)):
        st.markdown("Draws are kept for the first dataset of each cell and for flagged fits. There are none yet.")
        return
    fit = view["fit"] if view["fit"] in kept else kept[0]
    st.selectbox("Fit", kept, format_func=partial(fit_label, job), width=420, **view.bind("fit", fit))
    close, terms = compute(up_close, job, fit, key=(job.id, fit)), job.request.study.terms
    for term, column in zip(terms, st.columns(len(terms)), strict=True):
        posterior, hit = close.posteriors[term]
        with column:
            title = {"title": f"{term}: {'covers' if hit else 'misses'}"}
            chart(posterior_spec(HIT if hit else MISS) | title, f"The posterior of {term}.", posterior=posterior)
    name = view["parameter"] if view["parameter"] in close.traces else terms[0]
    st.radio("Trace of", list(close.traces), horizontal=True, **view.bind("parameter", name))
    chart(trace_spec(), f"Four chains' draws of {name}.", trace=close.traces[name])
    st.html(close.html)
    prose(
        "Chains that overlap, with [[R-hat]] near 1, a large [[effective sample size]] and no [[divergence]], show no "
        "sign of having missed the posterior. That says nothing about whether the posterior is near the truth. Hidden "
        "variables that act on Y can move the intercept and sigma too."
    )
    download("Download this table", f"stan-{job.id}-fit-{fit}", close.table)


def take_it_away(job: Job) -> None:
    take_away(shared(of_job, job), f"stan-{job.id}")


def programs() -> None:
    st.markdown("The model, as you would write it:")
    st.code(toolchain.source("rowwise"), "stan")
    st.markdown("The program that runs has the same posterior, and reads only the data's cross-products:")
    st.code(toolchain.source("fast"), "stan")


def show(job: Job | None) -> None:
    if view["tab"] == "program":
        programs()
    elif view["tab"] == "runs":
        page.past_runs("stan", every_fit)
    elif job and job.done:
        {"results": results, "fit": one_fit, "take": take_it_away}[view["tab"]](job)
    elif view["tab"] == "results" and not job:
        published_results()
    else:
        st.markdown("This fills in as a job's fits arrive.")


page = JobPage(
    "exact-study",
    Request,
    CHOICES,
    TABS,
    request_for,
    show,
    without_job="Showing the published results (Nafa, 2022)",
    set_up=set_up,
    boxes={"brought": {"replicates": "Replicates"}},
)
st.title("Would a better method rescue Table 2?", anchor=False)
prose(
    "The published study fitted a Bayesian regression by Hamiltonian Monte Carlo ([[HMC]]). You can run it again here, "
    "with the same sampler settings, in the background."
)
view, table2 = page.open(SETTINGS), view_of(LESSON.name, LESSON.settings)
on_table2 = {name: setting.rule(table2[name]) for name, setting in BROUGHT.items()}
page.draw(with_choice=on_table2)
