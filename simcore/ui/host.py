"""Which visitor this is, and the things that only the host may do."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from simcore.core.inputs import InputError
from simcore.runtime.access import Access

ACCESS = Access()
SEAT_COOKIE = "nuisance_lab_seat"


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
