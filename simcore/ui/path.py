"""A visitor's place on a lesson's guided path, and the widgets that move along it."""

from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from simcore.core import inputs
from simcore.core.settings import Setting, as_typed
from simcore.render.markdown import literal
from simcore.teaching.guide import Step, by_link
from simcore.teaching.lesson import Lesson
from simcore.ui.live import component
from simcore.ui.view import View

OFF = "0"
KEPT = ("seed", "lecture", "show", "tab", "own", "step", "shown")  # a step leaves these as they are


def settings(lesson: Lesson) -> dict[str, Setting]:
    step = Setting(OFF, inputs.Choice("step", [OFF, *by_link(lesson.guide)]))
    own, shown = Setting("", inputs.Text("own", 2000)), Setting(False, inputs.Flag("shown"))
    return {"own": own, "step": step, "shown": shown} if lesson.guide else {}


class Path:
    """Each step has two places: its question, then its answer. They are counted from 0."""

    def __init__(self, lesson: Lesson, view: View) -> None:
        self.lesson, self.view, self.steps = lesson, view, by_link(lesson.guide)
        self.end = 2 * len(self.steps)
        # The visitor's `guess`, whether they have `finished`, and when they last `pressed` a key.
        self.memory: dict[str, Any] = st.session_state.setdefault(f"{lesson.name}.path", {})

    @property
    def step(self) -> Step | None:
        return self.steps.get(self.view.values.get("step", OFF))

    @property
    def place(self) -> int:
        if self.step is None:
            return self.end if self.memory.get("finished") else -1
        return 2 * list(self.steps).index(self.view["step"]) + self.view["shown"]

    def _usual(self) -> dict[str, Any]:
        """The settings that a step starts from."""
        return {name: setting.first for name, setting in self.view.settings.items() if name not in KEPT}

    def go(self, place: int, guess: str = "") -> None:
        """Off either end, the visitor gets back their `own` settings, which the address has kept through any reload."""
        view, usual = self.view, self._usual()
        self.memory |= {"guess": guess, "finished": place == self.end}
        if 0 <= place < self.end:
            if self.step is None:
                view.set(own=urlencode({name: as_typed(view[name]) for name in usual if view[name] != usual[name]}))
            name, revealed = list(self.steps)[place // 2], bool(place % 2)
            view.set(**usual | self.steps[name].settings(revealed), step=name, shown=revealed, show="")
        elif self.step:
            own = {name: text for name, text in parse_qsl(view["own"]) if name in usual}
            view.set(**usual | own, own="", step=OFF, shown=False)

    def move(self, by: int) -> None:
        if -1 <= self.place + by <= self.end:
            self.go(self.place + by)

    def _click(self, action: Callable[..., None], *arguments: object) -> dict[str, Any]:
        """A button's callback. It first takes in what was typed or moved just before."""

        def clicked() -> None:
            self.view.read_widgets()
            action(*arguments)

        return {"on_click": clicked}

    def listen_to_keys(self) -> None:
        """web/keys.js sends its last few presses with their times, so that none is lost or counted twice."""
        view, key = self.view, f"nl-keys-{self.lesson.name}"

        def presses() -> list[tuple[int, str]]:
            return st.session_state[key].get("presses") or []

        def pressed() -> None:
            for time, move in presses():
                if time > self.memory["pressed"]:
                    self.memory["pressed"] = time
                    if move == "escape":
                        view.set(lecture=False, show="")
                    else:
                        self.move(1 if move == "next" else -1)

        state = {"hasPath": bool(self.steps), "onPath": bool(self.step), "lecture": view["lecture"]}
        component("keys")(key=key, data=state, on_presses_change=view.read_widgets)
        self.memory.setdefault("pressed", max((time for time, _ in presses()), default=0))
        view.watch(key, pressed)

    def buttons(self) -> None:
        """They go in the heading."""
        if self.step:
            onward = "Reveal →" if not self.view["shown"] else "Finish" if self.place + 1 == self.end else "Next →"
            st.button("← Back", size="small", disabled=self.place == 0, **self._click(self.move, -1))
            st.button(onward, size="small", key="guide.onward", type="primary", **self._click(self.move, 1))
            st.button("Leave the path", size="small", **self._click(self.go, -1))
        elif self.steps:
            st.button("Guided path", size="small", **self._click(self.go, 0))

    def predictions(self, options: Sequence[str]) -> None:
        with st.container(horizontal=True, key="nl-options"):
            for option in options:
                st.button(literal(option), width="stretch", **self._click(self.go, self.place + 1, option))
