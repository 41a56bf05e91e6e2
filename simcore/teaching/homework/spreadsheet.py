"""The rows of a CSV file, however a spreadsheet or a form saved it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer

from simcore.core.inputs import InputError, quote
from simcore.teaching.homework.ids import folded

LARGEST_FILE = 10 * 2**20
MOST_ROWS, MOST_COLUMNS = 20_000, 500
TOP = 30  # rows in which the header is looked for
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods, .zip and .xls begin

# Headings of a column of ids, the surest first.
ID_HEADINGS = (
    r".*\b(student|candidate|matric\w*|registration|university)('?s)? ?(id|number|no|nr|code)\b.*|matri[ck]\w*"
    r"|sis \w+ id",  # in Canvas, whose own ID students never see
    r"(.* )?(id|user ?(id|name)|net ?id|login|seed)( number| no)?",
    r"(.* )?e ?mail( address)?",
    r"(.* )?identifier",  # in Moodle, a number that students never see
    r"students?",
)

Row = tuple[int, list[str]]  # its line, and its cells


@dataclass(frozen=True)
class Table:
    rows: list[Row]  # none is blank, and all are as wide as the widest
    delimiter: str


def content_of(path: Path, largest: int = LARGEST_FILE) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(largest + 1)
    except OSError as error:
        raise InputError(f"{quote(path.name)} cannot be read: {error.strerror}.") from None
    if len(content) > largest:
        raise InputError(f"{quote(path.name)} is too large: the limit is {largest // 2**10:,} KB.")
    return content


def table_in(content: bytes, name: str, is_header: Callable[[list[str]], bool]) -> Table:
    """The delimiter is the one that gives a header, and then the most rows of equal width."""
    if content.startswith(WORKBOOKS):
        raise InputError(f"{quote(name)} is a workbook or an archive. Save a workbook as CSV, and unpack an archive.")
    readings = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    text = min(readings, key=lambda each: each.encoding == "cp1252", default=None)  # its best can read − as âˆ’
    if text is None or "\0" in str(text):
        raise InputError(f"{quote(name)} is not text that can be read. Save it as CSV, in UTF-8.")

    def reader(delimiter: str, strict: bool) -> Any:
        return csv.reader(io.StringIO(str(text), None), delimiter=delimiter, skipinitialspace=True, strict=strict)

    def fit(delimiter: str) -> tuple[bool, int]:
        with suppress(csv.Error):
            split = [cells for cells in islice(reader(delimiter, strict=False), 500) if 1 < len(cells) <= MOST_COLUMNS]
            return any(map(is_header, split[:TOP])), max(Counter(map(len, split)).values(), default=0)
        return False, 0

    delimiter = max("\t;,", key=fit)
    source, line = reader(delimiter, strict=True), 1
    rows: list[Row] = []
    try:
        for cells in source:
            if "".join(cells).strip() and not (line == 1 and cells[0].startswith("sep=")):  # a hint to Excel
                rows.append((line, [cell.strip() for cell in cells]))
            line = source.line_num + 1
            if len(rows) > MOST_ROWS or len(cells) > MOST_COLUMNS:
                raise InputError(f"{quote(name)} is past the limit of {MOST_ROWS:,} rows or {MOST_COLUMNS} columns.")
    except csv.Error:
        raise InputError(f"{quote(name)}, line {line}: a quotation mark is out of place or never closed.") from None
    width = max((len(cells) for _, cells in rows), default=0)
    return Table([(line, cells + [""] * (width - len(cells))) for line, cells in rows], delimiter)


def heading(cell: str) -> str:
    """In lower case, with a space for any punctuation, and without a remark in brackets."""
    return " ".join(re.findall(r"[^\W_]+(?:'s)?", re.sub(r"\(.*?\)", "", folded(cell[:200]))))


def id_rank(cell: str) -> int:
    """How surely a heading is that of the students' ids. 0 if it is not."""
    words = heading(cell)
    return next((len(ID_HEADINGS) - i for i, each in enumerate(ID_HEADINGS) if re.fullmatch(each, words)), 0)


def column(rows: Sequence[Row], place: int) -> list[str]:
    return [cells[place] for _, cells in rows]
