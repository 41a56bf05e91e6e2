"""Small pieces of a page."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path

import pandas as pd
import streamlit as st

from simcore.charts.base import Spec
from simcore.export import as_csv
from simcore.studies.study import Progress

WEB = Path(__file__).parent / "web"


def notice(text: str) -> None:
    """A warning that may quote the user. Unlike st.warning, it reads nothing in the text as Markdown."""
    st.html(f'<div class="nl-notice" role="alert">{escape(text)}</div>')


def chart(spec: Spec, alt: str, **datasets: bytes) -> None:
    st.vega_lite_chart(spec | {"datasets": datasets}, width="stretch", alt=alt)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar that appears only if the work takes a while, and goes when it ends."""
    place, due = st.empty(), time.monotonic() + 0.2

    def show(share: float) -> None:
        nonlocal due
        if time.monotonic() > due:
            place.progress(share, label)
            due = time.monotonic() + 0.1

    yield show
    place.empty()


def download(label: str, name: str, table: Callable[[], pd.DataFrame]) -> None:
    """A CSV button. The table is made only when it is clicked."""
    st.download_button(
        label, lambda: "".join(as_csv(table())), f"{name}.csv", "text/csv", key=f"download-{name}", on_click="ignore"
    )
