"""Small pieces of a page."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from simcore.render.html import PARTS
from simcore.render.vega import Spec, enlarged
from simcore.teaching.glossary import linked

LARGE = "large type"  # in the session, for the length of a run


def row(**options: Any) -> DeltaGenerator:
    """Small things side by side."""
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall", **options)


def notice(text: str) -> None:
    """A warning that may quote the user. Unlike st.warning, it reads nothing in the text as Markdown."""
    st.html(PARTS.notice(text))


def refusal(text: str, place: str) -> None:
    """A notice that answers the control beside it. web/refusals.js brings it into sight."""
    with st.container(key=f"nl-refusal-{place}"):
        notice(text)


def prose(text: str) -> None:
    """Lesson text, in which each [[term]] links to the glossary."""
    st.markdown(linked(text))


def chart(spec: Spec, alt: str, **datasets: bytes) -> None:
    spec = enlarged(spec) if st.session_state.get(LARGE) else spec
    st.vega_lite_chart(spec | {"datasets": datasets}, width="stretch", alt=alt)
