"""The frame of a page that runs jobs: what to start on the left, and on the right the job that it follows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import streamlit as st
from markupsafe import Markup

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.render.html import PARTS, asset
from simcore.runtime.database import StorageError
from simcore.runtime.jobs.request import Request
from simcore.runtime.jobs.store import Job
from simcore.ui import job_words
from simcore.ui.actions import attempt, show_problem
from simcore.ui.host import is_host
from simcore.ui.host_widgets import host_key_box
from simcore.ui.job_widgets import REFRESH, past_runs, progress, queue, start
from simcore.ui.view import SIGNATURE, View, open_view
from simcore.ui.widgets import notice

IDLE_REFRESH = 3  # seconds


@dataclass
class JobPage:
    """Write the title, then `open` it, then `draw` it. It shows only its own kind of job."""

    name: str
    kind: type[Request]
    choices: Mapping[str, str]  # of what to run, with their labels. The first is the default
    tabs: Mapping[str, str]  # likewise. They include "results" and "runs"
    request_for: Callable[[str], Request]  # a choice
    show: Callable[[Job | None], None]  # fills the open tab
    without_job: str = ""  # the heading when there is none to follow
    set_up: Callable[[], None] | None = None  # drawn while the kind has an obstacle
    boxes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by choice: settings to type, with labels

    def open(self, settings: Mapping[str, Setting]) -> View:
        """`settings` are the page's own, beside `choice`, `run` and `tab`."""
        st.html(PARTS.style(Markup(asset("ui/web/jobs.css"))))
        self._controls, self._stage = st.columns([2, 5], gap="medium")
        self._drawn, self._drawn_at = False, self._stamp()
        # From the menu, or at the bare address.
        self._just_opened = not st.query_params or st.query_params.get(SIGNATURE, self.name) != self.name
        choice = Setting(next(iter(self.choices)), inputs.Choice("choice", list(self.choices)), always_linked=True)
        run, tab = Setting("", inputs.Text("run", 12)), Setting("results", inputs.Choice("tab", list(self.tabs)))
        with self._stage:
            self.view = open_view(self.name, {"choice": choice, **settings, "run": run, "tab": tab})
        return self.view

    def draw(self, with_choice: Mapping[str, object] | None = None) -> None:
        """`with_choice` holds settings that are set whenever the choice changes."""
        view, self._with_choice = self.view, with_choice or {}
        with self._stage:
            own = self._find_job()
        watched = (job for job in own if job.id == self._followed or view["tab"] == "runs")
        moving = not self.kind.obstacle() and any(job.active for job in watched)
        with self._controls:
            st.fragment(self._launcher)()
            if not moving:
                st.fragment(self._waiting, run_every=IDLE_REFRESH)()
        self._drawn = True  # so far the stamp was too fresh to check. This comes before the part that can fail
        with self._stage:
            st.fragment(self._following, run_every=REFRESH if moving else None)()

    def past_runs(self, stem: str, every_fit: Callable[[Job], pd.DataFrame]) -> None:
        past_runs(self._own(queue().jobs()), lambda run: self.view.set(run=run, tab="results"), stem, every_fit)

    def _own(self, jobs: list[Job]) -> list[Job]:
        return [job for job in jobs if isinstance(job.request, self.kind)]

    def _find_job(self) -> list[Job]:
        """Settles which job to follow, and returns those of this kind."""
        view = self.view
        try:
            self._jobs, self._unreadable = queue().jobs(), ""
        except StorageError as error:
            self._jobs, self._unreadable = [], str(error)
        own, self._request = self._own(self._jobs), self.request_for(view["choice"])
        self._followed = view["run"] or self._request.id
        self._is_stored = any(job.id == self._followed for job in own)
        current = min((job for job in own[::-1] if job.active), key=lambda job: job.state != "running", default=None)
        if current and current.id != self._followed and (self._just_opened or not (view["run"] or self._is_stored)):
            view.values["run"] = current.id  # in the address, so that the page stays with the job when it ends
            st.rerun()
        if self._unreadable:
            notice(self._unreadable)
        elif view["run"] and not self._is_stored:
            name = inputs.quote(self._followed)
            notice(f"The run {name} is not stored. It was deleted, or Past runs lists it as damaged.")
        return own

    def _stamp(self) -> object:
        """Differs whenever this visitor's whole page needs drawing again."""
        try:
            return queue().store.states(), self.kind.obstacle(), is_host()
        except StorageError as error:
            return str(error), self.kind.obstacle(), is_host()

    def _keep_current(self) -> None:
        """A fragment calls this first. Only a whole run updates the address and the other fragments."""
        if self._drawn and (self.view.changed or self._stamp() != self._drawn_at):
            st.rerun()

    def _begin(self) -> None:
        """The request is made now, because a choice or a number can arrive together with the click."""
        self.view.read_widgets()
        for name in self.boxes.get(self.view["choice"], {}):
            self.view.typed(name)
        start(self.request_for(self.view["choice"]))
        self.view.set(run="", tab="results")

    def _launcher(self) -> None:
        """Streamlit runs fragments in turn. A click outside one starts a rival run, from which a poll can wipe it."""
        self._keep_current()
        view = self.view
        on_edit: dict[str, Any] = {"on_change": attempt("start", view.read_widgets)}  # which clears Start's refusal
        with st.container(key="nl-choices"):
            st.radio(
                "What to run",
                list(self.choices),
                format_func=self.choices.__getitem__,
                captions=[job_words.cost(self.request_for(name), self._jobs, queue().workers) for name in self.choices],
                **view.bind("choice", then={"run": "", **self._with_choice}) | on_edit,
            )
        # Whatever comes and goes is below Start, which therefore never moves from under the pointer.
        with st.container(key="nl-start", horizontal=True):
            blocked = bool(self.kind.obstacle())
            st.button("Start", "start", on_click=attempt("start", self._begin), type="primary", disabled=blocked)
            st.text(self._request.description, width="stretch")
        for name, label in self.boxes.get(view["choice"], {}).items():
            st.text_input(label, **view.bind_text(name) | on_edit)
        with st.container():  # which keeps the key's box open when a refusal comes or goes
            show_problem("start", keep=True)
        host_key_box(f"{'Set-up, large' if self.set_up else 'Large'} jobs, cancelling and deleting need the host key")

    def _waiting(self) -> None:
        """All that an idle viewer's poll runs."""
        self._keep_current()
        if self.set_up and self.kind.obstacle():
            self.set_up()

    def _following(self) -> None:
        """The part of the page that moves while a job runs."""
        self._keep_current()
        try:
            job = queue().job(self._followed) if self._is_stored else None
            st.text(f"Showing {job.request.description}" if job else self.without_job)
            if job:
                progress(job)
            with self.view.tabs(self.tabs):
                self.show(job)
        except StorageError as error:  # or Streamlit would log a traceback at each poll
            if not self._unreadable:
                notice(str(error))
