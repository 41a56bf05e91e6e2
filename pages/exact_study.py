import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from markupsafe import Markup

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.lessons.exact_study import job_words
from simcore.lessons.exact_study.charts import posterior_spec, trace_spec
from simcore.lessons.exact_study.one_fit import fit_label, up_close
from simcore.lessons.exact_study.report import CREDIT, Report, every_fit, is_published, published_report, report_on
from simcore.lessons.exact_study.requests import MOST_FITS, PRESETS, Request
from simcore.lessons.exact_study.store import Job
from simcore.lessons.exact_study.takeaway import of_job
from simcore.lessons.exact_study.widgets import past_runs, progress, queue, set_up, stamp, start
from simcore.lessons.table2.lesson import LESSON
from simcore.lessons.table2.study import TERMS, Table2
from simcore.render.html import PARTS, asset
from simcore.render.vega import HIT, MISS
from simcore.runtime.database import StorageError
from simcore.stan import toolchain
from simcore.teaching.lesson import AUTO, PAGE_REPLICATES, REPLICATES
from simcore.ui.actions import attempt, show_problem
from simcore.ui.downloads import download
from simcore.ui.host_widgets import host_key_box
from simcore.ui.take_away import take_away
from simcore.ui.view import SIGNATURE, open_view, view_of
from simcore.ui.widgets import chart, notice, prose
from simcore.ui.work import compute

PAGE = "exact-study"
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
REFRESH, IDLE_REFRESH = 1.5, 3  # seconds
BROUGHT = {name: setting for name, setting in LESSON.settings.items() if name != "confounded"}  # both are run
BROUGHT["replicates"] = Setting(REPLICATES, lambda count: REPLICATES if count == AUTO else PAGE_REPLICATES(count))
SETTINGS = {
    "choice": Setting("taste", inputs.Choice("choice", list(CHOICES)), always_linked=True),
    **BROUGHT,
    "run": Setting("", inputs.Text("run", 12)),
    "tab": Setting("results", inputs.Choice("tab", list(TABS))),
    "fit": Setting(0, inputs.Whole("fit", 0, MOST_FITS)),
    "parameter": Setting("Z", inputs.Choice("parameter", (*TERMS, "intercept", "sigma"))),
}


def request_for(choice: str) -> Request:
    if choice in PRESETS:
        return PRESETS[choice]
    return Request("study", Table2(**(view.pick(*BROUGHT) if view["choice"] == "brought" else on_table2)))


def keep_current() -> None:
    """A fragment calls this first. Only a whole run updates the address and the other fragments."""
    if drawn and (view.changed or stamp() != drawn_at):
        st.rerun()


def begin() -> None:
    """The request is made now, because a choice or a number can arrive together with the click."""
    view.read_widgets()
    if view["choice"] == "brought":
        view.typed("replicates")
    start(request_for(view["choice"]))
    view.set(run="", tab="results")


@st.fragment
def launcher() -> None:
    """Streamlit runs fragments in turn. A click outside one starts a rival run, from which a poll can wipe it."""
    keep_current()
    on_edit: dict[str, Any] = {"on_change": attempt("start", view.read_widgets)}  # which clears Start's last refusal
    with st.container(key="nl-choices"):
        st.radio(
            "What to run",
            list(CHOICES),
            format_func=CHOICES.__getitem__,
            captions=[job_words.cost(request_for(name), jobs, queue().workers) for name in CHOICES],
            **view.bind("choice", then={"run": "", **on_table2}) | on_edit,
        )
    # Whatever comes and goes is below Start, which therefore never moves from under the pointer.
    with st.container(key="nl-start", horizontal=True):
        st.button("Start", "start", on_click=attempt("start", begin), type="primary", disabled=not toolchain.ready())
        st.text(job_words.describe(request), width="stretch")
    if view["choice"] == "brought":
        st.text_input("Replicates", **view.bind_text("replicates") | on_edit)
    with st.container():  # which keeps the key's box open when a refusal comes or goes
        show_problem("start", keep=True)
    host_key_box("Set-up, large jobs, cancelling and deleting need the host key")


def waiting() -> None:
    """All that an idle viewer's poll runs."""
    keep_current()
    if not toolchain.ready():
        set_up()


def shared(function: Callable[[Job], T], job: Job) -> T:
    """All who watch a running job share one result for each refresh. A larger one costs more, so refreshes less."""
    moment = time.time() // (REFRESH * (1 + job.done // 1500)) if job.active else job.done
    return compute(function, job, slow=job.done > 10_000, key=(job.id, job.created, moment))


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
    st.text(f"Showing {job_words.describe(job.request)}" if job else "Showing the published results (Nafa, 2022)")
    if job:
        progress(job)
    with view.tabs(TABS):
        if view["tab"] == "program":
            programs()
        elif view["tab"] == "runs":
            past_runs(lambda run: view.set(run=run, tab="results"))
        elif job and job.done:
            {"results": results, "fit": one_fit, "take": take_it_away}[view["tab"]](job)
        elif view["tab"] == "results" and not job:
            published_results()
        else:
            st.markdown("This fills in as a job's fits arrive.")


def following() -> None:
    """The part of the page that moves while a job runs."""
    keep_current()
    try:
        show(queue().job(followed) if followed in stored else None)
    except StorageError as error:  # or Streamlit would log a traceback at each poll
        if not unreadable:
            notice(str(error))


st.html(PARTS.style(Markup(asset("lessons/exact_study/page.css"))))
st.title("Would a better method rescue Table 2?", anchor=False)
prose(
    "The published study fitted a Bayesian regression by Hamiltonian Monte Carlo ([[HMC]]). You can run it again here, "
    "with the same sampler settings, in the background."
)
controls, stage = st.columns([2, 5], gap="medium")
drawn, drawn_at = False, stamp()
just_opened = not st.query_params or st.query_params.get(SIGNATURE, PAGE) != PAGE  # from the menu, or bare
with stage:
    view = open_view(PAGE, SETTINGS)
    table2 = view_of(LESSON.name, LESSON.settings)
    on_table2 = {name: setting.rule(table2[name]) for name, setting in BROUGHT.items()}
    try:
        jobs, unreadable = queue().jobs(), ""
    except StorageError as error:
        jobs, unreadable = [], str(error)
    request, stored = request_for(view["choice"]), {job.id: job for job in jobs}
    followed = view["run"] or request.id
    current = min((job for job in jobs[::-1] if job.active), key=lambda job: job.state != "running", default=None)
    if current and current.id != followed and (just_opened or not (view["run"] or followed in stored)):
        view.values["run"] = current.id  # in the address, so that the page stays with the job when it ends
        st.rerun()
    if unreadable:
        notice(unreadable)
    elif view["run"] and followed not in stored:
        notice(f"The run {inputs.quote(followed)} is not stored. It was deleted, or Past runs lists it as damaged.")
    moving = toolchain.ready() and any(job.active and (job.id == followed or view["tab"] == "runs") for job in jobs)
with controls:
    launcher()
    if not moving:
        st.fragment(waiting, run_every=IDLE_REFRESH)()
drawn = True  # so far the stamp was too fresh to check. This comes before the part that can fail
with stage:
    st.fragment(following, run_every=REFRESH if moving else None)()
