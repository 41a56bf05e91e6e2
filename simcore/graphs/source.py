"""From graph text to a syntax tree, with errors that point at the text."""

import re
import unicodedata
from functools import cache
from pathlib import Path

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from simcore.inputs import InputError, quote

LONGEST_TEXT = 250_000
LARGEST_FILE = 4 * LONGEST_TEXT
_R_CALL = re.compile(r"""^[ \t]*(?:[\w.]+[ \t]*(?:<-|=)[ \t]*)?(?:dagitty::)?dagitty\(\s*(?:x\s*=\s*)?(['"])""", re.M)
_PADDING = re.compile(r"^[ \t]*(```\w*|library\([\"']?\w+[\"']?\))[ \t]*$", re.M)


def decode(content: bytes, name: str) -> str:
    if len(content) > LARGEST_FILE:
        raise InputError(f"{quote(name)} is too large to be a graph: the limit is {LONGEST_TEXT:,} characters.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{quote(name)} is not UTF-8 text. Save it as plain text with the encoding UTF-8.") from None


@cache
def _parser() -> Lark:
    return Lark(Path(__file__).with_name("dagitty.lark").read_text("utf-8"), parser="lalr", maybe_placeholders=False)


class Source:
    def __init__(self, text: str) -> None:
        if len(text) > LONGEST_TEXT:
            raise InputError(f"The graph's text has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}.")
        self.lines = unicodedata.normalize("NFC", text).splitlines()

    def error(self, where: Token | UnexpectedCharacters, problem: str) -> InputError:
        line, column = where.line or 1, where.column or 1
        near = self.lines[line - 1][max(0, column - 26) : column + 29].strip()
        return InputError(f"Line {line}, column {column}, at {quote(near)}: {problem}")

    def tree(self) -> Tree:
        text = _without_wrapping("\n".join(self.lines))
        parser, opened, token = _parser().parse_interactive(text), [], None
        try:
            for token in parser.iter_parse():
                if token in ("{", "["):
                    opened.append(token)
                elif token in ("}", "]") and opened:
                    opened.pop()
            return parser.feed_eof(token)
        except UnexpectedCharacters as error:
            raise self.error(error, _about(error.char)) from None
        except UnexpectedToken as error:
            if opened and (error.token.type == "$END" or (opened[-1] == "[" and error.token.type == "ARROW")):
                raise self.error(opened[-1], f"the {opened[-1]} on this line is never closed.") from None
            if error.token.type == "$END":
                raise self.error(error.token, "the text ends in the middle of a statement.") from None
            if error.token.type == "ARROW":
                raise self.error(
                    error.token,
                    f"{quote(str(error.token))} needs a name before it. Give [flags] on a line of their own.",
                ) from None
            raise self.error(error.token, _about(str(error.token))) from None


def _about(text: str) -> str:
    if text[0] in "\"'“„”‘‚’«" and not text[1:].endswith(tuple("\"'“”‘’»")):
        return "this quotation mark is never closed."
    return f"{quote(text)} does not belong here. A name with spaces or symbols goes in double quotes."


def _without_wrapping(text: str) -> str:
    """Blank out code fences and R's call to dagitty(), keeping every other character in its place."""

    def blank(part: str) -> str:
        return re.sub(r"[^\n]", " ", part)

    text = _PADDING.sub(lambda match: blank(match[0]), text)
    if (call := _R_CALL.search(text)) and (end := re.compile(rf"(?<!\\){call[1]}\s*\)").search(text, call.end())):
        inside = text[call.end() : end.start()].replace(f"\\{call[1]}", call[1])
        return text[: call.start()] + blank(call[0]) + inside + blank(end[0]) + text[end.end() :]
    return text
