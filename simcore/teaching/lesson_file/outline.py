"""A lesson file's lines, sorted into sections, items, keys and text. Each keeps its line number."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from simcore.core.inputs import InputError, quote

VERSION = 1
TOP = ("format", "question", "summary", "start", "level", "against", "rows to show", "order")
SECTIONS = {  # with the keys of their items, and how many items they may have
    "graph": ((), 0),
    "tick boxes": (("adjust", "leave out", "arrow", "no arrow"), 3),
    "conclusions": (("when",), 20),
    "guided path": (("start", "change", "predict", "choice"), 30),
    "exercises": (("ask", "start"), 20),
}
REPEATED = ("choice", *SECTIONS["tick boxes"][0])
MOST_LINES = 5000

_HEADING = re.compile(r" {0,3}(#(?= )|###?(?!#))(.*)")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_KEY = re.compile(r"([-*+•–] ?)?[*_]{0,2}([^\W\d_][^\W_]*(?: [^\W_]+){0,2})[*_]{0,2} ?:(?:[*_]{1,2}(?= |$))?(.*)")


class Line(NamedTuple):
    number: int
    text: str
    fence: int = 0  # inside a fenced block, marks included, the line on which that opens


@dataclass
class Block:
    """A heading and what stands under it."""

    heading: Line
    keys: dict[str, list[Line]] = field(default_factory=dict)
    text: list[Line] = field(default_factory=list)
    items: list["Block"] = field(default_factory=list)

    def value(self, key: str, default: str = "") -> Line:
        return self.keys.get(key, [Line(self.heading.number, default)])[0]


@contextmanager
def at(line: Line) -> Iterator[str]:
    """Gives the line's text, and gives a refusal the line's number."""
    try:
        yield line.text
    except InputError as error:
        raise error if re.match(r"Line \d", str(error)) else mistake(line, str(error)) from None


def mistake(line: Line, cause: str) -> InputError:
    return InputError(f"Line {line.number}: {cause}")


def folded(text: str) -> str:
    """Without what a typist may vary: letter case, spaces, and the kind of quotation mark."""
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans("‘’“”", "''\"\""))
    return " ".join(text.casefold().split()).strip("\"'`")


def one_of(typed: str, known: Collection[str], kind: str, remedy: str = "") -> str:
    spellings = {folded(each): each for each in known}
    if folded(typed) in spellings:
        return spellings[folded(typed)]
    close = difflib.get_close_matches(folded(typed)[:100], spellings, 1, 0.65)
    hint = f"Did you mean {quote(spellings[close[0]])}?" if close else f"There are: {', '.join(known) or 'none'}."
    raise InputError(f"There is no {kind} {quote(typed)}. {hint}{remedy}")


def outline(text: str) -> tuple[Block, dict[str, Block]]:
    """What stands under the title, and each section by its name."""
    lines = list(_lines(text))
    first = next((line for line in lines if line.text), Line(1, ""))
    if not re.match(r" {0,3}#[^#]", first.text):
        raise mistake(
            first, "A lesson file starts with its title after a #, as in “# Is coffee bad?”, and has no front matter."
        )
    _check_version(lines)
    top = block = Block(_title(first))
    name, sections = "", dict[str, Block]()
    for line in lines[lines.index(first) + 1 :]:
        heading = None if line.fence else _HEADING.fullmatch(line.text)
        if not heading or (heading[1] == "###" and not name):
            block.text.append(line)
        elif heading[1] == "#":
            raise mistake(line, "A lesson has one title. A section starts with ##, and an item in it with ###.")
        elif heading[1] == "##":
            with at(_title(line)) as typed:
                name = one_of(typed.strip("*_:"), SECTIONS, "section", " A heading in the story starts with ###.")
            if name in sections:
                raise mistake(line, f"This section is already on line {sections[name].heading.number}.")
            block = sections[name] = Block(_title(line))
        elif len(sections[name].items) == SECTIONS[name][1]:
            raise mistake(line, f"The section {quote(name)} can have at most {SECTIONS[name][1]} headings with ###.")
        else:
            sections[name].items.append(block := Block(_title(line)))
    top.text.insert(0, Line(first.number, ""))  # the story never goes on from the title
    _take_keys(top, TOP)
    for name, section in sections.items():
        no_text([line for line in section.text if not (name == "graph" and line.fence)], name)
        for item in section.items:
            _take_keys(item, SECTIONS[name][0])
    return top, sections


def no_text(lines: list[Line], section: str) -> None:
    hint = "The graph goes between two lines of ```" if section == "graph" else "Each item starts with ###"
    for line in lines:
        if line.text:
            raise mistake(line, f"{quote(line.text)} has no place here. {hint}, and a remark goes in <!-- -->.")


def _title(line: Line) -> Line:
    return Line(line.number, re.sub(" #+$", "", " ".join(line.text.split()).lstrip("#")).strip())


def _lines(text: str) -> Iterator[Line]:
    """Without comments."""
    lines = re.split(r"\r\n?|\n", unicodedata.normalize("NFC", text).removeprefix("\ufeff"))
    if len(lines) > MOST_LINES:
        raise mistake(Line(MOST_LINES + 1, ""), f"A lesson file can have at most {MOST_LINES:,} lines.")
    fence, mark, comment = 0, "", 0
    for number, line in enumerate(map(str.rstrip, lines), 1):
        if fence:
            yield Line(number, line, fence)
            if line.lstrip().startswith(mark) and not line.lstrip().strip(mark[0]):
                fence = 0
        elif not comment and (opening := _FENCE.match(line[:200])):
            fence, mark = number, opening[1]
            yield Line(number, line, fence)
        else:
            kept, commented = "", bool(comment) or "<!--" in line
            for piece in re.split("(<!--|-->)", line):
                if comment:
                    comment = 0 if piece == "-->" else comment
                elif piece == "<!--":
                    comment = number
                else:
                    kept += piece
            if kept.strip() or not commented:
                yield Line(number, kept.strip() if commented else kept)
    if fence or comment:
        opened, closed = (mark, mark) if fence else ("<!--", "-->")
        raise mistake(Line(fence or comment, ""), f"This {opened[:10]} is never closed with {closed[:10]}.")


def _key(line: Line) -> tuple[bool, str, str]:
    """Whether it has a bullet, its key if it looks to have one, and its value."""
    match = None if line.fence else _KEY.fullmatch(" ".join(line.text.split()))
    return (bool(match[1]), match[2].casefold(), match[3].strip()) if match else (False, "", "")


def _check_version(lines: list[Line]) -> None:
    """Before anything else, since a later format may have sections and keys that this one lacks."""
    line = next((line for line in lines if _key(line)[1] == "format"), None)
    if line and (version := _key(line)[2]) not in (str(VERSION), f"{VERSION}.0"):
        raise mistake(line, f"This file has format {quote(version)}. This Nuisance Lab reads format {VERSION}.")


def _take_keys(block: Block, known: Collection[str]) -> None:
    """Moves the keys out of a block's text. Once its prose has begun, an unknown key is an item in a list."""
    lines, block.text = block.text, []
    last = heading = [block.heading]  # its final line is the one that a wrapped line would go on from
    for line, following in zip(lines, [*lines[1:], Line(0, "")], strict=False):
        bullet, key, value = _key(line)
        if (bullet or not block.text) and (key in known or (bullet and key and not block.text)):
            with at(line):
                last = block.keys.setdefault(one_of(key, known, "key", " A list of your own goes after some text."), [])
            if last and key not in REPEATED:
                raise mistake(line, f"{key.capitalize()} is already given on line {last[0].number}.")
            last.append(Line(line.number, value))
        elif bullet and (close := difflib.get_close_matches(key, known, 1, 0.85)):
            raise mistake(line, f"There is no key {quote(key)}. Did you mean {quote(close[0])}?")
        elif last and _goes_on(last[-1].text, line, last is not heading and _key(following)[1] in known):
            last[-1] = Line(last[-1].number, f"{last[-1].text} {' '.join(line.text.split())}".strip())
        else:
            last = []
            if line.text or block.text:
                block.text.append(line)
    block.heading = heading[0]
    for key, values in block.keys.items():
        for line in values:
            if not line.text:
                raise mistake(line, f"{key.capitalize()} has nothing after its colon.")


def _goes_on(before: str, line: Line, between_keys: bool) -> bool:
    """Whether a line is the wrapped end of the one before it, and not text that lacks its blank line."""
    if not line.text or line.fence:
        return False
    ends_question = line.text.endswith("?") and "=" not in before and before.count(" ") > 2
    unfinished = not before.endswith((".", "?", "!")) and (line.text[0].islower() or ends_question)
    return between_keys or line.text[0].isspace() or before.endswith((";", ",", "=")) or unfinished
