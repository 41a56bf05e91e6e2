"""The frame around every page: start-up, navigation, style, and what to say when a page fails."""

import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import AbstractContextManager, asynccontextmanager
from typing import Any

import streamlit as st

from simcore.core.inputs import InputError
from simcore.render.html import PARTS, asset
from simcore.render.markdown import literal
from simcore.runtime.database import StorageError
from simcore.runtime.folders import DASHBOARD
from simcore.runtime.worker import WorkerDied
from simcore.teaching import catalogue
from simcore.teaching.lesson import Lesson
from simcore.teaching.lesson_file.folder import LessonFile
from simcore.ui import adjustments, work
from simcore.ui.downloads import hear_turn
from simcore.ui.host import ACCESS
from simcore.ui.lesson_page import LessonPage
from simcore.ui.warm import warm_up
from simcore.ui.widgets import LARGE, notice

Background = Callable[[Callable[[], bool]], AbstractContextManager[object]]
MOST_INLINE = 4  # lessons in the navigation bar

_drawing: set[int] = set()  # the threads that are running a page


def lesson_page(lesson: Lesson, file: LessonFile | None = None) -> Any:
    """A lesson that has no file in pages/ gets the plain page."""
    own = DASHBOARD / "pages" / f"{lesson.name.replace('-', '_')}.py"
    page = _file_page(file) if file else own if own.exists() else lambda: LessonPage(lesson).show()
    return st.Page(page, title=literal(lesson.menu or lesson.title), url_path=lesson.name)


def mistake_in(file: LessonFile) -> str:
    return work.compute(LessonFile.mistake, file) if file.lesson else file.mistake()


def _file_page(file: LessonFile) -> Callable[[], None]:
    def draw() -> None:
        if (mistake := mistake_in(file)) or not file.lesson:
            st.title("This lesson has a mistake", anchor=False)
            notice(mistake)
            st.caption("Mend the file, save it, and reload this page.")
        else:
            st.html(PARTS.heading_length(file.lesson.question))
            with st.container(key="nl-file"):
                LessonPage(file.lesson).show()

    return draw


def _forget_edited(lessons: Iterable[Lesson]) -> None:
    """A visitor's settings may not suit a file that has changed. Those in the address are read again, and checked."""
    seen = st.session_state.setdefault("shell.sources", {})
    for lesson in lessons:
        if seen.get(lesson.name, lesson.source) != lesson.source:
            st.session_state.pop(f"view.{lesson.name}", None)
        seen[lesson.name] = lesson.source


def show(home: Any, others: Sequence[Any]) -> None:
    """Once there are more lessons than fit beside the other pages, they fold into a menu."""
    adjustments.resend_what_may_be_forgotten()
    files = {file.name: file for file in catalogue.served() if file.name}
    found = catalogue.lessons(files.values())
    _forget_edited(found.values())
    lessons = [lesson_page(lesson, files.get(name)) for name, lesson in found.items()]
    broken = [
        st.Page(_file_page(file), title="A mistake", url_path=name, visibility="hidden")
        for name, file in files.items()
        if not file.lesson
    ]
    is_short = len(lessons) <= MOST_INLINE
    menu = {"": [home, *lessons, *others, *broken]} if is_short else {"": [home, *others, *broken], "Lessons": lessons}
    page = st.navigation(menu, position="top")
    title = (lesson.menu or lesson.title) if (lesson := found.get(page.url_path)) else page.title
    st.set_page_config(f"{title} · Nuisance Lab", page_icon=asset("ui/web/icon.svg"), layout="wide")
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
