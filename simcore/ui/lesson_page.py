"""A lesson's page: a heading, the screen, the settings and the tabs. In lecture mode it shows one of them, large."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import streamlit as st
from markupsafe import Markup

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.publishing.files import one_file
from simcore.render.html import PARTS, asset
from simcore.render.markdown import literal
from simcore.studies.study import COMMON
from simcore.teaching import first_screen, screen
from simcore.teaching.guide import by_link
from simcore.teaching.lesson import Lesson, nearest
from simcore.teaching.page import Tab
from simcore.teaching.screen import Screen
from simcore.teaching.tabs import tabs_of
from simcore.ui import path, work
from simcore.ui.downloads import file_button
from simcore.ui.drawn import DrawnPage
from simcore.ui.settings import changes, control, number_box
from simcore.ui.view import open_view
from simcore.ui.widgets import LARGE, row

Part = Callable[["LessonPage"], object]


class LessonPage(DrawnPage):
    def __init__(self, lesson: Lesson, stages: dict[str, Tab] | None = None) -> None:
        """`stages` are parts of the page, other than tabs, that lecture mode can show."""
        self.lesson, self.tabs = lesson, tabs_of(lesson)
        self.stages = (stages or {}) | self.tabs
        settings = {
            **lesson.settings,
            "tab": Setting(next(iter(self.tabs)), inputs.Choice("tab", list(self.tabs))),
            **{name: setting for tab in self.tabs.values() for name, setting in tab.settings.items()},
            "lecture": Setting(False, inputs.Flag("lecture")),
            "show": Setting("", inputs.Choice("show", ["", *self.stages])),
            **path.settings(lesson),
        }
        self.view = open_view(lesson.name, settings, self._implied)
        self.path = path.Path(lesson, self.view)
        self.values = self.view.pick(*lesson.settings)
        self._screen: Screen | None = None
        st.session_state[LARGE] = self.view["lecture"]

    def _implied(self, given: Mapping[str, Any]) -> Mapping[str, object]:
        """A link that asks only for lecture mode is still the bare address. One to a step gets the step's controls."""
        if given and set(given) <= {"lecture", "show"}:
            return self.lesson.opening
        step = by_link(self.lesson.guide).get(given.get("step", ""))
        return step.settings(given.get("shown", False)) if step else {}

    def use(self, study: Any, panels: Sequence[str]) -> None:
        """For a page that has made its own study. Its slider may lack the stop that the view asks for."""
        self.study, self.panels, slider = study, panels, self.lesson.slider.setting
        self.values[slider] = nearest(getattr(study, slider), self.values[slider])

    @cached_property
    def study(self) -> Any:
        return self.lesson.study_for(self.values)

    def __getitem__(self, name: str) -> Any:
        if name == "guess":
            return self.path.memory.get("guess")
        return self.values[name] if name in self.values else self.view[name]

    @property
    def screen(self) -> Screen:
        """Not a cached_property: in Python 3.11 that has one lock, so every visitor would wait for one's simulation."""
        if self._screen is None:
            self._screen = self.compute(screen.first_screen, self.lesson, self.study, self.panels, slow=self.study.slow)
        return self._screen

    @property
    def guided(self) -> bool:
        return self.path.step is not None and not self._stage

    @property
    def _stage(self) -> str:
        return self.view["show"] if self.view["lecture"] else ""

    def show(
        self,
        settings: Sequence[str] | None = None,
        beside_settings: Part | None = None,
    ) -> None:
        """The whole page. `settings` are those to fold away, by default all that are not live."""
        self.top(lambda: first_screen.draw(self))
        if self.lesson.introduction:
            self.lesson.introduction(self)
        self.bottom(settings, beside_settings)

    def top(self, draw: Callable[[], object], has_study: bool = True) -> None:
        """The heading and what `draw` draws. In lecture mode, in a warm-up and without a study, the page ends here."""
        step, stage = self.path.step, self._stage if has_study else ""
        with st.container(key="nl-first-screen"):
            self._heading()
            if stage:
                if self.stages[stage].live:
                    self.controls()
                with st.container(key="nl-stage"):
                    self.stages[stage].draw(self)
            elif step and step.tab:
                first_screen.warm_up(self, step)
            else:
                draw()
        if self.view["lecture"] or (step and step.tab) or not has_study:
            st.stop()

    def _heading(self) -> None:
        view, step = self.view, self.path.step
        with row(key="nl-heading"):
            st.title(literal(self.lesson.question), anchor=False, width="content")
            stated = step.settings(view["shown"]) if step and self.guided else {}
            unusual = [name for name in self.lesson.unusual(view.values) if stated.get(name) != view[name]]
            changes(view, unusual, "Changed")
            with row(width="content"):
                self.path.buttons()
                if view["lecture"]:
                    labels = {"": "First screen"} | {name: tab.label for name, tab in self.stages.items()}
                    tie: dict[str, Any] = view.bind("show") | {"label_visibility": "collapsed", "width": 170}
                    st.selectbox("Show", labels, format_func=labels.__getitem__, **tie)
                label = "Leave lecture mode" if view["lecture"] else "Lecture mode"
                st.button(label, size="small", on_click=lambda: view.set(lecture=not view["lecture"], show=""))
        self.path.listen_to_keys()
        if view["lecture"]:
            st.html(PARTS.style(Markup(asset("render/web/lecture.css"))))

    def offer_to_publish(self) -> None:
        values = self.values | self.view.pick(*(name for tab in self.tabs.values() for name in tab.settings))
        content = work.deferred(one_file, self.lesson, values, self.panels)
        with self.row():
            file_button("Publish this lesson (HTML)", f"{self.lesson.name}.html", content, key="publish", mime=None)
            st.caption("One file with these settings, which needs no server or network.", width="content")

    def predictions(self, options: Sequence[str]) -> None:
        self.path.predictions(options)

    def bottom(self, settings: Sequence[str] | None = None, beside_settings: Part | None = None) -> None:
        view, lesson = self.view, self.lesson
        if settings is None:
            settings = [name for name in lesson.settings if name not in (*lesson.live, *COMMON)]
        box = st.expander("Settings", key=f"{view.page}.settings", on_change="rerun")
        if box.open:
            with box, st.container(horizontal=True, vertical_alignment="bottom"):
                number_box(view, "replicates", value=lesson.replicates(self.values))
                for name in ("level", "seed", *settings):
                    control(view, name)
                if beside_settings:
                    beside_settings(self)
        with view.tabs({name: tab.label for name, tab in self.tabs.items()}):
            self.tabs[view["tab"]].draw(self)
