"""Students' ids, which are any text. render/web/questions.js applies the same patterns and the same hash."""

import re
import unicodedata

from simcore.core.inputs import Text

LONGEST = 200  # characters of an id or an answer
ID = Text("a student's id", LONGEST)

# Each pattern means the same to Python and to JavaScript, so none has \s, \d or \w.
SPACES = r"[ \t\r\n\u200b-\u200f\u202a-\u202e\u2060\ufeff]+"
EDGES = r"^[ '‘’]+| +$"  # a spreadsheet puts an apostrophe before text that looks like a number
PADDED = r"^0*([0-9]+)(?:[.,]00?)?$"
JOINERS = "\u200c\u200d"  # unseen, but part of the spelling of some names


def tidied(text: str) -> str:
    """An id or an answer, without what a keyboard, a paste or a spreadsheet adds unseen."""
    return re.sub(EDGES, "", re.sub(SPACES, " ", unicodedata.normalize("NFKC", text)))


def folded(typed: str) -> str:
    return tidied(typed).lower()


def bare(typed: str) -> str:
    """What an id's questions depend on: 0071, 71 and 71.0 get the same, since spreadsheets turn one into another."""
    return re.sub(PADDED, r"\1", folded(typed))


def digest(text: str) -> int:
    """64 well-mixed bits. Not a cryptographic hash, which a browser withholds from a page on plain http."""
    state = 0
    for letter in text:
        state = (state ^ ord(letter)) * 0x9E3779B97F4A7C15 % 2**64
        state ^= state >> 32
    return state


def printable(text: str) -> str:
    """On one line, with an escape in place of any character that could steer a terminal or hide other text."""
    words = " ".join(text.split())
    if words.isprintable():
        return words
    return "".join(each if each.isprintable() or each in JOINERS else ascii(each)[1:-1] for each in words)
