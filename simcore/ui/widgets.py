"""Small pieces of a page."""

from functools import cache
from html import escape
from pathlib import Path

import streamlit as st

from simcore.render.vega import Spec, enlarged
from simcore.teaching.glossary import linked

WEB = Path(__file__).parent / "web"
LARGE = "large type"  # in the session, for the length of a run


@cache
def web_text(name: str) -> str:
    return (WEB / name).read_text("utf-8")


def notice(text: str) -> None:
    """A warning that may quote the user. Unlike st.warning, it reads nothing in the text as Markdown."""
    st.html(f'<div class="nl-notice" role="alert">{escape(text)}</div>')


def prose(markdown: str) -> None:
    """Lesson text, in which each [[term]] links to the glossary."""
    st.markdown(linked(markdown))


def chart(spec: Spec, alt: str, **datasets: bytes) -> None:
    spec = enlarged(spec) if st.session_state.get(LARGE) else spec
    st.vega_lite_chart(spec | {"datasets": datasets}, width="stretch", alt=alt)
