"""The two tabs that every lesson ends with: its exercises, and what to take away."""

import math

import streamlit as st

from simcore.core.inputs import InputError
from simcore.teaching.exercises import answers
from simcore.teaching.lesson import AUTO, REPLICATES, Lesson
from simcore.ui import work
from simcore.ui.settings import changes, number_box
from simcore.ui.view import View
from simcore.ui.widgets import notice, prose


def exercises(lesson: Lesson, view: View) -> None:
    prose("Enter a [[seed]] of your own, such as your student number. Leave the other settings at their defaults.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number_box(view, "seed", "Your seed", copy="exercises")
        others = [
            name
            for name in view.settings
            if name not in ("seed", "tab", "graph", "lecture", "show", "own", "step", "shown")
        ]
        st.button("Reset the other settings", on_click=lambda: view.reset(*others))
    changes(view, [name for name in lesson.unusual(view.values) if name != "seed"], "Not at the defaults", "answers")
    student = view["seed"], AUTO if view["replicates"] == AUTO else REPLICATES
    for i, exercise in enumerate(lesson.exercises):
        label, key = f"**{i + 1}.** {exercise.question}", f"{view.page}.answer.{view['seed']}.{i}"
        if typed := st.text_input(label, key=key, persist_state="session", width=850).strip():
            answer = work.compute(answers, lesson, *student)[i]
            try:
                if math.isnan(answer):
                    st.info("With this seed that dataset cannot be fitted, so skip this one.")
                elif exercise.is_right(typed, answer):
                    st.success("Right.", width=850)
                else:
                    st.error("Not yet. Check your seed and the other settings.", width=850)
            except InputError as error:
                notice(str(error))
