"""Buttons that give a file."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from simcore.export import csv_of
from simcore.ui import work
from simcore.ui.host import is_host

GUEST_ROWS = 100_000


def download(
    label: str, name: str, table: pd.DataFrame | Callable[[], pd.DataFrame], rows: int = 0, slow: bool = True
) -> None:
    """A CSV button. The file is made only on a click, in a worker process, so a function must be picklable.

    Give the `rows` of any table that can be long: a million are 100 MB, which would hold up the room's Wi-Fi.
    """
    if rows > GUEST_ROWS and not is_host():
        about = f"That is {rows:,} rows. On a shared server, a download of over {GUEST_ROWS:,} needs the host key."
        st.button(label, key=f"refused-{name}", disabled=True)
        st.caption(about, width="content")
    else:
        content = work.deferred(csv_of, table, slow=slow and callable(table))
        st.download_button(label, content, f"{name}.csv", "text/csv", key=f"download-{name}", on_click="ignore")
