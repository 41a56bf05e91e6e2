"""Widgets for becoming the host, and for what only the host may do."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Protocol

import streamlit as st

from simcore.runtime.database import Damaged, Database
from simcore.ui.actions import attempt, show_problem
from simcore.ui.host import ACCESS, host_only, is_host, seat
from simcore.ui.widgets import notice


class Store(Protocol):
    database: Database

    def damaged(self) -> list[Damaged]: ...


def host_key_box(label: str) -> None:
    """Lets a visitor become the host. The key goes no further than this box."""

    def entered() -> None:
        st.session_state["host.refused"] = not ACCESS.admit(seat(), st.session_state["host.key"])
        st.session_state["host.key"] = ""

    if not is_host():
        with st.expander(label):
            if not seat():
                return offer_own_tab()
            about = "The server printed it when it started. With Docker, `docker logs` shows it again."
            st.text_input("Host key", type="password", key="host.key", on_change=entered, help=about, width=320)
            if st.session_state.get("host.refused"):
                notice("That is not the host key.")


def offer_own_tab() -> None:
    """For a visitor without a seat. A browser keeps cookies from a page that is framed by another site."""
    st.markdown("This page needs a cookie to keep your place, and cannot have one inside another site's page.")
    st.link_button("Open it in its own tab", st.context.url or ".", type="primary")
    st.caption("If it is in its own tab already, allow cookies for this site and reload.")


@contextmanager
def record_row(key: str, border: bool = False) -> Iterator[None]:
    """A row of a list. Its key keeps what is open in it with the record, when the list shifts."""
    with st.container(key=f"record-{key}", border=border, horizontal=True, vertical_alignment="center"):
        yield
    show_problem(key, keep=True)


def delete_button(key: str, record: str, delete: Callable[[], object]) -> None:
    """Goes in the `record_row` with the same key. `record` says what will be lost."""
    if is_host():
        with st.popover("Delete", key=f"ask-to-delete-{key}"):
            st.text(record)
            st.button("Delete for good", key=f"delete-{key}", on_click=attempt(key, host_only(delete)))


def damaged_rows(store: Store) -> None:
    def discard(row: Damaged) -> None:
        if row in store.damaged():  # or else a sound row may have taken its place
            store.database.discard(row)

    for row in store.damaged():
        key = f"damaged-{row.table}-{row.rowid}"
        with record_row(key):
            notice(f"{row.name} is damaged in {store.database.path.name}, and is left out. The host can delete it.")
            delete_button(key, f"{row.name}, which is damaged", partial(discard, row))
