"""The server's Stan queue, and the widgets that steer a job."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import pandas as pd
import streamlit as st

from simcore.exact.queue import Queue
from simcore.exact.results import Results
from simcore.exact.store import Job
from simcore.folders import home
from simcore.lessons import exact
from simcore.ui.widgets import download, notice


def queue() -> Queue:
    return _queue(home())


@cache
def _queue(folder: Path) -> Queue:
    return Queue()


def progress(job: Job, jobs: list[Job]) -> None:
    """How far a job is, with the button that stops or restarts it."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.done / job.request.total, exact.status(job, jobs, queue().workers))
        if job.active:
            st.button("Cancel", on_click=queue().cancel, args=[job.id])
        elif job.state != "done" and st.button("Resume"):
            queue().submit(job.request)
            st.rerun()
    if job.message:
        notice(job.message)


def _estimates(job: Job) -> pd.DataFrame:
    return Results.of(job, queue().store).estimates()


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
            download("Download", f"stan-{job.id}", partial(_estimates, job))
            with st.popover("Delete"):
                st.button("Delete for good", key=f"delete-{job.id}", on_click=queue().store.delete, args=[job.id])
