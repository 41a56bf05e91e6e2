"""The Python inside a term, such as I(age**2), evaluated with the arithmetic that a statistician means."""

import ast
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS

from simcore.estimators.columns import in_days

LOGICAL = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.Invert)
LOOPS = (ast.Lambda, ast.ListComp, ast.GeneratorExp, ast.SetComp, ast.DictComp)
FUNCTIONS = TRANSFORMS | {"exp10": lambda x: 10.0**x}  # Formulaic's own is x¹⁰


class Expression:
    """What the first evaluation learns from the data, such as a mean or a spline's knots, is kept for later ones.

    A − A.mean() is then the same function of A when everyone is treated.
    """

    def __init__(self, code: str) -> None:
        self._learned: list[dict[str, Any]] = []
        tree = ast.Expression(self._rewritten(ast.parse(code, mode="eval").body))
        self._code = compile(ast.fix_missing_locations(tree), "<term>", "eval")

    def __call__(self, columns: Mapping[str, pd.Series]) -> Any:
        return eval(self._code, {**FUNCTIONS, **columns, "_number": _number, "_flag": _flag, "_call": self._call})

    def _rewritten(self, node: Any) -> Any:
        """With each operand passed through `_number` or `_flag`, and each call made by `_call`."""
        if not isinstance(node, ast.AST) or isinstance(node, LOOPS):  # a call in a loop has many values
            return node
        for field, child in ast.iter_fields(node):
            new: Any = list(map(self._rewritten, child)) if isinstance(child, list) else self._rewritten(child)
            if isinstance(node, ast.BinOp | ast.UnaryOp) and field != "op":
                new = ast.Call(ast.Name("_flag" if isinstance(node.op, LOGICAL) else "_number", ast.Load()), [new], [])
            setattr(node, field, new)
        if not isinstance(node, ast.Call):
            return node
        place = ast.Constant(len(self._learned))
        self._learned.append({})
        return ast.Call(ast.Name("_call", ast.Load()), [place, node.func, *node.args], node.keywords)

    def _call(self, place: int, function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
        if getattr(function, "__is_stateful_transform__", False):
            return function(*map(in_days, args), **options, _state=self._learned[place])
        value = function(*args, **options)
        return self._learned[place].setdefault("value", value) if np.isscalar(value) else value


def _number(value: Any) -> Any:
    """To NumPy, True + True is True, and integers wrap around."""
    if isinstance(value, pd.Series | np.ndarray) and value.dtype.kind in "biu":
        return value.astype(float)
    return value


def _flag(value: Any) -> Any:
    if not np.isin(value, [0, 1]).all():
        raise ValueError("&, |, ^ and ~ need true or false values. Bracket each comparison, and write a power with **")
    return value == 1
