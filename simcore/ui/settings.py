"""Widgets for settings. Their labels, help and limits come from the settings themselves."""

from collections.abc import Sequence

import streamlit as st

from simcore.core import inputs
from simcore.core.settings import as_typed, in_words
from simcore.teaching.lesson import PAGE_REPLICATES
from simcore.ui.view import View
from simcore.ui.widgets import row


def control(view: View, name: str) -> None:
    """The widget that suits the setting's rule."""
    setting = view.settings[name]
    about = setting.help or None
    if isinstance(setting.rule, inputs.Flag):
        st.checkbox(setting.label, help=about, **view.bind(name))
    elif isinstance(setting.rule, inputs.Choice):
        options = {option: setting.words(name, option) if setting.phrase else option for option in setting.rule.options}
        st.radio(setting.label, options, 0, options.__getitem__, help=about, horizontal=True, **view.bind(name))
    elif isinstance(setting.rule, inputs.Whole | inputs.Real | inputs.Share):
        number_box(view, name)
    else:
        st.text_input(setting.label, help=about, width=190, **view.bind(name, as_typed(view[name])))
        view.show_refusal(name)


def number_box(view: View, name: str, value: float | None = None) -> None:
    """A box for a numeric setting, whose rule judges what is typed. `value` stands in for one that is no number.

    It has no default, which Streamlit would put in place of a blank. It holds a float even for a whole number,
    because Streamlit's box for those reads 1e3 as 1 and 12.5 as 12.
    """
    setting = view.settings[name]
    rule = PAGE_REPLICATES if name == "replicates" else setting.rule
    low, high = (rule.low, rule.high) if isinstance(rule, inputs.Whole | inputs.Real) else (0, 1)
    step = max(1, setting.step) if isinstance(rule, inputs.Whole) else setting.step
    tie = view.bind(name, float(view[name] if value is None else value))
    limits = float(low), float(high), None, float(step)
    st.number_input(setting.label, *limits, "%g", help=setting.help or None, required=True, width=190, **tie)
    view.show_refusal(name)


def slider(view: View, name: str) -> None:
    setting = view.settings[name]
    assert isinstance(setting.rule, inputs.Real)
    limits = float(setting.rule.low), float(setting.rule.high)
    st.slider(setting.label, *limits, step=setting.step, format="%g", **view.bind(name))


def dataset_chooser(view: View) -> None:
    """For the setting `dataset`."""

    def move(by: int) -> None:
        view.set(dataset=min(max(1, view["dataset"] + by), inputs.REPLICATE.high))

    st.button("← Previous", on_click=move, args=[-1], disabled=view["dataset"] == 1)
    st.text(f"Dataset {view['dataset']:,}", width="content")
    st.button("Draw another", on_click=move, args=[1])


def changes(view: View, names: Sequence[str], lead: str) -> None:
    """Names the settings that are not at their defaults, since their controls may be out of sight.

    Reset leaves the seed, which is the student's own.
    """
    with row(key="nl-changes-page"):  # always there, so that what follows keeps its place
        if names:
            st.text(f"{lead}: {in_words(view.settings, view.values, names)}.")
        if others := [name for name in names if name != "seed"]:
            st.button("Reset", key="reset-page", size="small", on_click=view.reset, args=others)
