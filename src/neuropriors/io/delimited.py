"""The cells of a text file, from its header down, indexed by the row numbers that the user sees."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes
from pandas.io.common import get_handle

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.io.cells import COUNTER, DECIMAL_COMMA, is_number, name_key
from neuropriors.io.faults import refuse_past

MAX_TEXT_BYTES = 10**9  # unpacked
MAX_COLUMNS = 10**5
HEADER_SEARCH_ROWS = 500
HEADER_SEARCH_CHARACTERS = 200_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = ",\t;| "

Rows = list[list[str]]


@dataclass(frozen=True, order=True)
class Header:
    """A row that may be the header. The greatest is the likeliest."""

    wanted_names: int
    is_split: bool
    rows_as_wide: int
    words: int
    height: int  # minus the row's position, so that the first of equals wins


def find_header(rows: Rows, wanted: Sequence[str], spaced: bool = False) -> Header:
    """The row that names most of the wanted columns, or failing that looks most like a header."""
    keys, widths = {name_key(name) for name in wanted}, Counter(map(len, rows))
    headers = (
        Header(
            wanted_names=len(keys.intersection(map(name_key, set(row)))),
            is_split=len(row) > 1,
            rows_as_wide=max(widths[len(row)], widths[len(row) + 1]),  # R's row names add a cell
            words=sum(cell.strip()[:1].isalpha() for cell in row),
            height=-position,
        )
        for position, row in enumerate(rows)
    )
    # Any sentence splits at its spaces, so only a row as wide as most others counts.
    least = (len(rows) - widths[0]) / 2 if spaced else 0
    likely = (header for header in headers if header.rows_as_wide >= least)
    return max(likely, default=Header(0, False, 0, 0, 0))


def read_delimited(path: Path, wanted: Sequence[str]) -> tuple[pd.DataFrame, bool]:
    """The text in each cell of a file, and whether it writes 0,5."""
    file = _text(path)
    lines = file.readlines(HEADER_SEARCH_CHARACTERS)[:HEADER_SEARCH_ROWS]
    if not "".join(lines).strip():
        raise InputError(f"{path} is empty.")
    splits = {separator: _split(lines, separator) for separator in SEPARATORS}
    headers = {each: find_header(rows, wanted, each == " ") for each, rows in splits.items()}
    separator = max(
        headers,
        key=lambda each: (
            headers[each].wanted_names,
            headers[each].is_split and each != " ",
            headers[each],
        ),
    )
    header, rows = headers[separator], splits[separator][-headers[separator].height :]
    is_grid = header.is_split and header.rows_as_wide > max(2, sum(map(bool, rows)) / 2)
    if not (header.wanted_names or is_grid):
        raise InputError(
            f"{path} is not a table: no row names the columns {', '.join(wanted)}. "
            "Give a file with a header and a row for each trial."
        )
    names, first_row = rows[0], 2 - header.height
    refuse_past(len(names), MAX_COLUMNS, "columns", path)

    def body() -> TextIOWrapper:
        file.seek(0)
        list(islice(_reader(file, separator), first_row - 1))
        return file

    widths = _widths(body(), separator, len(names), first_row, path)
    if widths.max(initial=0) > (most := max(len(names), *map(len, rows)) + 1):
        raise _misshapen(first_row + int(np.argmax(widths > most)), len(names), separator, path)
    cells = pd.read_csv(
        body(),
        sep=separator,
        names=range(most),
        dtype="str",
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
    )
    cells.index += first_row
    if _has_row_names(cells[widths > 0], widths[widths > 0], names, wanted, separator, path):
        names = ["", *names]
    named = max((position + 1 for position, name in enumerate(names) if name), default=0)
    is_misshapen = (widths > len(names)) & (cells.iloc[:, named:] != "").any(axis=1)
    if separator == " ":  # an empty cell leaves no trace, and moves the rest along
        is_misshapen |= (widths > 0) & (widths < named)
    if is_misshapen.any():
        raise _misshapen(is_misshapen.idxmax(), len(names), separator, path)
    decimal_comma = separator == ";" and any(
        re.fullmatch(DECIMAL_COMMA, cell) for row in rows for cell in row
    )
    return cells.iloc[:, : len(names)].set_axis(names, axis=1), decimal_comma


def _text(path: Path) -> TextIOWrapper:
    with get_handle(path.absolute(), "rb", compression="infer", is_text=False) as opened:
        opened.handle.seek(MAX_TEXT_BYTES)  # unpacks without keeping anything
        if opened.handle.read(1):
            raise InputError(
                f"{path} holds too much text: the limit is {MAX_TEXT_BYTES:,} bytes, unpacked. "
                "Save just the rows and columns that you need, as Parquet if they are many."
            )
        opened.handle.seek(0)
        readings = from_bytes(opened.handle.read(), cp_isolation=ENCODINGS, threshold=np.inf)
    if not readings:
        raise InputError(f"{path} is not a table in UTF-8, UTF-16 or Windows-1252 text.")
    # Any UTF-8 is also Windows-1252, and the library can prefer that for a minus sign.
    text = min(readings, key=lambda reading: reading.encoding == "cp1252").output()
    # Files that were joined end to end have a byte-order mark each.
    return TextIOWrapper(BytesIO(text.replace("\ufeff".encode(), b"")), "utf-8")


def _widths(body: TextIOWrapper, separator: str, named: int, first_row: int, path: Path) -> Array:
    """The number of cells in each row. Stops where a stray quote has swallowed rows."""
    reader, lines = _reader(body, separator), 0
    widths: list[int] = []
    for row in reader:
        lines += 1
        if reader.line_num > lines:
            joined = separator.join(row).split("\n")
            swallowed = any("\n" in cell and separator in cell for cell in row)
            if swallowed and all(
                abs(line.count(separator) + 1 - named) <= 1
                and any(map(is_number, line.split(separator)))
                for line in joined
            ):
                raise InputError(
                    f"In row {first_row + len(widths)} of {path}, a quote opens a cell that spans "
                    f"{len(joined)} lines, which look like rows. Close the quote, or delete it."
                )
            lines = reader.line_num
        widths.append(len(row) if "".join(row).strip() else 0)
    return np.array(widths, dtype=int)


def _has_row_names(
    cells: pd.DataFrame,
    widths: Array,
    names: list[str],
    wanted: Sequence[str],
    separator: str,
    path: Path,
) -> bool:
    """Whether each row starts with a name that has no place in the header, as R writes them."""
    if len(cells) < 3 or (widths != len(names) + 1).any() or not cells[0].is_unique:
        return False
    numbers = pd.to_numeric(cells[0], errors="coerce")
    is_serial = numbers.diff().median() == 1
    if (cells[len(names)] != "").any():  # between commas, a decimal comma adds a cell too
        return (
            separator != ","
            or numbers.isna().all()
            or (is_serial and not COUNTER.fullmatch(name_key(names[0])))
        )
    # Otherwise the last column may be empty, or each row may end in a separator.
    if not is_serial or COUNTER.fullmatch(name_key(names[0])):
        return False
    if name_key(names[0]) not in map(name_key, wanted):
        raise InputError(
            f"Each row of {path} has a cell more than the header, so its first cell may be "
            f"{names[0]!r} or a row name, as R writes them. Name the first or the last column."
        )
    return True


def _misshapen(row: int, named: int, separator: str, path: Path) -> InputError:
    return InputError(
        f"Row {row} of {path} has more cells than the header's {named}"
        f"{', or fewer' * (separator == ' ')}. Name every column, put quotes round any value that "
        f"holds {separator!r}, and double a quote inside one."
    )


def _reader(lines: Any, separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split(lines: list[str], separator: str) -> Rows:
    # NumPy and MATLAB write a header as a comment.
    lines = [re.sub(r"^[#%] +", "", line) for line in lines]
    try:
        return list(_reader(lines, separator))
    except csv.Error:  # the wrong separator makes a wide row one cell, past csv's limit
        return []
