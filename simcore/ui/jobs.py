"""The server's Stan queue, and the widgets that steer a job."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import streamlit as st

from simcore.exact.queue import Queue
from simcore.exact.requests import Request
from simcore.exact.store import Job
from simcore.folders import home
from simcore.inputs import InputError
from simcore.lessons import exact
from simcore.ui.downloads import download
from simcore.ui.host import host_only, is_host
from simcore.ui.host_widgets import delete_button
from simcore.ui.widgets import notice

GUEST_FITS, GUEST_LARGEST_N, GUESTS_WAITING, GUESTS_STORED = 400, 10_000, 2, 30


def queue() -> Queue:
    return _queue(home())


@cache
def _queue(folder: Path) -> Queue:
    return Queue()


def start(request: Request) -> None:
    """Anyone may start a small job, as long as that leaves the host room in the queue."""
    if not is_host():
        jobs = queue().jobs()
        if not open_to_all(request) or any(
            job.id == request.id and job.state in ("cancelled", "failed") for job in jobs
        ):
            raise InputError("Starting this job needs the host key.")
        if sum(job.active for job in jobs) >= GUESTS_WAITING or len(jobs) >= GUESTS_STORED:
            raise InputError(
                "The queue has no room for another visitor's job. Follow one under Past runs, or ask the host."
            )
    queue().submit(request)


def open_to_all(request: Request) -> bool:
    return request.total <= GUEST_FITS and max(request.study.n) <= GUEST_LARGEST_N


def progress(job: Job, jobs: list[Job]) -> None:
    """How far a job is, with the button that stops or restarts it."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.done / job.request.total, exact.status(job, jobs, queue().workers))
        if job.active:
            st.button("Cancel", on_click=host_only(queue().cancel), args=[job.id], disabled=not is_host())
        elif job.state != "done":
            st.button("Resume", on_click=host_only(queue().submit), args=[job.request], disabled=not is_host())
    if job.message:
        notice(job.message)


def past_runs(jobs: list[Job], show: Callable[[str], None]) -> None:
    if not jobs:
        st.markdown("Nothing has been run yet.")
    for job in jobs:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.text(
                f"{exact.describe(job.request)}\n{exact.started(job)} · {job.state} · {job.done:,} fits",
                width="stretch",
            )
            st.button("Show", key=f"show-{job.id}", on_click=show, args=[job.id])
            download("Download", f"stan-{job.id}", partial(exact.every_fit, job))
            delete_button(f"delete-{job.id}", partial(queue().store.delete, job.id))
