"""Tables as CSV, JSON or aligned text, in pieces, so that a long one is never held twice."""

import io
import json
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

PIECE = 50_000  # rows
FORMULA = re.compile(r"^([=+\-@\t\r])")  # a spreadsheet would run a cell that starts so; an apostrophe keeps it text
NEGATIVE = r"^-[0-9]*\.?[0-9]+$"  # which is only a number


def arrow(columns: Mapping[str, Any]) -> pa.Table:
    """A DataFrame or a dict of arrays as an Arrow table, with NaN as missing."""
    return pa.table({str(name): pa.array(np.asarray(column), from_pandas=True) for name, column in columns.items()})


def as_bytes(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write(table)
    return sink.getvalue().to_pybytes()


def _pieces(table: pd.DataFrame | pa.Table) -> Iterator[dict[str, pa.ChunkedArray]]:
    for start in range(0, max(len(table), 1), PIECE):
        piece = table.slice(start, PIECE) if isinstance(table, pa.Table) else arrow(table.iloc[start : start + PIECE])
        yield dict(zip(piece.column_names, piece.columns, strict=True))


def as_csv(table: pd.DataFrame | pa.Table) -> Iterator[str]:
    """Full precision, true and false in lower case, and an empty cell for a missing value."""
    for i, piece in enumerate(_pieces(table)):
        texts = list(piece)
        for name, column in piece.items():
            if pa.types.is_list(column.type):
                column = piece[name] = pa.array(list(map(_text, column.to_pylist())), pa.string())
            if pa.types.is_string(column.type):
                values = [text for text in column.unique().to_pylist() if text]
                texts += values
                if any(map(FORMULA.match, values)):
                    guarded = pc.replace_substring_regex(column, FORMULA.pattern, r"'\1")
                    piece[name] = pc.if_else(pc.match_substring_regex(column, NEGATIVE), column, guarded)
        names = [FORMULA.sub(r"'\1", name) for name in piece]
        quoting = "needed" if re.search('[,;"\r\n]', "".join(texts)) else "none"
        sink = io.BytesIO()
        options = pyarrow.csv.WriteOptions(include_header=i == 0, quoting_style=quoting, quoting_header=quoting)
        pyarrow.csv.write_csv(pa.table(list(piece.values()), names), sink, options)
        yield sink.getvalue().decode()


def csv_of(table: pd.DataFrame | Callable[[], pd.DataFrame]) -> bytes:
    return b"".join(piece.encode() for piece in as_csv(table() if callable(table) else table))


def as_json(table: pd.DataFrame | pa.Table) -> Iterator[str]:
    """A list of records, one a line, with null for a missing value."""
    for i, piece in enumerate(_pieces(table)):
        yield ("," if i else "[") + "\n" + ",\n".join(map(json.dumps, pa.table(piece).to_pylist()))
    yield "\n]\n"


def as_text(table: pd.DataFrame | pa.Table, columns: Sequence[str] | None = None) -> Iterator[str]:
    """Aligned columns. A measure with an `_mcse` twin is followed by it in brackets."""
    names = list(columns or next(_pieces(table[:0])))
    widths = [0 for _ in names]
    for i, piece in enumerate(_pieces(table)):
        cells = []
        for name in names:
            whole = name.endswith("_n")
            texts = list(map(_text, (piece[name].cast("int64") if whole else piece[name]).to_pylist()))
            if f"{name}_mcse" in piece:
                errors = map(_text, piece[f"{name}_mcse"].to_pylist())
                texts = [f"{text} ({error})" for text, error in zip(texts, errors, strict=True)]
            cells.append([name, *texts] if i == 0 else texts)
        widths = [max(width, *map(len, column)) for width, column in zip(widths, cells, strict=True)]
        yield "".join("  ".join(map(str.rjust, row, widths)) + "\n" for row in zip(*cells, strict=True))


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float):
        return f"{value:.4f}" if math.isclose(value, 0, abs_tol=1e-12) or abs(value) >= 5e-5 else f"{value:.0e}"
    return "-" if value is None else str(value)
