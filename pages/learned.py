"""The tabs are in simcore/lessons/learned/outline.py, where a published file finds them too."""

import streamlit as st

from simcore.lessons.learned.lesson import LESSON
from simcore.lessons.learned.outline import introduction
from simcore.teaching import first_screen
from simcore.ui.lesson_page import LessonPage

page = LessonPage(LESSON)
page.top(lambda: first_screen.draw(page))
introduction(page)
if st.button("Try real learners: a random forest, boosting and a stack →"):
    st.switch_page("pages/real_learners.py")
page.bottom()
