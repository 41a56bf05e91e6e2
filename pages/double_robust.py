"""The tabs are in simcore/lessons/double_robust/outline.py, where a published file finds them too."""

import streamlit as st

from simcore.lessons.double_robust.lesson import LESSON
from simcore.ui.lesson_page import LessonPage

# The bootstrap cannot run at every stop of the slider, so a link that asks for it is sent to its tab.
if st.query_params.get("interval", "").strip().lower() == "bootstrap":
    place = "show" if "lecture" in st.query_params else "tab"
    st.query_params.update({"interval": "sandwich", place: "interval"})
    st.toast("The bootstrap is in the tab **The interval**. The first screen uses the sandwich.", duration="long")

LessonPage(LESSON).show(settings=["outcome_sd", "interval"])
