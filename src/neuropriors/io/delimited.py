"""A table in a text file, indexed by the row numbers that the user sees."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from io import BytesIO, TextIOWrapper
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes
from pandas.io.common import get_handle

from neuropriors.errors import InputError, reading, refuse_past
from neuropriors.io.cells import DECIMAL_COMMA, is_number, name_key
from neuropriors.io.rows import SAMPLE, NumberedRows, Rows, find_header, from_rows
from neuropriors.io.table import Table

MAX_TEXT_BYTES = 10**9  # unpacked
MAX_COLUMNS = 10**5
HEADER_SEARCH_CHARACTERS = 200_000
SEPARATORS = "\t;|, "  # last come those that also split a title, such as 'gain, loss'
COUNTER = re.compile(r"(trial|row|item|event)?s?(id|n|nr|no|num|number|idx|index)?")


def read_delimited(path: Path, wanted: Sequence[str]) -> Table:
    """The text in each cell of a file. Its separator is the one that best splits its header."""
    file = _text(path)
    lines = file.readlines(HEADER_SEARCH_CHARACTERS)
    starts = {separator: _start(lines, separator) for separator in SEPARATORS}
    separator, position = find_header(starts, wanted, path)
    header, *start = starts[separator][position:]
    refuse_past(len(header), MAX_COLUMNS, "columns", path)

    file.seek(0)
    # The empty line is the last row, unless a quote that was never closed swallows it.
    rows = islice(enumerate(_rows(chain(file, ["\n"]), separator), 1), position + 1, None)
    with reading(path, "a text table", faults=csv.Error):
        if not (first := list(islice(rows, SAMPLE))):
            raise InputError(f"{path} is damaged: a quote in its header is never closed.")
        sample = [row for _, row in first if any(row)]
        if are_named := _has_row_names(sample, header, wanted, separator, path):
            header = ["", *header]
        # With row names, or between spaces, a cell that is left out may move the rest along.
        exact = are_named or separator == " "
        checked = _checked(chain(first, rows), header, exact, separator, path)
        table = from_rows(str(path), header, checked, wanted)
    has_commas = any(re.fullmatch(DECIMAL_COMMA, cell) for row in start for cell in row)
    return replace(table, decimal_comma=separator == ";" and has_commas)


def _text(path: Path) -> TextIOWrapper:
    with (
        reading(path, "a text table"),
        get_handle(path.absolute(), "rb", compression="infer", is_text=False) as opened,
    ):
        opened.handle.seek(MAX_TEXT_BYTES)  # unpacks without keeping anything
        if opened.handle.read(1):
            raise InputError(
                f"{path} holds too much text: the limit is {MAX_TEXT_BYTES:,} bytes, unpacked. "
                "Save just the rows and columns that you need, as Parquet if they are many."
            )
        opened.handle.seek(0)
        data = opened.handle.read()
    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=np.inf)
    if not readings:
        raise InputError(f"{path} is not a table in UTF-8, UTF-16 or Windows-1252 text.")
    # Any UTF-8 is also Windows-1252, and the library can prefer that for a minus sign.
    text = min(readings, key=lambda each: each.encoding == "cp1252").output()
    # Files that were joined end to end have a byte-order mark each.
    return TextIOWrapper(BytesIO(text.replace("\ufeff".encode(), b"")), "utf-8")


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (f"{line.strip()}\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _start(lines: list[str], separator: str) -> Rows:
    """The first rows of a file, as far as they could be a header with this separator."""
    try:  # NumPy and MATLAB write a header as a comment.
        rows = list(_rows((re.sub(r"^[#%] +", "", line) for line in lines), separator))
    except csv.Error:  # the wrong separator makes a wide row one cell, past csv's limit
        return []
    if separator != " ":
        return rows
    # Any sentence splits at its spaces. R's row names add a cell to each row below the header.
    usual = np.median([len(row) for row in rows if row] or 0)
    return [row if 0 <= usual - len(row) <= 1 else [] for row in rows]


def _has_row_names(
    rows: Rows, header: list[str], wanted: Sequence[str], separator: str, path: Path
) -> bool:
    """Whether each row starts with a name that has no place in the header, as R writes them."""
    names = pd.Series([row[0] for row in rows])
    if len(rows) < 3 or set(map(len, rows)) != {len(header) + 1} or not names.is_unique:
        return False
    numbers = pd.to_numeric(names, errors="coerce")
    is_unnamed_count = numbers.diff().median() == 1 and not COUNTER.fullmatch(name_key(header[0]))
    if any(row[-1] for row in rows):  # between commas, a decimal comma adds a cell too
        return separator != "," or numbers.isna().all() or is_unnamed_count
    # Otherwise the last column may be empty, or each row may end in a separator.
    if is_unnamed_count and name_key(header[0]) not in map(name_key, wanted):
        raise InputError(
            f"Each row of {path} has a cell more than the header, so its first cell may be "
            f"{header[0]!r} or a row name, as R writes them. Name the first or the last column."
        )
    return is_unnamed_count


def _checked(
    rows: NumberedRows, header: list[str], exact: bool, separator: str, path: Path
) -> NumberedRows:
    """The rows at the header's width. Stops at one that does not fit, or has swallowed others."""
    named = max(position for position, name in enumerate(header, 1) if name.strip())
    width = len(header)
    for number, row in rows:
        if (exact and 0 < len(row) < named) or (len(row) > width and any(row[named:])):
            raise InputError(
                f"Row {number} of {path} has more cells than the header's {width}"
                f"{', or fewer' if exact else ''}. Name every column, put quotes round "
                f"any value that holds {separator!r}, and double a quote inside one."
            )
        if "\n" in "".join(row):
            lines = [line.split(separator) for line in separator.join(row[:named]).split("\n")]
            if any("\n" in cell and separator in cell for cell in row[:named]) and all(
                abs(len(line) - named) <= 1 and any(map(is_number, line)) for line in lines
            ):
                raise InputError(
                    f"In row {number} of {path}, a quote opens a cell that spans {len(lines)} "
                    "lines, which look like rows. Close the quote, or delete it."
                )
        yield number, row if len(row) == width else (row + [""] * width)[:width]
    if row:
        raise InputError(f"{path} is damaged: a quote in row {number} is never closed.")
