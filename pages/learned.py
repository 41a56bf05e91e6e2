"""The tabs are in simcore/lessons/learned/outline.py, where a published file finds them too."""

import streamlit as st

from simcore.lessons.learned.lesson import LESSON
from simcore.lessons.learned.outline import introduction
from simcore.teaching import first_screen
from simcore.ui.lesson_page import LessonPage

page = LessonPage(LESSON)
page.top(lambda: first_screen.draw(page))
introduction(page)
st.page_link("pages/real_learners.py", label="**Real learners:** try a random forest, boosting and a stack →")
page.bottom()
