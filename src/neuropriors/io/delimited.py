"""A table in a text file, from its header down, indexed by the row numbers that the user sees."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes
from pandas.io.common import get_handle

from neuropriors.arrays import Array
from neuropriors.errors import InputError, reading
from neuropriors.io.cells import DECIMAL_COMMA, is_number, name_key
from neuropriors.io.table import Table

MAX_TEXT_BYTES = 10**9  # unpacked
MAX_COLUMNS = 10**5
HEADER_SEARCH_ROWS = 500
HEADER_SEARCH_CHARACTERS = 200_000
COUNTER = re.compile(r"(trial|row|item|event)?s?(id|n|nr|no|num|number|idx|index)?")

Rows = list[list[str]]


class Header(NamedTuple):
    """A row that may be the header. The greatest is the likeliest."""

    wanted_names: int = 0
    is_split: bool = False
    rows_as_wide: int = 0
    words: int = 0
    height: int = 0  # minus the row's position, so that the first of equals wins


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
    return max((header for header in headers if header.rows_as_wide >= least), default=Header())


def read_delimited(path: Path, wanted: Sequence[str]) -> Table:
    """The text in each cell of a file. Its separator is the one that best splits its header."""
    file = _text(path)
    lines = file.readlines(HEADER_SEARCH_CHARACTERS)[:HEADER_SEARCH_ROWS]
    if not "".join(lines).strip():
        raise InputError(f"{path} is empty.")
    splits = {separator: _split(lines, separator) for separator in ",\t;| "}
    headers = {each: find_header(rows, wanted, each == " ") for each, rows in splits.items()}
    separator = max(
        headers,
        key=lambda at: (headers[at].wanted_names, headers[at].is_split and at != " ", headers[at]),
    )
    header, rows = headers[separator], splits[separator][-headers[separator].height :]
    is_grid = header.is_split and header.rows_as_wide > max(2, sum(map(bool, rows)) / 2)
    if not (header.wanted_names or is_grid) or len(rows[0]) > MAX_COLUMNS:
        raise InputError(
            f"{path} is not a table: no row names the columns {', '.join(wanted)}. Give a file "
            f"with a header of up to {MAX_COLUMNS:,} names, and a row for each trial."
        )
    names, above = [name.strip() for name in rows[0]], 1 - header.height

    file.seek(0)
    with reading(path, "a text table"):
        widths = np.array(
            [len(row) if "".join(row).strip() else 0 for row in _rows(file, separator)]
        )
    widths = pd.Series(widths, range(1, len(widths) + 1))[above:]
    _refuse_misshapen(widths > len(names) + 100, len(names), separator, path)
    file.seek(0)
    for _ in zip(range(above), _rows(file, separator), strict=False):
        pass
    with reading(path, "a text table"):
        cells = pd.read_csv(
            file,
            sep=separator,
            names=range(widths.to_numpy().max(initial=len(names)) + 1),
            dtype="str",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        ).set_axis(widths.index)
    if file.seek(0) == 0 and sum(1 for _ in file) > above + len(widths):
        _refuse_swallowed_rows(cells, len(names), separator, path)
    if _has_row_names(cells[widths > 0], widths[widths > 0], names, wanted, separator, path):
        names = ["", *names]
    named = max((position + 1 for position, name in enumerate(names) if name), default=0)
    is_misshapen = (widths > len(names)) & (cells.iloc[:, named:] != "").any(axis=1)
    if separator == " ":  # an empty cell leaves no trace, and moves the rest along
        is_misshapen |= (widths > 0) & (widths < named)
    _refuse_misshapen(is_misshapen, len(names), separator, path)
    has_commas = any(re.fullmatch(DECIMAL_COMMA, cell) for row in rows for cell in row)
    cells = cells.iloc[:, : len(names)].set_axis(names, axis=1)
    return Table(str(path), cells, decimal_comma=separator == ";" and has_commas)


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


def _refuse_swallowed_rows(cells: pd.DataFrame, named: int, separator: str, path: Path) -> None:
    """Stop at a cell of several lines that look like rows, as a stray quote makes."""
    for row, texts in cells[cells.apply(lambda at: at.str.contains("\n")).any(axis=1)].iterrows():
        lines = [line.split(separator) for line in separator.join(texts[:named]).split("\n")]
        if any("\n" in text and separator in text for text in texts) and all(
            abs(len(line) - named) <= 1 and any(map(is_number, line)) for line in lines
        ):
            raise InputError(
                f"In row {row} of {path}, a quote opens a cell that spans {len(lines)} lines, "
                "which look like rows. Close the quote, or delete it."
            )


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
    is_unnamed_count = numbers.diff().median() == 1 and not COUNTER.fullmatch(name_key(names[0]))
    if (cells[len(names)] != "").any():  # between commas, a decimal comma adds a cell too
        return separator != "," or numbers.isna().all() or is_unnamed_count
    # Otherwise the last column may be empty, or each row may end in a separator.
    if is_unnamed_count and name_key(names[0]) not in map(name_key, wanted):
        raise InputError(
            f"Each row of {path} has a cell more than the header, so its first cell may be "
            f"{names[0]!r} or a row name, as R writes them. Name the first or the last column."
        )
    return is_unnamed_count


def _refuse_misshapen(is_misshapen: pd.Series, named: int, separator: str, path: Path) -> None:
    if is_misshapen.any():
        raise InputError(
            f"Row {is_misshapen.idxmax()} of {path} has more cells than the header's {named}"
            f"{', or fewer' if separator == ' ' else ''}. Name every column, put quotes round any "
            f"value that holds {separator!r}, and double a quote inside one."
        )


def _rows(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split(lines: list[str], separator: str) -> Rows:
    try:  # NumPy and MATLAB write a header as a comment.
        return list(_rows((re.sub(r"^[#%] +", "", line) for line in lines), separator))
    except csv.Error:  # the wrong separator makes a wide row one cell, past csv's limit
        return []
