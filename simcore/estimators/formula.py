"""A model's terms as people type them, read into Formulaic's terms.

Each column's name is first swapped for an alias. That says exactly which columns a term uses, and lets a name have
dots or spaces, or be that of a function.
"""

import re
from collections.abc import Collection, Iterable

import pandas as pd
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.types import ASTNode, Term, Token

from simcore.core.inputs import InputError, quote
from simcore.estimators.columns import column_called, with_usual_dtype

ALIAS = re.compile(r"\b_column(\d+)_\b")
SYNTAX = r"""
    `(?P<ticked>[^`]*)`
    | \bQ\(\s*(?P<mark>["'])(?P<quoted>.*?)(?P=mark)\s*\)
    | "[^"]*" | '[^']*'
    | (?P<caret>\^) (?=[\s(+-]*[\d.])  # before a number, it is R's power and not Python's exclusive or
    | (?<![\w.)\]]) (?P<dot>\.) (?![\w.])
    | (?<![\w.]) (?P<bare>{names}) (?!\w | \s*\( | \s*=[^=])  # neither a function nor an argument's name
"""


class Aliases:
    """The columns' names, and their aliases."""

    def __init__(self, data: pd.DataFrame) -> None:
        self.data, self.names = data, list(data)
        self.aliases = {name: f"_column{i}_" for i, name in enumerate(data)}

    def alias(self, name: str) -> str:
        column_called(self.data, name)
        return self.aliases[name]

    def used(self, code: object) -> list[str]:
        return [self.names[int(i)] for i in ALIAS.findall(str(code))]

    def spelled(self, code: object) -> str:
        """With the user's names again."""
        return ALIAS.sub(lambda match: self.names[int(match[1])], str(code))


def read_terms(terms: str | Iterable[str], names: Aliases, barred: Collection[str]) -> list[Term]:
    """The intercept and the terms, in aliases. A dot stands for every column that is not `barred`."""
    if not isinstance(terms, Iterable):
        raise ValueError(f"they must be text or a list, not {quote(terms)}.")
    parts = [terms] if isinstance(terms, str) else map(str, terms)
    aliased = [names.aliases.get(part) or _aliased(part.strip(), names, barred) for part in parts]
    parser = DefaultFormulaParser()
    tree = parser.get_ast(" + ".join([*filter(None, aliased), "1"]))
    nodes = [tree]
    for node in nodes:
        if node.operator.symbol in ("~", "|"):
            raise ValueError(f"give only the terms, with no ~ or |, and not {quote(terms)}.")
        node.args = [_arithmetic_power(arg) for arg in node.args]
        nodes += [arg for arg in node.args if isinstance(arg, ASTNode)]
    for node in reversed(nodes):
        for arg in node.args:
            if isinstance(arg, Token) and arg.kind is Token.Kind.NAME and not ALIAS.fullmatch(arg.token):
                column_called(names.data, names.spelled(arg.token))
        if node.operator.symbol != "+" and len(node.args) == 2:
            _refuse_arithmetic(node, names, barred)
    return list(parser.get_terms_from_ast(tree, context={}).root)


def _aliased(text: str, names: Aliases, barred: Collection[str]) -> str:
    def swap(match: re.Match[str]) -> str:
        if match["caret"]:
            return "**"
        if match["dot"]:
            return f"({' + '.join(alias for name, alias in names.aliases.items() if name not in barred) or 1})"
        name = match["ticked"] or match["quoted"] or match["bare"]
        return names.alias(name) if name else match[0]

    words = [name for name in names.names if re.fullmatch(r"(?![\d.]+$)[\w.]+( [\w.]+)*", name)]
    longest_first = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return re.sub(SYNTAX.format(names=longest_first), swap, text, flags=re.VERBOSE)


def _arithmetic_power(node: ASTNode | Token) -> ASTNode | Token:
    """age**2 as the square of age. To a formula it is age's interactions with itself, which is only age again."""
    if isinstance(node, ASTNode) and node.operator.symbol == "**" and all(isinstance(x, Token) for x in node.args):
        base, power = node.args
        bracketed = base.source[base.source_end + 1 :].lstrip().startswith(")")
        if power.kind is Token.Kind.VALUE and not bracketed:
            return Token(f"I(({base.token}) ** {power.token})", kind="python")
    return node


def _refuse_arithmetic(node: ASTNode, names: Aliases, barred: Collection[str]) -> None:
    """age*age, end - start and weight/height are arithmetic to a reader, and something else to a formula."""
    left, right = (list(arg.to_terms(context={})) for arg in node.args)
    first, second = (names.spelled(" + ".join(map(str, side))) for side in (left, right))
    symbol = node.operator.symbol
    if symbol == "/" and first in names.data and _holds_amounts(names.data[first]):
        raise InputError(
            f"In a formula / nests terms, and does not divide {quote(first)} by {quote(second)}. "
            "Write I(a / b) for a ratio, or a + a:b to nest."
        )
    if second != "1" and second not in barred and set(node.to_terms(context={})) == set(left):
        raise InputError(
            f"In a formula {symbol} is not arithmetic, and {quote(f'{symbol} {second}')} does nothing to "
            f"{quote(first)}. Put arithmetic inside I(), as in I((age - 40)**2)."
        )


def _holds_amounts(column: pd.Series) -> bool:
    """Whether it holds amounts, and not groups that other terms could be nested in."""
    return with_usual_dtype(column).dtype == float and column.nunique() > 2
