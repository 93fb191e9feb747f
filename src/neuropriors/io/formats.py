"""The cells of a CSV, TSV, Parquet or xlsx file, from its header down.

Each reader returns a DataFrame whose index holds the row numbers that the user sees in the file.
"""

import csv
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from neuropriors.errors import InputError
from neuropriors.io.cells import DECIMAL_COMMA, name_key

MAX_TEXT_BYTES = 10**9
MAX_PARQUET_CELLS = 2 * 10**8
MAX_WORKBOOK_BYTES = 10**8  # unzipped
MAX_SHEET_CELLS = 3 * 10**6
MAX_COLUMNS = 10**5
HEADER_SEARCH_ROWS = 500
HEADER_SEARCH_CHARACTERS = 200_000

Rows = list[list[str]]


@dataclass(frozen=True, order=True)
class Header:
    """A row that may be the header. The greatest is the likeliest."""

    wanted_names: int
    is_split: bool
    rows_as_wide: int
    words: int
    height: int  # minus the row's position, so that the first of equals wins


def find_header(rows: Rows, wanted: Sequence[str]) -> Header:
    """The row that names most of the wanted columns, or failing that looks most like a header."""
    keys = {name_key(name) for name in wanted}
    widths = Counter(len(row) for row in rows)
    return max(
        (
            Header(
                wanted_names=len(keys.intersection(map(name_key, set(row)))),
                is_split=len(row) > 1,
                rows_as_wide=widths[len(row)],
                words=sum(cell.strip()[:1].isalpha() for cell in row),
                height=-position,
            )
            for position, row in enumerate(rows)
        ),
        default=Header(0, False, 0, 0, 0),
    )


def read_delimited(path: Path, wanted: Sequence[str]) -> tuple[pd.DataFrame, bool]:
    """The text in a file split by commas, tabs or semicolons, and whether it writes 0,5."""
    _refuse_past(path.stat().st_size, MAX_TEXT_BYTES, "bytes", path)
    with path.open(encoding="utf-8-sig") as file:
        lines = file.readlines(HEADER_SEARCH_CHARACTERS)[:HEADER_SEARCH_ROWS]
        if not "".join(lines).strip():
            raise InputError(f"{path} is empty.")
        splits = {separator: _split(lines, separator) for separator in ",\t;"}
        headers = {separator: find_header(rows, wanted) for separator, rows in splits.items()}
        separator = max(headers, key=headers.__getitem__)
        header, rows = headers[separator], splits[separator][-headers[separator].height :]
        is_grid = header.is_split and header.rows_as_wide > max(1, sum(map(bool, rows)) / 2)
        if not (header.wanted_names or is_grid):
            raise InputError(
                f"{path} is not a table: no row names the columns {', '.join(wanted)}. "
                "Give a CSV, TSV, Parquet or xlsx file with a header and a row for each trial."
            )
        names, first_row = rows[0], 2 - header.height
        _refuse_past(len(names), MAX_COLUMNS, "columns", path)
        file.seek(0)
        list(islice(_reader(file, separator), first_row - 1))
        cells, long_row = _read_body(file, separator, len(names), max(map(len, rows)))
    if long_row is not None:
        raise InputError(
            f"Row {first_row + long_row} of {path} has more cells than the header's {len(names)}. "
            f"Name every column, and put quotes round any value that holds {separator!r}."
        )
    cells.index += first_row
    decimal_comma = separator == ";" and any(
        re.fullmatch(DECIMAL_COMMA, cell) for row in rows for cell in row
    )
    return cells.set_axis(names, axis=1), decimal_comma


def read_parquet(path: Path) -> pd.DataFrame:
    """Every stored column, with its own type. A saved index is a column like any other."""
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        rows, columns = file.metadata.num_rows, file.metadata.num_columns
        _refuse_past(columns, MAX_COLUMNS, "columns", path)
        _refuse_past(rows * columns, MAX_PARQUET_CELLS, "cells", path)
        cells = file.read().to_pandas(ignore_metadata=True)
    for position, dtype in enumerate(cells.dtypes):
        if dtype == "object":
            cells.isetitem(position, cells.iloc[:, position].map(_without_bytes))
    cells.index += 1
    return cells


def read_workbook(path: Path, wanted: Sequence[str]) -> tuple[pd.DataFrame, str | None]:
    """The text in the first sheet that has the wanted columns, and its name if there are others."""
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist())
    _refuse_past(size, MAX_WORKBOOK_BYTES, "bytes when unzipped", path)
    with warnings.catch_warnings(action="ignore"):  # they concern styles, which we don't read
        book = openpyxl.load_workbook(path, data_only=True)
    sheets = {sheet.title: rows for sheet in book.worksheets if (rows := _sheet_rows(sheet, path))}
    if not sheets:
        raise InputError(f"{path} is empty.")
    headers = {
        title: find_header(rows[:HEADER_SEARCH_ROWS], wanted) for title, rows in sheets.items()
    }
    title = max(headers, key=lambda title: headers[title].wanted_names)
    names, *rows = sheets[title][-headers[title].height :]
    cells = pd.DataFrame(rows, columns=names, dtype="str")
    cells.index += 2 - headers[title].height
    return cells, title if len(sheets) > 1 else None


def _read_body(
    file: TextIO, separator: str, named: int, widest: int
) -> tuple[pd.DataFrame, int | None]:
    """The cells in the named columns, and the position of any row that has text beyond them."""
    try:
        cells = pd.read_csv(
            file,
            sep=separator,
            names=range(widest + 1),  # one to spare, for a trailing separator further down
            dtype="str",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            return pd.DataFrame(), int(line[1]) - 1
        raise
    is_long = (cells.iloc[:, named:] != "").any(axis=1)
    return cells.iloc[:, :named], is_long.idxmax() if is_long.any() else None


def _sheet_rows(sheet: Any, path: Path) -> Rows:
    _refuse_past(sheet.max_row * sheet.max_column, MAX_SHEET_CELLS, "cells in a sheet", path)
    rows = [["" if value is None else str(value) for value in row] for row in sheet.values]
    # A label merged down several rows belongs to each, but is stored in the first alone.
    for merged in sheet.merged_cells.ranges:
        for row in rows[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    return rows


def _without_bytes(value: object) -> object:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else value


def _reader(lines: Any, separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split(lines: list[str], separator: str) -> Rows:
    try:
        return list(_reader(lines, separator))
    except csv.Error:  # the wrong separator makes a wide row one cell, past csv's limit
        return []


def _refuse_past(size: int, limit: int, unit: str, path: Path) -> None:
    if size > limit:
        raise InputError(
            f"{path} has {size:,} {unit}, and the limit is {limit:,}. "
            "Save just the rows and columns that you need, as Parquet if they are many."
        )
