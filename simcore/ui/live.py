"""Controls that redraw the page in the browser as they move, and tell Python only on release."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import streamlit as st
from streamlit import runtime

from simcore.teaching.screen import LiveHtml
from simcore.ui.view import View
from simcore.ui.widgets import web_text


def component(name: str) -> Any:
    """The component whose script is web/<name>.js."""
    return _register(name, runtime.get_instance().bidi_component_registry)


@cache
def _register(name: str, registry: object) -> Any:
    """Once for each registry: a server has one, and each page under test its own."""
    return st.components.v2.component(name, js=web_text(f"{name}.js"), isolate_styles=False)


def live_controls(view: View, sizes: Sequence[int], checkboxes: Mapping[str, str] | None = None, n: int = 0) -> None:
    """The slider for the setting `n`, after a checkbox for each setting named in `checkboxes`.

    `n` stands in for a size that the slider does not have.
    """
    labels, key = dict(checkboxes or {}), f"{view.page}.live"
    names, turn = ("n", *labels), f"{key}.turn"

    def last_release() -> dict[str, Any]:
        sent = st.session_state.get(key, {}).get("released")
        return sent if isinstance(sent, dict) else {}

    def released() -> None:
        if (sent := last_release()) and sent.get("turn") != st.session_state[turn]:
            view.set(**{name: sent.get(name) for name in names})
            st.session_state[turn] = sent.get("turn")

    st.session_state.setdefault(turn, last_release().get("turn"))  # one sent to an earlier session is in the address
    data = {"sizes": list(sizes), "labels": labels, "values": view.pick(*names) | {"n": n or view["n"]}}
    component("controls")(key=key, data=data | {"turn": st.session_state[turn]}, on_released_change=released)
    view.drawn[key] = None, released  # Streamlit abandons the callback when a click follows at once


def live(html: LiveHtml | str, key: str) -> None:
    """Show the variant that matches the live controls. Unlike st.html this keeps SVG, so escape what goes in."""
    html = LiveHtml.of((), {(): html}) if isinstance(html, str) else html
    component("live")(key=key, data=html.encoded)
