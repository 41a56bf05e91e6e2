"""Controls that redraw the page in the browser as they move, and tell Python only on release."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import streamlit as st
from markupsafe import Markup

from simcore.render.html import asset
from simcore.runtime.folders import PACKAGE
from simcore.teaching.lesson import Lesson, nearest
from simcore.teaching.live import LiveHtml
from simcore.ui.adjustments import component_registry
from simcore.ui.view import View


def component(name: str) -> Any:
    """The component whose script is web/<name>.js: in `render` if published files use it too, or else here."""
    return _register(name, component_registry())


@cache
def _register(name: str, registry: object) -> Any:
    (path,) = PACKAGE.glob(f"*/web/{name}.js")
    return st.components.v2.component(name, js=asset(path.relative_to(PACKAGE).as_posix()), isolate_styles=False)


def live_controls(view: View, lesson: Lesson, stops: Sequence[float]) -> None:
    """The lesson's boxes and slider. A drag or sweep that is under way gives way to a move along the guided path."""
    key, slider = f"{view.page}.live", lesson.slider.setting
    turn = f"{key}.turn"

    def released() -> None:
        if isinstance(sent := st.session_state[key].get("released"), dict):
            if sent.get("scene") == scene_of(view):
                view.set(**{name: sent.get(name) for name in lesson.live})
            st.session_state[turn] = sent.get("turn")

    data = {
        **lesson.controls(stops),
        "values": view.pick(*lesson.live) | {slider: nearest(stops, view[slider])},
        "scene": scene_of(view),
        "turn": st.session_state.get(turn),
    }
    component("controls")(key=key, data=data, on_released_change=view.read_widgets)
    view.watch(key, released)


def scene_of(view: View) -> str:
    return f"{view.values.get('step')} {view.values.get('shown')}"


def live(html: LiveHtml | Markup, key: str) -> None:
    """Show the variant that matches the live controls. Unlike st.html, this keeps SVG."""
    component("live")(key=key, data=(html if isinstance(html, LiveHtml) else LiveHtml.fixed(html)).encoded)
