"""The text that a graph came in, and errors that point into it."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from lark import Token

from simcore.core.inputs import InputError, quote

LONGEST_TEXT = 250_000
LARGEST_FILE = 4 * LONGEST_TEXT
Place = Token | int  # a token of the text, or a count of the characters before a point in it


def decode(content: bytes, name: str) -> str:
    if len(content) > LARGEST_FILE:
        raise InputError(f"{quote(name)} is too large to be a graph: the limit is {LONGEST_TEXT:,} characters.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{quote(name)} is not UTF-8 text. Save it as plain text with the encoding UTF-8.") from None


def offset(place: Place) -> int:
    return place if isinstance(place, int) else place.start_pos or 0


def blank(text: str) -> str:
    """Spaces in place of the text, so that what follows keeps its line and column."""
    return re.sub(r"[^\n]", " ", text)


class Source:
    def __init__(self, text: str) -> None:
        if len(text) > LONGEST_TEXT:
            raise InputError(f"The graph's text has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}.")
        self.lines = unicodedata.normalize("NFC", text).splitlines() or [""]
        self.text = "\n".join(self.lines)
        self.starts = [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line(self, place: Place) -> int:
        return bisect_right(self.starts, offset(place))

    def error(self, place: Place, problem: str) -> InputError:
        line = self.line(place)
        column = offset(place) - self.starts[line - 1] + 1
        near = self.lines[line - 1][max(0, column - 26) : column + 29].strip()
        return InputError(f"Line {line}, column {column}, at {quote(near)}: {problem}")

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Gives a refusal its line and column."""
        try:
            yield
        except InputError as error:
            raise self.error(place, str(error)) from None


@dataclass(frozen=True)
class Example:
    """A graph to start from."""

    title: str
    story: str
    text: str
