"""A table in a spreadsheet, from its header down, indexed by its row numbers."""

import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from neuropriors.errors import InputError, did_you_mean, reading, refuse_past
from neuropriors.io.rows import Rows, find_header, from_rows
from neuropriors.io.table import Table

MAX_WORKBOOK_BYTES = 10**8  # unzipped
MAX_SHEET_CELLS = 3 * 10**6
OLD_EXCEL = b"\xd0\xcf\x11\xe0"  # many programs also call tab-separated text .xls
# Cells in a sheet's XML: with any content; with a formula but no value; with an error.
FILLED = re.compile(r'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/)')
UNCALCULATED = re.compile(
    r'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
ERROR = re.compile(r'<c r="([A-Z]+)(\d+)"[^>]*t="e"[^>]*>(?:<f[^>]*>(?:[^<]*</f>)?)?<v>([^<]*)')


def is_workbook(path: Path) -> bool:
    """Whether a file is one of Excel's or OpenDocument's."""
    with reading(path, "a table"), path.open("rb") as file:
        is_old_excel = file.read(4) == OLD_EXCEL
    return is_old_excel or path.suffix.lower() in {".xlsx", ".xlsm", ".xlsb", ".ods"}


def read_workbook(path: Path, wanted: Sequence[str], title: str) -> Table:
    """The sheet with this title, or else the first visible one that names the wanted columns."""
    with reading(path, f"a {path.suffix} table"):
        markup = _markup(path)
    for text in markup.values():  # calamine lays out every cell up to the furthest that is filled
        letters, numbers = zip(*FILLED.findall(text) or [("A", "1")], strict=True)
        cells = max(map(int, numbers)) * (max(map(_column, set(letters))) + 1)
        refuse_past(cells, MAX_SHEET_CELLS, "cells in a sheet", path)
    with reading(path, f"a {path.suffix} table"), CalamineWorkbook.from_path(path) as book:
        if title and title not in book.sheet_names:
            hint = did_you_mean(title, book.sheet_names)
            raise InputError(f"{path} has no sheet {title!r}. {hint}")
        shown = [at.name for at in book.sheets_metadata if at.visible == SheetVisibleEnum.Visible]
        found = [book.get_sheet_by_name(name) for name in ([title] if title else shown)]
    sheets = {sheet.name: _rows(sheet, path) for sheet in found if sheet.height}
    title, position = find_header(sheets, wanted, path)
    rows, header = sheets[title], sheets[title][position]
    # To calamine, an error and a formula that was never calculated are both empty cells.
    for letters, row, error in ERROR.findall(markup.get(title, "")):
        rows[int(row) - 1][_column(letters)] = error
    unusable = {
        header[_column(letters)].strip(): f"holds a formula with no stored value, in row {row} "
        f"(cell {letters}{row}). Open the file in a spreadsheet and save it again."
        for letters, row in reversed(UNCALCULATED.findall(markup.get(title, "")))
        if _column(letters) < len(header) and int(row) > position + 1
    }
    others = [f"{path}:{other}" for other in sheets if other != title]
    name = f"{path} (sheet {title!r})" if others else str(path)
    table = from_rows(name, header, enumerate(rows[position + 1 :], position + 2), wanted)
    notes = [f"The table is {name}, and not {', '.join(others[:3])}."] if others else []
    return replace(table, notes=(*notes, *table.notes), unusable=unusable)


def _markup(path: Path) -> dict[str, str]:
    """The XML of each sheet of an .xlsx file, by its title. Other kinds of workbook have none."""
    if path.suffix.lower() == ".xls":
        refuse_past(path.stat().st_size, MAX_WORKBOOK_BYTES, "bytes", path)
        return {}
    with zipfile.ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist())
        refuse_past(size, MAX_WORKBOOK_BYTES, "bytes when unzipped", path)
        if "xl/workbook.xml" not in archive.namelist():
            return {}
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        parts = {at.get("Id"): re.sub("^(/?xl/)?", "xl/", at.attrib["Target"]) for at in links}
        return {
            sheet.attrib["name"]: archive.read(parts[link]).decode()
            for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(
                "*/{*}sheet"
            )
            for key, link in sheet.items()
            if key.endswith("}id")
        }


def _column(letters: str) -> int:
    """A column's position: 0 for A, and 26 for AA."""
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters))) - 1


def _rows(sheet: CalamineSheet, path: Path) -> Rows:
    size = (sheet.total_height + 1) * (sheet.total_width + 1)
    refuse_past(size, MAX_SHEET_CELLS, "cells in a sheet", path)
    rows = [
        [str(value).removesuffix(".0") if isinstance(value, float) else str(value) for value in row]
        for row in sheet.to_python(skip_empty_area=False)
    ]
    # A label merged down several rows belongs to each, but is stored in the first alone.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows
