"""Reads the shares that a sentence or a table states."""

import re
from html import unescape

from simcore.teaching.wording import FEW, MISSING


def whole(text):
    return int(text.replace(",", ""))


def between(before, after, text):
    return re.search(f".*{re.escape(before)}(.*?){re.escape(after)}", text)[1]


def rows_of(html):
    """A `markup.table`'s rows, each by its columns' titles."""
    head, *body = (re.findall("<t[hd][^>]*>(.*?)</t[hd]>", row) for row in re.findall("<tr>(.*?)</tr>", html))
    return [dict(zip(map(unescape, head), map(unescape, row), strict=True)) for row in body]


def assert_states(text, flags):
    """The text gives the share of `flags` that are true: as a count if they are few, and never with an error of 0."""
    count, share = re.search(r"([\d,]+) of ([\d,]+)", text), re.search(r"([\d.]+)%", text)
    if not flags:
        assert text in (MISSING, "0 of 0")
        return
    assert count or share, text
    assert not (share and len(flags) < FEW), text
    assert "± 0.0" not in text
    if count:
        assert (whole(count[1]), whole(count[2])) == (sum(flags), len(flags)), text
    if share:
        assert abs(float(share[1]) - 100 * sum(flags) / len(flags)) <= (0.051 if "." in share[1] else 1), text
