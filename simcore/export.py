"""Tables as CSV, JSON or aligned text, in pieces, so that a long one is never held twice."""

import io
import json
import math
import re
from collections.abc import Iterator, Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

PIECE = 50_000  # rows
FORMULA = r"^([=+\-@\t\r])"  # a spreadsheet would run a cell that starts so; an apostrophe keeps it text


def _pieces(table: pd.DataFrame) -> Iterator[dict[str, pa.Array]]:
    for start in range(0, max(len(table), 1), PIECE):
        piece = table if len(table) <= PIECE else table.iloc[start : start + PIECE]
        yield {str(name): pa.array(column.to_numpy(), from_pandas=True) for name, column in piece.items()}


def as_csv(table: pd.DataFrame) -> Iterator[str]:
    """Full precision, true and false in lower case, and an empty cell for a missing value."""
    for i, piece in enumerate(_pieces(table)):
        names = [re.sub(FORMULA, r"'\1", name) for name in piece]
        columns = [
            pc.replace_substring_regex(column, FORMULA, r"'\1") if pa.types.is_string(column.type) else column
            for column in piece.values()
        ]
        texts = [text for column in columns if pa.types.is_string(column.type) for text in column.unique().to_pylist()]
        quoting = "needed" if re.search('[,;"\r\n]', "".join(filter(None, names + texts))) else "none"
        sink = io.BytesIO()
        options = pyarrow.csv.WriteOptions(include_header=i == 0, quoting_style=quoting, quoting_header=quoting)
        pyarrow.csv.write_csv(pa.table(columns, names), sink, options)
        yield sink.getvalue().decode()


def as_json(table: pd.DataFrame) -> Iterator[str]:
    """A list of records, one a line, with null for a missing value."""
    for i, piece in enumerate(_pieces(table)):
        yield ("," if i else "[") + "\n" + ",\n".join(map(json.dumps, pa.table(piece).to_pylist()))
    yield "\n]\n"


def as_text(table: pd.DataFrame, columns: Sequence[str] | None = None) -> Iterator[str]:
    """Aligned columns. A measure with an `_mcse` twin is followed by it in brackets."""
    names = list(columns or table.columns)
    widths = [len(name) for name in names]
    for i, piece in enumerate(_pieces(table)):
        cells = []
        for name in names:
            texts = map(_text, piece[name].to_pylist())
            if f"{name}_mcse" in piece:
                errors = map(_text, piece[f"{name}_mcse"].to_pylist())
                cells.append([f"{text} ({error})" for text, error in zip(texts, errors, strict=True)])
            else:
                cells.append(list(texts))
        widths = [max(width, *map(len, column), 0) for width, column in zip(widths, cells, strict=True)]
        rows = [*([names] if i == 0 else []), *zip(*cells, strict=True)]
        yield "".join("  ".join(map(str.rjust, row, widths)) + "\n" for row in rows)


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if math.isclose(value, 0, abs_tol=1e-12) or abs(value) >= 5e-5 else f"{value:.0e}"
    return "-" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
