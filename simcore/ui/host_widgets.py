"""Widgets for becoming the host, and for what only the host may do."""

from collections.abc import Callable

import streamlit as st

from simcore.ui.host import ACCESS, host_only, is_host, seat
from simcore.ui.widgets import notice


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
