"""A parser stops some way after a slip of a bracket, brace or arrow. Name the slip, where it was made."""

import re
from itertools import pairwise

from lark import Token

from simcore.core.inputs import quote
from simcore.graphs.source import Source, offset

CLOSERS = {"{": "}", "[": "]"}
_QUOTES = "\"'“„”‘‚’«"
_ARROWS = "Use ->, <- or <->."
_ADVICE = {
    "()": "Round brackets are not read. Roles go in square ones, X [exposure], and groups in braces, X -> {A B}.",
    "+&|": "Several variables go in braces, with spaces between: {A B} -> Y.",
    "~": "A formula is read only inside dagify( ). Here, write {A B} -> Y.",
    "=": f"An equals sign gives an attribute its value, as in [beta=0.5]. It is not an arrow. {_ARROWS}",
    ":": "A role goes in square brackets, X [exposure], and a value after an equals sign, [beta=0.5].",
}
_NOTHING = Token("NOTHING", "")
Slip = tuple[Token, str]


def slip(source: Source, before: list[Token], found: Token) -> Slip:
    """Where the text went wrong and how, from the tokens that were understood and the one that was not."""
    found = _NOTHING if found.type == "$END" else found
    if found and found[0] in _QUOTES and found.type != "STRING":
        return found, "this quotation mark is never closed."
    if found and source.text.startswith("/*", offset(found)):
        return found, "this comment is never closed with */."
    if named := _unfinished(before, found) or _unmatched(source, before, found) or _unattached(source, before, found):
        return named
    advice = (text for marks, text in _ADVICE.items() if found[0] in marks)
    about_names = "A name with spaces or symbols goes in double quotes."
    return found, f"{quote(found[0])} does not belong here. {next(advice, about_names)}"


def leading_bracket(tokens: list[Token]) -> Token | None:
    """The [ of a line such as `[adjusted] C`, which would describe the line before."""
    opening = None
    for previous, token in pairwise(tokens):
        if token == "[":
            opening = token if token.line != previous.line else None
        elif opening and previous == "]" and token.type in ("NAME", "STRING") and token.line == opening.line:
            return opening
    return None


def _unfinished(before: list[Token], found: Token) -> Slip | None:
    """An equals sign or an arrow that lacks what should follow it."""
    last, stops = before[-1] if before else _NOTHING, found in ("", *"]};,")
    if last == "=" and (stops or found in CLOSERS):
        return last, f"{quote(str(before[-2]))} needs a value after its equals sign."
    if last.type != "ARROW":
        return None
    if found == "[":
        problem = "an arrow cannot point at a [. A group goes in braces, X -> {A B}, and [beta=0.5] after both ends."
        return found, problem
    if found.type == "ARROW":
        return last, f"{quote(f'{last} {found}')} is not one arrow, and has no name in the middle. {_ARROWS}"
    return (last, f"the arrow {last} points at nothing. Put a name after it, or take it out.") if stops else None


def _unmatched(source: Source, before: list[Token], found: Token) -> Slip | None:
    """A bracket or brace without its partner."""
    opened, spans = [], []  # spans are pairs of braces on different lines
    for token in before:
        if token in CLOSERS:
            opened.append(token)
        elif token in CLOSERS.values():
            start = opened.pop()
            if start == "{" and start.line != token.line:
                spans.append((start, token))
    inside = opened[-1] if opened else _NOTHING
    same_line = bool(inside and found) and source.line(inside) == source.line(found)

    if same_line and found in CLOSERS.values():
        return found, f"the {inside} on this line is closed with {found}. It needs {CLOSERS[inside]}."
    if inside == "[":
        if found == "[" and before[-1] is inside:
            return found, "this [ is doubled. Take one out."
        if found.type == "ARROW" and re.match(r"[^\[]*\]", source.text[offset(found) :]):
            return inside, "an arrow cannot stand inside [ ]. Graphs and groups go in braces: X -> {A B}."
        if found.type == "ARROW" or found in ("", *"[{}"):
            return inside, "the [ on this line is never closed."
    if not found:
        # A last } was meant for the wrapper. If it closed a group from another line instead, that group is at fault.
        return spans[-1][0] if spans and spans[-1][1] is before[-1] else inside, "the { on this line is never closed."
    if found == "}" and spans:
        start, end = spans[-1]
        return (
            end if source.lines[source.line(end) - 1].strip() != "}" else found,
            f"there is a }} too many. The one on line {end.line} closes the {{ of line {start.line}, which leaves "
            f"none for the one on line {source.line(found)}.",
        )
    if found in CLOSERS.values():
        return found, f"this {found} has no {'{' if found == '}' else '['} before it."
    return None


def _unattached(source: Source, before: list[Token], found: Token) -> Slip | None:
    """An arrow or attributes with no name before them."""
    if found == "[":
        return found, "this [ follows no name or arrow. Attributes come straight after one, and groups go in braces."
    if found.type != "ARROW":
        return None
    if before and before[-1] == "]" and before[-1].line == source.line(found):
        return found, f"the arrow {found} needs a name before it. Give [flags] on a line of their own."
    return found, f"the arrow {found} starts from nothing. Put a name before it, or take it out."
