"""A model's terms and a user's table, turned into the columns that are fitted."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from formulaic import SimpleFormula
from formulaic.errors import DataMismatchWarning
from formulaic.materializers import FactorValues
from formulaic.parser.types import Factor, Term

from simcore.core.inputs import InputError, quote
from simcore.core.matrices import Array
from simcore.estimators.columns import in_days, refuse_gaps, which_rows, with_usual_dtype
from simcore.estimators.expression import Expression
from simcore.estimators.formula import Aliases, read_terms

MOST_TERMS = 1000
ROUNDING = 1e-11  # what may be left of a column that is a combination of others, relative to their sizes
SCENARIOS = ("", " with everyone treated", " with no one treated")


def model_columns(
    data: pd.DataFrame, terms: str | Iterable[str], model: str, barred: Collection[str], treatment: str | None = None
) -> list[Array]:
    """A model's columns (columns, rows) as observed, and then with any `treatment` set to 1 and to 0.

    They are made orthonormal, which changes no fitted value and keeps terms such as a year cubed well conditioned.
    """
    names = Aliases(data)
    with _as_input_error(f"Cannot read the {model} model's terms", names):
        formula = read_terms(terms, names, barred)
    used = dict.fromkeys(names.used(formula))
    for name in barred:
        if name in used:
            raise InputError(f"The {model} model's terms cannot use {quote(name)}.")
    if treatment is not None and treatment not in used:
        raise InputError(f"The {model} model's terms must include the treatment, {quote(treatment)}.")

    scenarios: list[dict[str, pd.Series]] = [{}]
    for name in used:
        with _as_input_error(f"Cannot read the column {quote(name)}", names):
            column = with_usual_dtype(data[name])
            refuse_gaps(column)
        scenarios[0][names.alias(name)] = column.reset_index(drop=True)
    if treatment is not None:
        scenarios += [scenarios[0] | {names.alias(treatment): pd.Series(np.full(len(data), a))} for a in (1.0, 0.0)]
    matrices, owners = _matrices(formula, scenarios, names, model, data.index)
    most = min(len(data), MOST_TERMS)
    if len(owners) >= most:
        raise InputError(f"The {model} model has {len(owners):,} columns, and needs fewer than {most:,}.")
    if treatment is not None:
        observed, all_treated, none_treated = matrices
        gap = np.abs(np.where(data[treatment], all_treated, none_treated) - observed).max(axis=1)
        differs = gap > 1e-8 * np.abs(observed).max(axis=1)
        if differs.any():
            raise InputError(
                f"The {model} model's term {quote(owners[differs.argmax()])} depends on other rows' treatments, so it "
                "cannot say what treating one row would do. Put the part that should stay fixed in a column of its own."
            )
    return _orthonormal(matrices, owners, model)


@contextmanager
def _as_input_error(what: str, names: Aliases) -> Iterator[None]:
    """Terms are the user's own code, so whatever they raise is bad input."""
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("error", DataMismatchWarning)
            yield
    except InputError:
        raise
    except NameError as error:
        raise InputError(f"{what}: there is no column or function called {quote(error.name)}.") from None
    except SyntaxError:
        raise InputError(
            f"{what}: that is not valid Python. Check its brackets, and put any chain of methods inside I()."
        ) from None
    except DataMismatchWarning:
        raise InputError(f"{what}: a category is not among the levels that were listed, or that occur.") from None
    except Exception as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise InputError(f"{what}: {names.spelled(cause)}") from None


def _matrices(
    formula: Sequence[Term], scenarios: Sequence[Mapping[str, pd.Series]], names: Aliases, model: str, index: pd.Index
) -> tuple[list[Array], list[str]]:
    """The columns in each scenario, and each column's term. Formulaic only codes categories and multiplies."""
    expressions: dict[str, Expression] = {}
    looked_up = []
    for term in formula:
        factors = []
        for factor in term.factors:
            if factor.eval_method is Factor.EvalMethod.LITERAL:
                factors.append(factor)
            else:
                factors.append(Factor(factor.expr, eval_method="lookup"))
                with _as_input_error(f"Cannot read the {model} model's term {quote(names.spelled(factor))}", names):
                    expressions[factor.expr] = Expression(factor.expr)
        looked_up.append(Term(factors))

    coding, matrices = SimpleFormula(looked_up), []
    for columns, where in zip(scenarios, SCENARIOS, strict=False):
        values = {}
        for code, expression in expressions.items():
            with _as_input_error(f"Cannot compute the {model} model's term {quote(names.spelled(code))}{where}", names):
                values[code] = _checked(expression(columns), index)
        with _as_input_error(f"Cannot compute the {model} model's terms{where}", names):
            matrix = coding.get_model_matrix(pd.DataFrame(index=range(len(index))), context=values, na_action="ignore")
            matrices.append(matrix.to_numpy(float).T)
        coding = matrix.model_spec
        owners = [names.spelled(part.term) for part in coding.structure for _ in part.columns]
        for owner, finite in zip(owners, np.isfinite(matrices[-1]), strict=True):
            if not finite.all():
                raise InputError(
                    f"The {model} model's term {quote(owner)}{where} is not a finite number in "
                    f"{which_rows(~finite, index)}."
                )
    return matrices, owners


def _checked(value: Any, index: pd.Index) -> Any:
    """A factor's value in a form that Formulaic codes rightly: floats, categories, or several columns of floats."""
    if isinstance(value, FactorValues):  # from C(), a spline or the like
        column = value.__wrapped__ if value.__formulaic_metadata__.kind is Factor.Kind.CATEGORICAL else None
    elif np.ndim(value) == 0 or len(value) != len(index):
        raise ValueError("it does not have one value for each row.")
    elif np.ndim(value) == 1:
        value = column = in_days(with_usual_dtype(pd.Series(value).sort_index()))
        if value.dtype == float:
            return value
    else:
        return np.asarray(value, float)
    if column is not None:
        column = pd.Series(column)
        if column.isna().any():
            raise ValueError(f"it has no category in {which_rows(column.isna().to_numpy(), index)}.")
        refuse_many_categories(column)
    return value


def refuse_many_categories(column: pd.Series) -> None:
    if (count := column.nunique()) > min(MOST_TERMS, len(column) / 2):
        kind = "is text with" if column.dtype == object else "has"
        raise ValueError(f"it {kind} {count:,} categories. Make it numbers, or use fewer categories.")


def _orthonormal(matrices: list[Array], owners: list[str], model: str) -> list[Array]:
    """Gram–Schmidt, on the triangular factor of the observed columns.

    A column that adds nothing, such as an empty cell of an interaction, is dropped. A term that adds nothing is
    refused, and so is one that the observed rows cannot tell from the others although changing the treatment would.
    """
    size = np.linalg.norm(matrices[0], axis=1)
    unit = np.diag(1 / np.where(size > 0, size, 1))
    triangle = np.linalg.qr(matrices[0].T, mode="r") @ unit
    basis, recipes, kept = np.zeros_like(triangle), np.zeros_like(triangle), []
    for j, (owner, recipe) in enumerate(zip(owners, np.eye(len(owners)), strict=True)):
        column = triangle[:, j]
        for _ in range(2):  # the second pass removes the first's rounding error
            overlap = basis @ column
            column, recipe = column - overlap @ basis, recipe - overlap @ recipes
        least, left = ROUNDING * np.abs(recipe).sum(), np.linalg.norm(column)
        if left > least:
            basis[j], recipes[j] = column / left, recipe / left
            kept.append(j)
        elif any(np.linalg.norm(recipe @ unit @ matrix) > 1000 * least for matrix in matrices[1:]):
            raise InputError(
                f"The {model} model's terms are collinear: the data cannot tell {quote(owner)} from the terms before "
                "it, as when a group has only one arm. Leave out that term, or that group."
            )
        elif owner not in owners[j + 1 :] and owner not in (owners[i] for i in kept):
            raise InputError(
                f"The {model} model's terms are collinear: {quote(owner)} is constant, or a combination of the terms "
                "before it. Leave it out."
            )
    return [recipes[kept] @ unit @ matrix for matrix in matrices]
