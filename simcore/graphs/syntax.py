"""From dagitty's text to statements."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer_NonRecursive, UnexpectedCharacters, UnexpectedToken

from simcore.graphs.draft import Attribute
from simcore.graphs.slips import leading_bracket, slip
from simcore.graphs.source import Source, offset

DEEPEST = 30
DAGS, OTHER_GRAPHS = ("dag", "digraph"), ("graph", "mag", "pag", "pdag", "cpdag")
KEYWORDS = (*DAGS, *OTHER_GRAPHS, "strict", "subgraph", "node", "edge")


@dataclass(frozen=True)
class Group:
    brace: Token
    statements: list["Statement"]


@dataclass(frozen=True)
class Chain:
    """Variables or groups with arrows between them, or just one of either."""

    operands: list[Token | Group]
    arrows: list[Token]
    attributes: list[Attribute]
    bracketed: bool  # true of `graph []` too, which has no attributes

    @property
    def lone(self) -> Token | Group | None:
        """The name or group of a statement that is nothing else."""
        return None if self.arrows or self.bracketed else self.operands[0]


Statement = Chain | Attribute | Token  # an Attribute is the graph's own, and a Token is a separator


def word(item: object) -> str:
    """An unquoted name in lower case, to compare with keywords. Anything else gives the empty string."""
    return item.lower() if isinstance(item, Token) and item.type == "NAME" else ""


def place_of(operand: Token | Group) -> Token:
    return operand.brace if isinstance(operand, Group) else operand


def unquote(token: Token) -> str:
    if token.type not in ("STRING", "HTML"):
        return str(token)
    if token.type == "HTML":
        return re.sub("<[^<>]*>", " ", token[1:-1])
    return re.sub(r'\\(?:(["\\])|\n)', r"\1", token[1:-1]) if token[0] == '"' else token[1:-1]


def blocks(statements: list[Statement]) -> Iterator[list[Statement]]:
    """These statements, and those of every group among them."""
    yield statements
    for chain in statements:
        for operand in chain.operands if isinstance(chain, Chain) else ():
            if isinstance(operand, Group):
                yield from blocks(operand.statements)


class _Statements(Transformer_NonRecursive):
    start = attributes = list

    def group(self, parts: list[Any]) -> Group:
        return Group(parts[0], parts[1:])

    def chain(self, parts: list[Any]) -> Chain:
        attributes = [attribute for brackets in parts[-1] for attribute in brackets]
        return Chain(parts[:-1:2], parts[1:-1:2], attributes, bracketed=bool(parts[-1]))

    def brackets(self, parts: list[Any]) -> list[Attribute]:
        return [part for part in parts if isinstance(part, Attribute)]

    def attribute(self, parts: list[Token]) -> Attribute:
        return Attribute(parts[0], unquote(parts[0]), unquote(parts[1]) if parts[1:] else None)

    option = attribute


@cache
def _parser() -> Lark:
    return Lark(Path(__file__).with_name("dagitty.lark").read_text("utf-8"), parser="lalr", maybe_placeholders=False)


def parse(source: Source, text: str) -> tuple[list[Statement], list[tuple[int, str]]]:
    """The statements, and each comment with its offset. `text` is the source's, blanked where it is not graph."""
    parser = _parser().parse_interactive(text)
    tokens: list[Token] = []
    depth = 0
    try:
        for token in parser.iter_parse():
            depth += {"{": 1, "}": -1}.get(token, 0)
            if depth > DEEPEST + 1:  # one is the wrapper's
                raise source.error(token, f"groups are nested more than {DEEPEST} deep, which is the limit.")
            tokens.append(token)
        tree = parser.feed_eof(tokens[-1] if tokens else None)
    except UnexpectedCharacters as error:
        raise source.error(*slip(source, tokens, Token("CHARACTER", error.char, error.pos_in_stream))) from None
    except UnexpectedToken as error:
        before = [token for token in tokens if token is not error.token]
        raise source.error(*slip(source, before, error.token)) from None
    if bracket := leading_bracket(tokens):
        raise source.error(bracket, "the [ ] go after their name, not before it: X [exposure].")
    return _Statements().transform(tree), list(_comments(text, tokens))


def _comments(text: str, tokens: list[Token]) -> Iterator[tuple[int, str]]:
    """They lie in the gaps between tokens."""
    starts, ends = [0, *(token.end_pos or 0 for token in tokens)], [*map(offset, tokens), len(text)]
    comment = re.compile(r"(?:#+|//+)(.*)|/\*([\s\S]*?)\*/")
    for start, end in zip(starts, ends, strict=True):
        yield from ((match.start(), match[1] or match[2] or "") for match in comment.finditer(text, start, end))
