"""A lesson's tabs, as Streamlit's widgets."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from simcore.teaching.homework import practice
from simcore.teaching.page import Box, Page
from simcore.ui import downloads, settings, take_away, widgets, work
from simcore.ui.live import component, live, live_controls
from simcore.ui.view import View


class DrawnPage(Page):
    view: View
    has_server = True

    compute = staticmethod(work.compute)
    prose = staticmethod(widgets.prose)
    chart = staticmethod(widgets.chart)
    live = staticmethod(live)
    download = staticmethod(downloads.download)
    take_away = staticmethod(take_away.take_away)

    def caption(self, text: str) -> None:
        st.caption(text)

    def html(self, html: str) -> None:
        st.html(html)

    def columns(self, *widths: float) -> Sequence[Box]:
        return st.columns(widths, gap="medium" if len(widths) == 2 else "small")

    def box(self, key: str) -> Box:
        return st.container(key=key)

    def controls(self) -> None:
        live_controls(self.view, self.lesson, self.screen.stops)

    def row(self) -> Box:
        return st.container(horizontal=True, vertical_alignment="center")

    def folded(self, label: str) -> Box:
        return st.expander(label)

    def choice(self, name: str, label: str, options: Mapping[Any, str]) -> Any:
        chosen = self[name] if self[name] in options else next(iter(options))
        st.radio(label, options, format_func=options.__getitem__, horizontal=True, **self.view.bind(name, chosen))
        return chosen

    def scale(self, name: str, label: str, stops: Sequence[float]) -> Any:
        st.select_slider(label, stops, format_func="{:g}".format, **self.view.bind(name))
        return self[name]

    def toggle(self, name: str, label: str) -> None:
        st.toggle(label, **self.view.bind(name))

    def exercises(self) -> None:
        component("questions")(key=f"{self.lesson.name}.sheet", data=work.compute(practice.payload, self.lesson))

    def slider(self, name: str, *published: float) -> None:
        settings.slider(self.view, name)

    def members(self, name: str, options: Sequence[str]) -> None:
        for option in options:
            st.checkbox(option, **self.view.bind_member(name, option))

    def button(self, label: str, **settings: object) -> None:
        st.button(label, on_click=lambda: self.view.set(**settings))

    def dataset_chooser(self) -> None:
        settings.dataset_chooser(self.view)
