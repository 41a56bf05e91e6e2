"""Buttons that give a file."""

import re
from collections.abc import Callable

import pandas as pd
import streamlit as st
from markupsafe import Markup

from simcore.core.export import csv_of
from simcore.render.html import PARTS
from simcore.ui import work
from simcore.ui.host import is_host
from simcore.ui.live import component

GUEST_ROWS = 100_000
TURN = "downloads.turn"


def hear_turn() -> None:
    """Goes before every page. web/downloads.js holds a click until a later run has drawn the button again."""
    st.session_state[TURN] = component("turn")(key="nl-turn", on_turn_change=lambda: None).get("turn")


def file_button(label: str, file_name: str, content: Callable[[], str | bytes], key: str, mime: str | None) -> None:
    """Every download goes through here. Once there has been a click, a mark says which turn drew the button."""
    key = re.sub("[^a-zA-Z0-9]", "-", f"download-{key}")
    st.download_button(label, content, file_name, mime, key=key, on_click="ignore")
    if isinstance(turn := st.session_state.get(TURN), int):
        st.html(PARTS.style(Markup(f".st-key-{key} {{ --turn: {turn} }}")))  # a style takes no place in the layout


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
        file_button(label, f"{name}.csv", content, key=name, mime="text/csv")
