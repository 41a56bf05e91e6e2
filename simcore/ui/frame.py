"""The top of a lesson: its question, or a step of its guided path, and the switch for lecture mode."""

from collections.abc import Mapping
from html import escape

import streamlit as st

from simcore.core import inputs
from simcore.lessons.changes import phrase
from simcore.teaching.guide import GUIDES, Step, answer
from simcore.ui.live import component
from simcore.ui.settings import double_robust_settings, table2_settings
from simcore.ui.view import Setting, View, open_view
from simcore.ui.widgets import LARGE, web_text
from simcore.ui.work import compute

STUDY_SETTINGS = {"table2": table2_settings, "double-robust": double_robust_settings}


def open_lesson(page: str, settings: Mapping[str, Setting]) -> View:
    """`open_view`, with the frame's own settings. A link that names only a step gets that step's controls."""
    own = {"lecture": Setting(False, inputs.Flag("lecture"))}
    if page in GUIDES:
        own |= {
            "step": Setting(0, inputs.Whole("step", 0, len(GUIDES[page]))),
            "shown": Setting(False, inputs.Flag("shown")),
        }

    def implied(values: Mapping[str, object]) -> Mapping[str, object]:
        step = values.get("step")
        return GUIDES[page][step - 1].settings(bool(values.get("shown"))) if isinstance(step, int) and step else {}

    view = open_view(page, {**settings, **own}, implied)
    st.session_state[LARGE] = view["lecture"]
    return view


def heading(view: View, title: str) -> None:
    """Goes first in the first screen."""
    step = view.values.get("step", 0)
    styles = [web_text("lecture.css")] * view["lecture"]
    with st.container(key="nl-heading"):
        if step:
            styles.append(_guide(view, title))
        else:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.title(title, anchor=False)
                if view.page in GUIDES:
                    st.button("Guided path", size="small", on_click=_go, args=[view, 1, False])
                _lecture_button(view)
        if moves := ["next", "back"] * bool(step) + ["escape"] * view["lecture"]:
            component("keys")(
                key="nl-keys",
                data={"moves": moves},
                on_moved_change=lambda: _move(view, st.session_state["nl-keys"].get("moved")),
            )
        if any(styles):
            st.html(f"<style>{''.join(styles)}</style>")


def end_of_first_screen(view: View) -> None:
    if view["lecture"]:
        st.stop()


def changed_world(view: View, *names: str, scope: str = "Changed for the whole page") -> None:
    """Says how the world differs from the usual one, since a control that is out of sight may have changed it."""
    usual = view.defaults(*names)
    if changed := [phrase(name, view[name]) for name in names if view[name] != usual[name]]:
        with st.container(horizontal=True, vertical_alignment="center", key="nl-changes"):
            st.text(f"{scope}: {'; '.join(changed)}.")
            st.button("Reset", size="small", on_click=lambda: view.set(**usual))
    else:
        st.container(key="nl-changes")  # so that what follows keeps its place


def legend(view: View, text: str) -> None:
    """Small print under a picture on the first screen, which a lecturer says aloud instead."""
    if not view["lecture"] and not view.values.get("step"):
        st.caption(text)


def _lecture_button(view: View) -> None:
    label = "Leave lecture mode" if view["lecture"] else "Lecture mode"
    st.button(label, size="small", on_click=lambda: view.set(lecture=not view["lecture"]))


def _go(view: View, step: int, shown: bool, guess: str = "") -> None:
    st.session_state["guide.guess"] = guess
    if 1 <= step <= len(GUIDES[view.page]):
        defaults = view.defaults(*(name for name in view.settings if name not in ("lecture", "tab")))
        view.set(**defaults | GUIDES[view.page][step - 1].settings(shown) | {"step": step, "shown": shown})
    else:
        view.set(step=0, shown=False)


def _move(view: View, move: object) -> None:
    if move == "escape":
        view.set(lecture=False)
    elif view.values.get("step") and move in ("next", "back"):
        step, shown = divmod(max(2, 2 * view["step"] + view["shown"] + (1 if move == "next" else -1)), 2)
        _go(view, step, bool(shown))


def _has_moved(view: View, step: Step) -> bool:
    """Whether the simulation on screen is no longer the one that the step speaks of."""
    own = view.defaults(*STUDY_SETTINGS[view.page]()) | step.settings(shown=True)
    return view.pick(*own) != own


def _guide(view: View, title: str) -> str:
    """Draws the step, and returns the style that covers what would give its answer away."""
    number, steps, shown = view["step"], GUIDES[view.page], view["shown"]
    step, text = steps[number - 1], escape(steps[number - 1].question)
    if shown:
        right, meaning = compute(answer, view.page, number)
        guess = st.session_state.get("guide.guess")
        verdict = "" if not guess else "You were right. " if guess == right else f"You said “{guess}”. "
        if _has_moved(view, step):
            verdict += "Before you moved the controls: "
        text = f"{escape(verdict)}<b>{escape(meaning)}</b>"
    unseen = f'<h1 class="nl-unseen">{escape(title)}</h1>'
    st.html(f'{unseen}<p class="nl-guide" role="status">{number}/{len(steps)} · {text}</p>')
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button("← Back", size="small", on_click=_move, args=[view, "back"], disabled=number == 1 and not shown)
        onward = "Reveal →" if not shown else "Next →" if number < len(steps) else "Finish"
        st.button(onward, size="small", key="guide.onward", type="primary", on_click=_move, args=[view, "next"])
        for option in () if shown else step.options:
            st.button(option, size="small", on_click=_go, args=[view, number, True, option])
        st.space("stretch")
        st.button("Explore freely", size="small", on_click=_go, args=[view, 0, False])
        _lecture_button(view)
    spoilers = "" if shown else ".st-key-nl-curves, .st-key-conclusion { visibility: hidden; }"
    return spoilers + "".join(f'[data-scenario="{name}"]::after {{ content: "?"; }}' for name in step.covered[shown:])
