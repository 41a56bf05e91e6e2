"""Callbacks that can be refused or fail, and the message that they leave beside their control."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from simcore.core.inputs import InputError
from simcore.runtime.database import StorageError
from simcore.ui.widgets import refusal

PROBLEM = "last action's problem"  # in the session: its place and its message


def attempt(place: str, action: Callable[..., object]) -> Callable[..., None]:
    """A callback whose failure is shown by `show_problem(place)`, with the rest of the page intact."""

    def attempted(*arguments: Any) -> None:
        st.session_state.pop(PROBLEM, None)
        try:
            action(*arguments)
        except (InputError, StorageError) as error:
            st.session_state[PROBLEM] = place, str(error)

    return attempted


def show_problem(place: str, keep: bool = False) -> None:
    """Once, or with `keep` until the next attempt: a part that refreshes itself would wipe it before it was read."""
    where, message = st.session_state.get(PROBLEM, (None, ""))
    if where == place:
        refusal(message, place)
        if not keep:
            del st.session_state[PROBLEM]
