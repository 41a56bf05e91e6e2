"""The two tabs that every lesson ends with: its exercises, and what to take away."""

import math
import re
from collections.abc import Callable

import streamlit as st

from simcore.core.inputs import InputError
from simcore.teaching.exercises import EXERCISES, answers, is_right
from simcore.teaching.handout import Takeaway
from simcore.ui import work
from simcore.ui.downloads import download, file_button
from simcore.ui.settings import number_box
from simcore.ui.view import View
from simcore.ui.widgets import notice, prose

TABS = {"exercises": "Exercises", "take": "Take it away"}


def exercises(view: View) -> None:
    prose("Enter a [[seed]] of your own, such as your student number. Leave the other settings at their defaults.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number_box(view, "seed", "Your seed", 1, copy="exercises")
        others = [name for name in view.settings if name not in ("seed", "tab", "graph")]
        st.button("Reset the other settings", on_click=lambda: view.set(**view.defaults(*others)))
    for i, exercise in enumerate(EXERCISES[view.page]):
        key = f"{view.page}.answer.{view['seed']}.{i}"
        if typed := st.text_input(
            f"**{i + 1}.** {exercise.question}", key=key, persist_state="session", width=850
        ).strip():
            answer = work.compute(answers, view.page, view["seed"])[i]
            try:
                if math.isnan(answer):
                    st.info("With this seed that dataset cannot be fitted, so skip this one.")
                elif is_right(typed, answer, exercise):
                    st.success("Right.", width=850)
                else:
                    st.error("Not yet. Check your seed and the other settings.", width=850)
            except InputError as error:
                notice(str(error))


def _file(label: str, name: str, content: Callable[[], str | bytes]) -> None:
    file_button(label, name, work.deferred(content), key=name, mime=None)


def take_away(taken: Takeaway, name: str) -> None:
    with st.container(horizontal=True):
        _file("Handout (HTML)", f"{name}-handout.html", taken.handout)
        download("Every replicate (CSV)", f"{name}-replicates", taken.estimates, taken.estimate_rows)
    for figure in taken.figures:
        stem = f"{name}-{re.sub('[^a-z]+', '-', figure.title.lower())}"
        with st.container(horizontal=True, vertical_alignment="center"):
            _file("SVG", f"{stem}.svg", figure.svg)
            _file("PNG", f"{stem}.png", figure.png)
            st.text(figure.title)
    st.markdown("Either of these reproduces the numbers exactly.")
    st.code(taken.python(), "python", wrap_lines=True)
    st.code(taken.command(), "bash", wrap_lines=True)
