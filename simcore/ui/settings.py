"""The folded-away settings that every study has."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import cache
from typing import Any

import streamlit as st

from simcore.core import inputs
from simcore.lessons.double_robust import words as double_robust
from simcore.lessons.double_robust.study import DoubleRobust
from simcore.lessons.table2.study import CONTROLS, Table2
from simcore.studies.study import Study
from simcore.teaching.screen import REPLICATES, SPAN
from simcore.ui.view import Setting, View

# A page runs every slider position at once, so it takes fewer replicates than the command line.
PAGE_REPLICATES = replace(inputs.REPLICATES, high=10_000)


def study_settings(study: type[Study], *names: str, n: int, span: tuple[int, int] = SPAN) -> dict[str, Setting]:
    """The slider's n, the settings common to all studies, and those named, with the study's defaults and rules."""
    defaults = {field.name: field.default for field in fields(study)}  # type: ignore[arg-type]
    size = Setting(n, inputs.Whole("n", *span), always_linked=True)
    own = {name: Setting(defaults[name], study.RULES[name]) for name in ("level", "seed", *names)}
    return {"n": size, "replicates": Setting(REPLICATES, PAGE_REPLICATES), **own}


def _controls(value: Any) -> tuple[str, ...]:
    """In one order, however they were ticked."""
    return Table2(controls=value).terms[1:]


@cache
def table2_settings() -> dict[str, Setting]:
    """Those that define the study on screen, as opposed to how it is shown."""
    confounded = Setting(False, inputs.Flag("confounded"), always_linked=True)
    controls = Setting(CONTROLS, _controls)
    others = study_settings(Table2, "outcome_sd", "strength", "worlds", n=100)
    return {"confounded": confounded, **others, "controls": controls}


@cache
def double_robust_settings() -> dict[str, Setting]:
    broken = {name: Setting(False, inputs.Flag(name)) for name in double_robust.BROKEN}
    return broken | study_settings(DoubleRobust, *double_robust.PROCESS, n=500, span=double_robust.SPAN)


def number_box(view: View, name: str, label: str, step: float, about: str | None = None, copy: str = "") -> None:
    """A box for a numeric setting. The setting's rule judges what is typed.

    It has no default, which Streamlit would put in place of a blank. It holds a float even for a whole number,
    because Streamlit's box for those reads 1e3 as 1 and 12.5 as 12.
    """
    rule = view.settings[name].rule
    low, high = (rule.low, rule.high) if isinstance(rule, inputs.Whole | inputs.Real) else (0, 1)
    tie = view.bind(name, float(view[name]), copy=copy)
    st.number_input(
        label, float(low), float(high), None, float(step), "%g", help=about, required=True, width=190, **tie
    )


def slider(view: View, name: str, label: str, step: float, about: str | None = None) -> None:
    rule = view.settings[name].rule
    assert isinstance(rule, inputs.Real)
    st.slider(label, float(rule.low), float(rule.high), step=step, format="%g", help=about, **view.bind(name))


def draw_another(view: View) -> None:
    st.button("Draw another", on_click=lambda: view.set(dataset=view["dataset"] % inputs.REPLICATE.high + 1))


@contextmanager
def folded_settings(view: View) -> Iterator[bool]:
    """The expert settings, which start with those of every study. Yields whether they are open, and so drawn."""
    box = st.expander("Settings", key=f"{view.page}.settings", on_change="rerun")
    with box, st.container(horizontal=True, vertical_alignment="bottom"):
        if is_open := bool(box.open):
            _common_boxes(view)
        yield is_open


def _common_boxes(view: View) -> None:
    number_box(view, "replicates", "Replicates", 100, "Datasets at each sample size.")
    number_box(view, "level", "Interval level", 0.01)
    number_box(view, "seed", "Seed", 1, "The same seed gives the same numbers here, at the command line and in Python.")
