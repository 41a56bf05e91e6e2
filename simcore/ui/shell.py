"""The frame around every page: start-up, navigation, style, and what to say when a page fails."""

import sys
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractContextManager, asynccontextmanager
from typing import Any

import streamlit as st

from simcore.core.inputs import InputError
from simcore.render.html import asset
from simcore.runtime.database import StorageError
from simcore.runtime.folders import DASHBOARD
from simcore.runtime.worker import WorkerDied
from simcore.teaching import catalogue
from simcore.teaching.lesson import Lesson
from simcore.ui import adjustments, work
from simcore.ui.downloads import hear_turn
from simcore.ui.host import ACCESS
from simcore.ui.lesson_page import LessonPage
from simcore.ui.warm import warm_up
from simcore.ui.widgets import LARGE, notice

Background = Callable[[Callable[[], bool]], AbstractContextManager[object]]
MOST_INLINE = 4  # lessons in the navigation bar

_drawing: set[int] = set()  # the threads that are running a page


def lesson_page(lesson: Lesson) -> Any:
    """A lesson that has no file in pages/ gets the plain page."""
    file = DASHBOARD / "pages" / f"{lesson.name.replace('-', '_')}.py"
    page = file if file.exists() else lambda: LessonPage(lesson).show()
    return st.Page(page, title=lesson.menu or lesson.title, url_path=lesson.name)


def show(home: Any, others: Sequence[Any]) -> None:
    """Once there are more lessons than fit beside the other pages, they fold into a menu."""
    adjustments.resend_what_may_be_forgotten()
    lessons = list(map(lesson_page, catalogue.lessons().values()))
    menu = {"": [home, *lessons, *others]} if len(lessons) <= MOST_INLINE else {"": [home, *others], "Lessons": lessons}
    page = st.navigation(menu, position="top")
    st.set_page_config(f"{page.title} · Nuisance Lab", page_icon=asset("ui/web/icon.svg"), layout="wide")
    hear_turn()
    st.session_state[LARGE] = False
    _drawing.add(threading.get_ident())
    try:
        page.run()
    finally:
        _drawing.remove(threading.get_ident())


def _someone_waits() -> bool:
    return bool(_drawing) or work.busy()


def explain(error: Exception) -> bool:
    """Show a sentence in place of a traceback. Streamlit has already logged the traceback."""
    if isinstance(error, InputError | StorageError | WorkerDied):
        notice(str(error))
    else:
        notice("This page hit a fault of ours. Its address keeps your settings, and the server's log has the details.")
    return True


@asynccontextmanager
async def lifespan(app: object, background: Background) -> AsyncIterator[None]:
    """`background` runs beside the pages, and is given a way to ask whether anyone is waiting for them."""
    adjustments.stay_offline()
    adjustments.share_one_heap()
    adjustments.keep_downloads()
    adjustments.widen_downloads(work.LONGEST_LINE)
    print(ACCESS.announcement(), file=sys.stderr, flush=True)
    with work.workers(), background(_someone_waits):
        warm_up()
        adjustments.tune_collector_and_cores()
        yield
