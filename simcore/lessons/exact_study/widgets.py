"""The server's Stan queue, and the widgets that steer a job."""

import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import streamlit as st

from simcore.core.inputs import InputError
from simcore.lessons.exact_study import job_words, report
from simcore.lessons.exact_study.pace import Pace
from simcore.lessons.exact_study.queue import Queue
from simcore.lessons.exact_study.requests import Request
from simcore.lessons.exact_study.store import Job
from simcore.runtime.folders import home
from simcore.ui.actions import attempt, show_problem
from simcore.ui.downloads import download
from simcore.ui.host import host_only, is_host
from simcore.ui.host_widgets import damaged_rows, delete_button, record_row
from simcore.ui.widgets import notice

GUEST_FITS, GUEST_LARGEST_N, GUESTS_WAITING, GUESTS_STORED = 400, 10_000, 2, 30

_pace = Pace()


def queue() -> Queue:
    return _queue(home())


@cache
def _queue(folder: Path) -> Queue:
    return Queue()


def start(request: Request) -> None:
    """Anyone may start a small job, as long as that leaves the host room in the queue."""
    job = queue().job(request.id)
    if job and (job.active or job.state == "done"):
        return
    if not is_host():
        jobs = queue().jobs()
        if not open_to_all(request):
            raise InputError(
                f"A job of over {GUEST_FITS} fits, or with n above {GUEST_LARGEST_N:,}, needs the host key. "
                f"This one has {request.total:,} fits at n = {max(request.study.n):,}."
            )
        if job:
            raise InputError("Resuming this job needs the host key.")
        if sum(each.active for each in jobs) >= GUESTS_WAITING or len(jobs) >= GUESTS_STORED:
            raise InputError(
                "The queue has no room for another visitor's job. Follow one under Past runs, or ask the host."
            )
    queue().submit(request)


def open_to_all(request: Request) -> bool:
    return request.total <= GUEST_FITS and max(request.study.n) <= GUEST_LARGEST_N


def progress(job: Job) -> None:
    """How far a job is, with the buttons that stop and restart it."""
    waiting, place = queue().store.waiting(), f"steer-{job.id}"
    status = job_words.status(job, waiting, _pace.watch(waiting, time.monotonic()))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.done / job.request.total, status)
        if job.state != "done":
            # Each keeps its place, so that the second half of a double click cannot undo the first.
            for label, action, applies in (
                ("Cancel", partial(queue().cancel, job.id), job.active),
                ("Resume", partial(queue().submit, job.request), not job.active),
            ):
                act = attempt(place, host_only(action))
                st.button(label, key=f"{label}-{job.id}", on_click=act, disabled=not (applies and is_host()))
    show_problem(place, keep=True)
    if job.message:
        notice(job.message)


def past_runs(show: Callable[[str], None]) -> None:
    jobs = queue().jobs()
    if not jobs:
        st.markdown("Nothing has been run yet.")
    for job in jobs:
        with record_row(job.id, border=True):
            st.text(job_words.record(job), width="stretch")
            st.button("Show", key=f"show-{job.id}", on_click=show, args=[job.id])
            download("Download", f"stan-{job.id}", partial(report.every_fit, job), report.rows_of(job))
            delete_button(job.id, job_words.record(job), partial(queue().store.delete, job.id))
    damaged_rows(queue().store)
