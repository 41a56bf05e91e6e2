"""Small pieces of a page."""

from collections.abc import Callable
from functools import cache, partial
from html import escape
from pathlib import Path

import pandas as pd
import streamlit as st

from simcore.charts.base import Spec, enlarged
from simcore.export import csv_of
from simcore.lessons.glossary import linked
from simcore.ui import work

WEB = Path(__file__).parent / "web"
LARGE = "large type"  # in the session, for the length of a run


@cache
def web_text(name: str) -> str:
    return (WEB / name).read_text("utf-8")


def notice(text: str) -> None:
    """A warning that may quote the user. Unlike st.warning, it reads nothing in the text as Markdown."""
    st.html(f'<div class="nl-notice" role="alert">{escape(text)}</div>')


def prose(markdown: str) -> None:
    """Lesson text, in which each [[term]] links to the glossary."""
    st.markdown(linked(markdown))


def chart(spec: Spec, alt: str, **datasets: bytes) -> None:
    spec = enlarged(spec) if st.session_state.get(LARGE) else spec
    st.vega_lite_chart(spec | {"datasets": datasets}, width="stretch", alt=alt)


def download(label: str, name: str, table: pd.DataFrame | Callable[[], pd.DataFrame], slow: bool = True) -> None:
    """A CSV button. A function is called only on a click, in a worker process, so it must be picklable."""
    content = partial(work.once, csv_of, table, slow=slow) if callable(table) else partial(csv_of, table)
    key = f"download-{name}"
    st.download_button(label, content, f"{name}.csv", "text/csv", key=key, on_click="ignore")
