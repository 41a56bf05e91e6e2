"""The frame around every page: start-up, navigation, style, and what to say when a page fails."""

import sys
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

import streamlit as st

from simcore.core.inputs import InputError
from simcore.lessons.exact_study.widgets import queue
from simcore.runtime.database import StorageError
from simcore.runtime.worker import WorkerDied
from simcore.ui import adjustments, work
from simcore.ui.downloads import hold_clicks
from simcore.ui.host import ACCESS
from simcore.ui.warm import warm_up
from simcore.ui.widgets import LARGE, notice, web_text

_drawing: set[int] = set()  # the threads that are running a page


def show(pages: Sequence[Any]) -> None:
    page = st.navigation(list(pages), position="top")
    st.set_page_config(f"{page.title} · Nuisance Lab", page_icon=web_text("icon.svg"), layout="wide")
    st.html(_style())
    hold_clicks(page.url_path)
    st.session_state[LARGE] = False
    _drawing.add(threading.get_ident())
    try:
        page.run()
    finally:
        _drawing.remove(threading.get_ident())


@cache
def _style() -> str:
    """On one line, because Streamlit tidies each line of it on every run."""
    return f"<style>{' '.join(web_text('style.css').split())}</style>"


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
async def lifespan(app: object) -> AsyncIterator[None]:
    adjustments.stay_offline()
    adjustments.share_one_heap()
    adjustments.keep_downloads()
    adjustments.widen_downloads()
    print(ACCESS.announcement(), file=sys.stderr, flush=True)
    with work.workers(), queue().serving(pause_while=_someone_waits):
        warm_up()
        adjustments.tune_collector_and_cores()
        yield
