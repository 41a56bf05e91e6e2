"""What dagitty's statements mean. Graphviz's are nearly the same, and are read here too."""

import re
from itertools import pairwise, product

from lark import Token

from simcore.core.inputs import InputError, quote
from simcore.graphs.attributes import FLAG_WORDS, Owner, read_attribute
from simcore.graphs.diagram import Link
from simcore.graphs.draft import Attribute, Draft
from simcore.graphs.mix_ups import check_mix_ups, wraps_line
from simcore.graphs.syntax import DAGS, OTHER_GRAPHS, Chain, Group, Statement, blocks, parse, place_of, unquote, word

DEFAULTS: dict[str, Owner] = {"node": "a variable", "edge": "an arrow", "graph": "the graph"}  # Graphviz's
_PLAIN_ARROWS = {"–—−‐‑": "-", "→⟶⇒➔➜⇨": "->", "←⟵": "<-", "↔⟷": "<->"}
_ARROWS = str.maketrans({mark: plain for marks, plain in _PLAIN_ARROWS.items() for mark in marks})


def read_dagitty(draft: Draft, text: str) -> None:
    statements, comments = parse(draft.source, text)
    for place, comment in comments:
        draft.comment(place, comment)
    kind, statements = _unwrap(draft, statements)
    for block in blocks(statements):
        block[:] = _without_subgraph_titles(draft, block)
    _Reader(draft, statements).block(statements, nested=False)
    check_mix_ups(draft, statements, graphviz=kind == "digraph")


def _titled_group(statements: list[Statement], at: int) -> tuple[Token | None, Group] | None:
    """The optional name and the group that follow a keyword, as in `dag { }` and `subgraph name { }`."""
    match [item.lone if isinstance(item, Chain) else None for item in statements[at + 1 : at + 3]]:
        case [Group() as group, *_]:
            return None, group
        case [Token() as name, Group() as group]:
            return name, group
    return None


def _keyword(statement: Statement) -> str:
    return word(statement.lone) if isinstance(statement, Chain) else ""


def _unwrap(draft: Draft, statements: list[Statement]) -> tuple[str, list[Statement]]:
    """The keyword and the inside of `[strict] dag [name] { … }`, if the text has that wrapper."""
    for i, statement in enumerate(statements):
        kind = _keyword(statement)
        if not isinstance(statement, Chain) or kind not in DAGS + OTHER_GRAPHS:
            continue
        if not (titled := _titled_group(statements, i)):
            continue
        name, group = titled
        if kind in OTHER_GRAPHS:
            raise draft.source.error(
                place_of(statement.operands[0]), f"a {quote(kind)} is not supported. Only a dag is."
            )
        first = i - 1 if i and _keyword(statements[i - 1]) == "strict" else i
        for outside in statements[:first] + statements[i + (3 if name else 2) :]:
            if not isinstance(outside, Token):
                place = outside.place if isinstance(outside, Attribute) else place_of(outside.operands[0])
                problem = f"this stands outside the braces of {quote(kind)}. Look for a }} too many, or move it inside."
                raise draft.source.error(place, problem)
        if name and unquote(name).strip():
            draft.option(Attribute(name, "name", unquote(name)))
        return kind, group.statements
    return "", statements


def _without_subgraph_titles(draft: Draft, statements: list[Statement]) -> list[Statement]:
    titles = set()
    for i, chain in enumerate(statements):
        if not isinstance(chain, Chain) or word(chain.operands[-1]) != "subgraph":
            continue
        if titled := _titled_group(statements, i):
            if chain.arrows:
                raise draft.source.error(chain.arrows[-1], "leave out the word subgraph after an arrow: X -> {A B}.")
            titles |= {i, i + 1} if titled[0] else {i}
    return [statement for i, statement in enumerate(statements) if i not in titles]


class _Reader:
    def __init__(self, draft: Draft, statements: list[Statement]) -> None:
        self.draft, self.source = draft, draft.source
        chains = (chain for block in blocks(statements) for chain in block if isinstance(chain, Chain))
        self.mentioned = {word(name) for chain in chains if chain.arrows or chain.lone for name in chain.operands}

    def block(self, statements: list[Statement], nested: bool) -> list[str]:
        """Reads statements, and returns the variables that they mention."""
        names: list[str] = []
        for statement in statements:
            if isinstance(statement, Attribute):
                self._option(statement, nested)
            elif isinstance(statement, Chain):
                keyword = word(statement.operands[0])
                if keyword in DEFAULTS and keyword not in self.mentioned:
                    self._defaults(keyword, statement.attributes, nested)
                else:
                    names += self._chain(statement)
        return list(dict.fromkeys(names))

    def _option(self, attribute: Attribute, nested: bool) -> None:
        if nested and attribute.key in ("label", "bb"):  # a Graphviz cluster's, not the graph's
            self.draft.ignored.append(attribute.key)
        else:
            self.draft.option(attribute)

    def _defaults(self, keyword: str, attributes: list[Attribute], nested: bool) -> None:
        for attribute in attributes:
            if keyword == "graph":
                self._option(attribute, nested)
                continue
            with self.source.at(attribute.place):
                read = read_attribute(DEFAULTS[keyword], attribute.key, attribute.value)
                if read and read[0] not in ("label", "pos", "comment"):
                    raise InputError(f"{quote(attribute.key)} cannot be set for every {keyword}. Give it to each one.")
            self.draft.ignored.append(attribute.key)

    def _chain(self, chain: Chain) -> list[str]:
        operands = list(map(self._operand, chain.operands))
        if not chain.arrows:
            for name in operands[0]:
                self.draft.describe(place_of(chain.operands[0]), name, chain.attributes)
        elif wraps_line(chain, -1) and any(attribute.key.lower() in FLAG_WORDS for attribute in chain.attributes):
            arrow = chain.arrows[-1]
            raise self.source.error(arrow, f"the arrow {arrow} lacks a name on its line. Add one, or take it out.")
        for arrow, (left, right) in zip(chain.arrows, pairwise(operands), strict=True):
            shape = re.fullmatch(r"(<?)[-=]+(>?)", arrow.translate(_ARROWS))
            if not shape or not any(shape.groups()):
                raise self.source.error(arrow, f"the edge {quote(str(arrow))} is not supported. Use ->, <- or <->.")
            if not left or not right:
                raise self.source.error(arrow, "this arrow joins an empty group.")
            for ends in product(left, right) if shape[2] else product(right, left):
                self.draft.link(arrow, Link(*ends, both=all(shape.groups())), chain.attributes)
            if len(left) * len(right) > 1 and any(attribute.key.lower() == "beta" for attribute in chain.attributes):
                self.draft.notes.append(
                    f"Line {self.source.line(arrow)}: beta goes to every arrow of the group here, but dagitty gives it "
                    "to the last only. A saved graph has it on each arrow."
                )
        return [name for operand in operands for name in operand]

    def _operand(self, operand: Token | Group) -> list[str]:
        if isinstance(operand, Group):
            return self.block(operand.statements, nested=True)
        name = self.draft.variable(operand, unquote(operand))
        if re.search("[-–—‐‑]", word(operand)):
            raise self.source.error(operand, f'a name with a hyphen goes in quotes: "{name}". An arrow is written ->.')
        return [name]
