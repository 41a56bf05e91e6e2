"""The server's queue, the guests' limits, and the widgets that steer a job."""

import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import pandas as pd
import streamlit as st

from simcore.core.inputs import InputError
from simcore.runtime.folders import home
from simcore.runtime.jobs.pace import Pace
from simcore.runtime.jobs.queue import Queue
from simcore.runtime.jobs.request import Request
from simcore.runtime.jobs.store import Job, Store
from simcore.ui import job_words
from simcore.ui.actions import attempt, show_problem
from simcore.ui.downloads import download
from simcore.ui.host import host_only, is_host
from simcore.ui.host_widgets import damaged_rows, delete_button, record_row
from simcore.ui.widgets import notice
from simcore.ui.work import compute

GUEST_FITS, GUEST_LARGEST_N, GUESTS_WAITING, GUESTS_STORED = 400, 10_000, 2, 30

REFRESH = 1.5  # seconds between looks at a running job
T = TypeVar("T")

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
        if request.total > GUEST_FITS or max(request.study.n) > GUEST_LARGEST_N:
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


def _with_damage(stopped: list[str]) -> dict[str, Job]:
    """Those of these jobs that have failed, which includes any with a damaged fit."""
    return {job.id: job for job in map(Store().job, stopped) if job and job.state == "failed"}


def shared(function: Callable[[Job], T], job: Job) -> T:
    """All who watch a running job share one result for each refresh. A larger one costs more, so refreshes less."""
    moment = time.time() // (REFRESH * (1 + job.done // 1500)) if job.active else job.done
    return compute(function, job, slow=job.done > 10_000, key=(job.id, job.created, moment))


def past_runs(
    jobs: list[Job], show: Callable[[str], None], stem: str, every_fit: Callable[[Job], pd.DataFrame]
) -> None:
    """`stem` begins the name of each download."""
    if not jobs:
        st.markdown("Nothing has been run yet.")
    # Checking reads every fit, so all viewers share the answer for a minute.
    stopped = {job.id: (job.created, job.state, job.done) for job in jobs if not job.active}
    failed = compute(_with_damage, list(stopped), key=(*stopped.items(), time.time() // 60)) if stopped else {}
    for listed in jobs:
        job = failed.get(listed.id, listed)
        with record_row(job.id, border=True):
            st.text(f"{job_words.record(job)}\n{job.message}".strip(), width="stretch")
            st.button("Show", key=f"show-{job.id}", on_click=show, args=[job.id])
            download("Download", f"{stem}-{job.id}", partial(every_fit, job), job.rows)
            delete_button(job.id, job_words.record(job), partial(queue().store.delete, job.id))
    damaged_rows(queue().store)
