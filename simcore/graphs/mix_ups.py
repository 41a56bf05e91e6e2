"""Text that parses, but may not say what its author meant. Sure mistakes are refused, and doubtful ones noted."""

from collections import Counter
from itertools import pairwise

from lark import Token

from simcore.graphs.attributes import FLAG_WORDS, READERS
from simcore.graphs.draft import Attribute, Draft
from simcore.graphs.syntax import Chain, Group, Statement, blocks, place_of, unquote, word


def check_mix_ups(draft: Draft, statements: list[Statement], graphviz: bool) -> None:
    linked = {name for key in draft.links for name in key[:2]}
    _refuse_roles_without_brackets(draft, statements, linked)
    _refuse_split_names(draft, statements, linked)
    _note_names_beside_arrows(draft, statements)
    for block in blocks(statements):
        for first, comma, second in zip(block, block[1:], block[2:], strict=False):
            if isinstance(first, Chain) and isinstance(second, Chain) and isinstance(comma, Token) and comma == ",":
                _check_comma(draft, first, comma, second, graphviz)
        for statement in block:
            if isinstance(statement, Attribute) and statement.key not in READERS["the graph"]:
                _refuse_equals_for_arrow(draft, statement, graphviz)
            if isinstance(statement, Chain):
                draft.notes += [
                    f"Line {arrow.line}: the arrow {arrow} lacks a name on its line, so it joins "
                    f"{statement.operands[i]} and {statement.operands[i + 1]}."
                    for i, arrow in enumerate(statement.arrows)
                    if wraps_line(statement, i)
                ]


def wraps_line(chain: Chain, arrow: int) -> bool:
    """Whether the chain's arrow with this index joins names on different lines."""
    left, right = chain.operands[:-1][arrow], chain.operands[1:][arrow]
    return isinstance(left, Token) and isinstance(right, Token) and left.line != right.line


def _spelled(operand: Token | Group) -> str:
    return "…" if isinstance(operand, Group) else str(operand)


def _refuse_equals_for_arrow(draft: Draft, option: Attribute, graphviz: bool) -> None:
    if not graphviz and (option.key in draft.variables or option.value in draft.variables):
        raise draft.source.error(option.place, "an equals sign is not an arrow. Use ->, <- or <->.")


def _check_comma(draft: Draft, first: Chain, comma: Token, second: Chain, graphviz: bool) -> None:
    """A comma ends a statement. In `A -> B, C` it was meant to make a list, and C would lose its arrow."""
    left, right = first.operands[-1], second.operands[0]
    if (first.lone and second.lone) or (first.bracketed and not (first.arrows and second.lone)):
        return
    group = f"{{{_spelled(left)} {_spelled(right)}}}"
    if not (first.arrows and second.arrows) or (graphviz and left != right):
        raise draft.source.error(
            comma, f"a comma (,) does not make a list. Put the names in braces, {group}, or end the statement with ;."
        )
    if left != right and comma.line == place_of(right).line:
        draft.notes.append(f"Line {comma.line}: each comma ends a statement. For a list, use braces: {{A B}}.")


def _neighbours(statements: list[Statement]) -> list[tuple[Chain, Chain]]:
    """Statements that follow each other on one line, with only a space between."""
    return [
        (first, second)
        for first, second in pairwise(statements)
        if isinstance(first, Chain)
        and isinstance(second, Chain)
        and not first.bracketed
        and place_of(first.operands[-1]).line == place_of(second.operands[0]).line
    ]


def _refuse_roles_without_brackets(draft: Draft, statements: list[Statement], linked: set[str]) -> None:
    """To dagitty, `C {adjusted}` and `C adjusted` are two variables."""
    for first, second in _neighbours(statements):
        inside = second.lone.statements if isinstance(second.lone, Group) else [second]
        flag = inside[0].lone if inside and isinstance(inside[0], Chain) else None
        if isinstance(flag, Token) and word(flag) in FLAG_WORDS and flag not in linked:
            example = f"{_spelled(first.operands[-1])} [{flag}]"
            raise draft.source.error(flag, f"a role goes in square brackets, on a line of its own: {example}.")


def _refuse_split_names(draft: Draft, statements: list[Statement], linked: set[str]) -> None:
    """To dagitty, `sleep time -> mood` is a lone variable and an arrow. Refuse what was surely one name."""
    chains = (chain for block in blocks(statements) for chain in block if isinstance(chain, Chain))
    mentions = Counter(unquote(name) for chain in chains for name in chain.operands if isinstance(name, Token))
    pairs: Counter[tuple[str, str]] = Counter()
    for first, second in _neighbours(statements):
        left, right = place_of(first.operands[-1]), place_of(second.operands[0])
        if not (word(left) and word(right)):
            continue
        pairs[left, right] += 1
        for lone, other in ((first.lone, right), (second.lone, left)):
            if lone and (pairs[left, right] > 1 or (lone not in linked and mentions[other] == 1)):
                raise draft.source.error(
                    left, f'"{left} {right}" reads as two names. Put it in quotes, or a semicolon between them.'
                )


def _note_names_beside_arrows(draft: Draft, statements: list[Statement]) -> None:
    """In `A -> B C`, as in dagitty, the arrow does not reach C."""
    for first, second in _neighbours(statements):
        for lone, other in ((first.lone, second), (second.lone, first)):
            if isinstance(lone, Token) and other.arrows:
                draft.notes.append(
                    f"Line {lone.line}: {lone} is not joined to the arrow beside it. For a list, use braces: {{A B}}."
                )
