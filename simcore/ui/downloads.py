"""Buttons that give a file."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from simcore.export import csv_of
from simcore.ui import work
from simcore.ui.host import is_host

GUEST_ROWS = 100_000


def download(label: str, name: str, table: pd.DataFrame | Callable[[], pd.DataFrame], slow: bool = True) -> None:
    """A CSV button. A function is called only on a click, in a worker process, so it must be picklable."""
    content = work.deferred(csv_of, table, slow=slow) if callable(table) else partial(csv_of, table)
    key = f"download-{name}"
    st.download_button(label, content, f"{name}.csv", "text/csv", key=key, on_click="ignore")


def download_rows(name: str, n: int, rows: Callable[[], pd.DataFrame]) -> None:
    """A million rows are 100 MB, which would hold up everyone else on the room's Wi-Fi."""
    if n <= GUEST_ROWS or is_host():
        download("Download its rows", name, rows)
    else:
        st.caption(f"On a shared server, rows download up to n = {GUEST_ROWS:,}.", width="content")
