"""Markdown as HTML. Whoever wrote it, the result runs nothing and loads nothing."""

import re
from functools import lru_cache

from markdown_it import MarkdownIt
from markupsafe import Markup

_READER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "reference"])


@lru_cache(maxsize=256)
def paragraphs(text: str) -> Markup:
    return Markup(_READER.render(text))


def inline(text: str) -> Markup:
    """For text that goes inside a paragraph."""
    return Markup(_READER.renderInline(text))


def literal(text: str) -> str:
    """Text that Streamlit's Markdown leaves as it is. A word joiner stops its :codes: and its links."""
    return re.sub(
        r"[\\`*_~$&<>\[\]#|!]|^[-+]|(?<=^\d)[.)]", r"\\\g<0>", re.sub(r"[:@](?=\S)|www", "\\g<0>\u2060", text)
    )
