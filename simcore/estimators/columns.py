"""The columns of a user's table, whatever their dtype, as numbers, dates or categories."""

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from simcore.core.inputs import InputError, quote
from simcore.core.matrices import Array

NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
DATES = ("datetime64", "datetime", "date")
DURATIONS = ("timedelta64", "timedelta")
MISSING = ("", "na", "n/a", "null", "none")


def column_called(data: pd.DataFrame, name: str) -> pd.Series:
    if name not in data:
        raise InputError(f"The data have no column called {quote(name)}. They have {quote(list(data))}.")
    return data[name]


def refuse_gaps(column: pd.Series) -> None:
    gaps = (column.isna() | column.isin([np.inf, -np.inf])).to_numpy()
    if gaps.any():
        raise InputError(
            f"{quote(column.name)} is missing or infinite in {which_rows(gaps, column.index)}. "
            "Drop or impute those rows first."
        )


def which_rows(flags: np.ndarray, index: pd.Index) -> str:
    return f"{flags.sum():,} of the rows, first at {quote(index[flags.argmax()])}"


def with_usual_dtype(column: pd.Series) -> pd.Series:
    """As float64, which does not wrap around as integers do; as dates or durations; or as the categories in use."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_unused_categories()
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind not in "iufb":
        column = column.astype(object)
    kind = infer_dtype(column)
    if kind in NUMBERS:
        return pd.Series(column.to_numpy(float, na_value=np.nan), column.index, name=column.name)
    if kind in DATES:
        return pd.to_datetime(column)
    if kind in DURATIONS:
        return pd.to_timedelta(column)
    return column.astype(object)


def in_days(values: object) -> object:
    """Dates as days since the first of them, and durations in days. Anything else is left alone."""
    if not isinstance(values, pd.Series) or values.dtype.kind not in "mM":
        return values
    durations = values - values.min() if values.dtype.kind == "M" else values
    return durations / pd.Timedelta(days=1)


def numbers(column: pd.Series) -> Array:
    """A column that must hold numbers, which may be written as text. A missing value is NaN."""
    column = with_usual_dtype(column)
    if column.dtype == float:
        return column.to_numpy()
    values = np.full(len(column), np.nan)
    for row, value in enumerate(column):
        text = str(value).strip().replace("−", "-")
        if pd.isna(value) is True or text.lower() in MISSING:
            continue
        try:
            values[row] = float(text if isinstance(value, str) else value)
        except (TypeError, ValueError):
            raise InputError(
                f"{quote(column.name)} must hold numbers, but has {quote(value)} at {quote(column.index[row])}."
            ) from None
    return values
