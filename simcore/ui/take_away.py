"""The files that a visitor can take away from a study."""

import re
from collections.abc import Callable

import streamlit as st

from simcore.teaching.handout import REPRODUCES, SCRIPT, Takeaway
from simcore.ui import work
from simcore.ui.downloads import download, file_button


def _file(label: str, name: str, content: Callable[[], str | bytes]) -> None:
    file_button(label, name, work.deferred(content), key=name, mime=None)


def take_away(taken: Takeaway, name: str) -> None:
    with st.container(horizontal=True):
        _file("Handout (HTML)", f"{name}-handout.html", taken.handout)
        rows = taken.estimate_rows or taken.study.estimate_rows
        download("Every replicate (CSV)", f"{name}-replicates", taken.estimates or taken.study.estimates, rows)
    for figure in taken.figures:
        stem = f"{name}-{re.sub('[^a-z]+', '-', figure.title.lower())}"
        with st.container(horizontal=True, vertical_alignment="center"):
            _file("SVG", f"{stem}.svg", figure.svg)
            _file("PNG", f"{stem}.png", figure.png)
            st.text(figure.title)
    st.markdown(REPRODUCES)
    st.code(taken.python(), "python", wrap_lines=True)
    st.code(taken.command(), "bash", wrap_lines=True)
    if taken.script:
        with st.expander(SCRIPT):
            _file("Download the R script", f"{name}.R", taken.script)
            st.code(taken.script(), "r")
