import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import streamlit as st

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.lessons.exact_study import job_words
from simcore.lessons.exact_study import one_fit as exact_fit
from simcore.lessons.exact_study import report as exact
from simcore.lessons.exact_study.charts import agreement_spec, posterior_spec, ranks_spec, trace_spec
from simcore.lessons.exact_study.requests import MOST_FITS, Request
from simcore.lessons.exact_study.results import BINS
from simcore.lessons.exact_study.store import Job
from simcore.lessons.exact_study.takeaway import of_job
from simcore.lessons.exact_study.widgets import open_to_all, past_runs, progress, queue, start
from simcore.lessons.table2.lesson import LESSON
from simcore.lessons.table2.study import TERMS, Table2
from simcore.render.vega import HIT, MISS
from simcore.runtime.database import StorageError
from simcore.stan import toolchain
from simcore.teaching.lesson import AUTO, PAGE_REPLICATES, REPLICATES
from simcore.ui import homework
from simcore.ui.actions import attempt, show_problem
from simcore.ui.downloads import download
from simcore.ui.host import is_host
from simcore.ui.host_widgets import host_key_box
from simcore.ui.view import open_view, view_of
from simcore.ui.widgets import chart, notice, prose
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
T = TypeVar("T")
REFRESH = 1.5  # seconds
BROUGHT = {name: setting for name, setting in LESSON.settings.items() if name != "confounded"}  # both are run
BROUGHT["replicates"] = Setting(REPLICATES, PAGE_REPLICATES)
view = open_view(
    "exact-study",
    {
        "choice": Setting("taste", inputs.Choice("choice", list(CHOICES)), always_linked=True),
        **BROUGHT,
        "run": Setting("", inputs.Text("run", 12)),
        "tab": Setting("results", inputs.Choice("tab", list(TABS))),
        "fit": Setting(0, inputs.Whole("fit", 0, MOST_FITS)),
        "parameter": Setting("Z", inputs.Choice("parameter", (*TERMS, "intercept", "sigma"))),
    },
)
on_table2 = view_of(LESSON.name, LESSON.settings).pick(*BROUGHT)
if on_table2["replicates"] == AUTO:
    on_table2["replicates"] = REPLICATES


def request_for(choice: str) -> Request:
    brought = view.pick(*BROUGHT) if view["choice"] == "brought" else on_table2
    fixed = {"taste": exact.TASTE, "full": exact.FULL, "calibration": exact.CALIBRATION}
    return Request("study", Table2(**brought)) if choice == "brought" else fixed[choice]


def begin() -> None:
    """The request is made now, because a choice or a number can arrive together with the click."""
    view.read_widgets()
    if view["choice"] == "brought":
        view.typed("replicates")
    view.set(run="", tab="results")
    start(request_for(view["choice"]))


request, jobs = request_for(view["choice"]), queue().jobs()
job = queue().job(view["run"] or request.id)

st.title("Would a better method rescue Table 2?", anchor=False)
prose(
    "The published study fitted a Bayesian regression by Hamiltonian Monte Carlo ([[HMC]]). This page runs the same "
    "posterior with the same sampler settings, on real rows. It works in the background, so you can close the tab or "
    "go on teaching. [[Calibration]] looks for errors in the sampler itself."
)
st.radio(
    "What to run",
    list(CHOICES),
    format_func=CHOICES.__getitem__,
    captions=[job_words.cost(request_for(name), jobs, queue().workers) for name in CHOICES],
    horizontal=True,
    label_visibility="collapsed",
    **view.bind("choice", then={"run": "", **on_table2}),
)
if not toolchain.ready():
    st.info(f"{toolchain.HOW_TO_INSTALL} It needs no root, and takes a few minutes. The other pages work without it.")
with st.container(horizontal=True, vertical_alignment="bottom"):
    # Beside a box, Start is always there: what has just been typed may be a new job, or a small enough one.
    if editable := view["choice"] == "brought":
        st.text_input("Replicates", width=190, **view.bind_text("replicates"))
    if editable or job is None or job.id != request.id:
        allowed = toolchain.ready() and (editable or is_host() or open_to_all(request))
        st.button("Start", key="start", type="primary", disabled=not allowed, on_click=attempt("start", begin))
show_problem("start")
with st.container():  # below Start, which would otherwise move from under the pointer as this opens and goes
    host_key_box("Large jobs, cancelling and deleting need the host key")
if view["run"] and job is None:
    notice(f"The run {inputs.quote(view['run'])} is not stored here. It was deleted, or Past runs lists it as damaged.")
st.text(job_words.describe(job.request if job else request))


def shared(function: Callable[[Job], T], job: Job) -> T:
    """All who watch a running job share one result for each refresh. A larger one costs more, so refreshes less."""
    moment = time.time() // (REFRESH * (1 + job.done // 1500)) if job.active else job.done
    return compute(function, job, slow=job.done > 10_000, key=(job.id, job.created, moment))


def results(job: Job) -> None:
    report = shared(exact.report, job)
    st.markdown(report.sentence)
    if job.request.kind == "study":
        table, picture = st.columns([3, 2], gap="medium")
        table.html(report.table)
        with picture:
            chart(agreement_spec(), "HMC's error against that of least squares.", pairs=report.charts[0])
            st.caption(
                f"The first {exact.MOST_POINTS} coefficients at most. On the diagonal, both methods make the same "
                "error."
            )
        if exact.is_published(job.request.study):
            table.caption("Published figures are aggregated from Nafa's saved results (CC BY-SA 4.0).")
    else:
        study = job.request.study
        for confounded in sorted(study.confounded):
            title, ranks = exact.RANK_TITLES[confounded], report.charts[confounded]
            chart(ranks_spec(study.terms, BINS) | {"title": title}, f"Rank histograms. {title}.", ranks=ranks)
        st.caption(
            "Each fit draws true values from fixed priors, simulates Y, and finds the truth's rank among the "
            f"posterior draws, here at n = {study.n[0]:,}. If all is well, every rank is equally likely, and chance "
            "keeps at least 99 bars in 100 within the grey band."
        )
        st.html(report.table)
    st.caption(report.health)
    with st.container(horizontal=True):
        download("Download the summary", f"stan-{job.id}-summary", report.summary)
        download("Download every fit", f"stan-{job.id}-fits", partial(exact.every_fit, job), exact.rows_of(job))


def one_fit(job: Job) -> None:
    if not (kept := queue().store.numbers_with_draws(job)):
        st.markdown("Draws are kept for the first dataset of each cell and for flagged fits. There are none yet.")
        return
    fit = view["fit"] if view["fit"] in kept else kept[0]
    st.selectbox("Fit", kept, format_func=lambda fit: exact_fit.label(job, fit), width=420, **view.bind("fit", fit))
    try:
        close, terms = compute(exact_fit.up_close, job, fit, key=(job.id, fit)), job.request.study.terms
    except StorageError as error:
        return notice(str(error))
    for term, column in zip(terms, st.columns(len(terms)), strict=True):
        posterior, hit = close.posteriors[term]
        with column:
            spec = posterior_spec(HIT if hit else MISS) | {
                "title": f"{term}: {'contains the truth' if hit else 'misses'}"
            }
            chart(spec, f"The posterior of {term} against its truth.", posterior=posterior)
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


def take_away(job: Job) -> None:
    homework.take_away(shared(of_job, job), f"stan-{job.id}")


def programs() -> None:
    st.markdown("The model, as you would write it:")
    st.code(toolchain.source("rowwise"), "stan")
    st.markdown("The program that runs has the same posterior, and reads only the data's cross-products:")
    st.code(toolchain.source("fast"), "stan")


@st.fragment(run_every=REFRESH if job and job.active else None)
def following() -> None:
    """The part of the page that moves while a job runs."""
    now = job and queue().job(job.id)
    if (now and now.active) != (job and job.active):
        st.rerun()
    if now:
        progress(now)
    with view.tabs(TABS):
        if view["tab"] == "program":
            programs()
        elif view["tab"] == "runs":
            past_runs(lambda run: view.set(run=run, tab="results"))
        elif now and now.done:
            {"results": results, "fit": one_fit, "take": take_away}[view["tab"]](now)
        else:
            st.markdown("Results appear here as the fits arrive.")
    if view.changed:
        st.rerun()  # only a whole run updates the address


following()
