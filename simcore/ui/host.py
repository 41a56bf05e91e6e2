"""Which visitor this is, and the things that only the host may do."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from simcore.access import Access
from simcore.inputs import InputError
from simcore.ui.widgets import download, notice

ACCESS = Access()
SEAT_COOKIE = "nuisance_lab_seat"
GUEST_ROWS = 100_000


def seat() -> str:
    """This browser's random name, which ui/http.py gave it. Empty if it refuses cookies."""
    value = st.context.cookies.get(SEAT_COOKIE)
    return value if isinstance(value, str) else ""


def shared() -> bool:
    return ACCESS.shared(st.get_option("server.address"))


def is_host() -> bool:
    return not shared() or seat() in ACCESS.hosts


def host_only(action: Callable[..., object]) -> Callable[..., None]:
    """A callback that checks on the server, whatever the browser was shown."""

    def guarded(*arguments: Any) -> None:
        if not is_host():
            raise InputError("That needs the host key.")
        action(*arguments)

    return guarded


def host_key_box(label: str) -> None:
    """Lets a visitor become the host. The key goes no further than this box."""

    def entered() -> None:
        st.session_state["host.refused"] = not ACCESS.admit(seat(), st.session_state["host.key"])
        st.session_state["host.key"] = ""

    if not is_host():
        with st.expander(label):
            about = "The server printed it when it started. With Docker, `docker logs` shows it again."
            st.text_input("Host key", type="password", key="host.key", on_change=entered, help=about, width=320)
            if st.session_state.get("host.refused"):
                notice("That is not the host key." if seat() else "This browser must accept cookies first.")


def delete_button(key: str, delete: Callable[[], object]) -> None:
    if is_host():
        with st.popover("Delete"):
            st.button("Delete for good", key=key, on_click=host_only(delete))


def download_rows(name: str, n: int, rows: Callable[[], pd.DataFrame]) -> None:
    """A million rows are 100 MB, which would hold up everyone else on the room's Wi-Fi."""
    if n <= GUEST_ROWS or is_host():
        download("Download its rows", name, rows)
    else:
        st.caption(f"On a shared server, rows download up to n = {GUEST_ROWS:,}.", width="content")
