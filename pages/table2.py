"""The tabs are in simcore/lessons/table2/outline.py, where a published file finds them too."""

import streamlit as st

from simcore.core.settings import as_typed
from simcore.lessons.table2.lesson import LESSON
from simcore.teaching.lesson import AUTO
from simcore.ui.lesson_page import LessonPage


def run_with_stan(page: LessonPage) -> None:
    if st.button("Run these settings with Stan →"):  # a link would hold the settings from before the last keystroke
        brought = {
            name: as_typed(value) for name, value in page.values.items() if name != "confounded" and value != AUTO
        }
        st.switch_page("pages/exact_study.py", query_params={"choice": "brought", **brought})


LessonPage(LESSON).show(settings=["outcome_sd", "strength", "worlds"], beside_settings=run_with_stan)
