"""The tabs are in simcore/lessons/double_robust/outline.py, where a published file finds them too."""

from simcore.lessons.double_robust.lesson import LESSON
from simcore.ui.lesson_page import LessonPage

LessonPage(LESSON).show(settings=["outcome_sd"])
