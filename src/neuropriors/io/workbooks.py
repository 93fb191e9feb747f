"""The cells of a spreadsheet, from its header down, indexed by their row numbers."""

import warnings
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from neuropriors.errors import InputError
from neuropriors.io.cells import UNCALCULATED
from neuropriors.io.delimited import HEADER_SEARCH_ROWS, Rows, find_header
from neuropriors.io.faults import refuse_past

MAX_WORKBOOK_BYTES = 10**8  # unzipped
MAX_SHEET_CELLS = 3 * 10**6


def read_workbook(path: Path, wanted: Sequence[str]) -> tuple[pd.DataFrame, str | None]:
    """The text in the first sheet that has the wanted columns, and its name if there are others."""
    size = path.stat().st_size
    if path.suffix.lower() != ".xls":
        with zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
    refuse_past(size, MAX_WORKBOOK_BYTES, "bytes when unzipped", path)
    read = _xlsx_sheets if path.suffix.lower() in {".xlsx", ".xlsm"} else _other_sheets
    sheets = {title: rows for title, rows in read(path) if rows}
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


def _xlsx_sheets(path: Path) -> Iterable[tuple[str, Rows]]:
    """By openpyxl, since calamine can't tell a formula that was never calculated from a blank."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # they concern styles, which we don't read
        values, formulas = (openpyxl.load_workbook(path, data_only=only) for only in (True, False))
    for sheet in values.worksheets:
        refuse_past(sheet.max_row * sheet.max_column, MAX_SHEET_CELLS, "cells in a sheet", path)
        rows = [["" if value is None else str(value) for value in row] for row in sheet.values]
        for row in formulas[sheet.title].iter_rows():
            for cell in row:
                stored = sheet[cell.coordinate] if cell.data_type == "f" else None
                if stored and stored.value is None and stored.data_type == "n":
                    rows[cell.row - 1][cell.column - 1] = UNCALCULATED
        spans = [(at.min_row - 1, at.max_row - 1, at.min_col - 1) for at in sheet.merged_cells]
        yield sheet.title, _unmerged(rows, spans)


def _other_sheets(path: Path) -> Iterable[tuple[str, Rows]]:
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_path(path) as book:
        for sheet in map(book.get_sheet_by_name, book.sheet_names):
            cells = (sheet.total_height + 1) * (sheet.total_width + 1)
            refuse_past(cells, MAX_SHEET_CELLS, "cells in a sheet", path)
            rows = [
                [str(value).removesuffix(".0" * isinstance(value, float)) for value in row]
                for row in sheet.to_python(skip_empty_area=False)
            ]
            spans = [(top, end, at) for (top, at), (end, _) in sheet.merged_cell_ranges or []]
            yield sheet.name, _unmerged(rows, spans)


def _unmerged(rows: Rows, spans: list[tuple[int, int, int]]) -> Rows:
    """A label merged down several rows belongs to each, but is stored in the first alone."""
    for top, bottom, column in spans:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows
