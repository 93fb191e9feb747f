"""Read a table from whatever kind of file holds it."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from neuropriors.errors import InputError
from neuropriors.io import array_files, nwb
from neuropriors.io.cells import (
    UNCALCULATED,
    is_number,
    name_key,
)
from neuropriors.io.delimited import MAX_COLUMNS, read_delimited
from neuropriors.io.faults import explained, refuse_past
from neuropriors.io.rows import trial_rows
from neuropriors.io.table import Table
from neuropriors.io.workbooks import read_workbook

MAX_PARQUET_CELLS = 2 * 10**8
OLD_EXCEL = b"\xd0\xcf\x11\xe0"  # many programs also call tab-separated text .xls


def as_table(trials: pd.DataFrame | str | PathLike[str], wanted: Sequence[str]) -> Table:
    """The table in FILE[:KEY] or in a data frame, whose named index counts as a column."""
    if isinstance(trials, str | PathLike):
        path, key = array_files.split_key(trials)
        return read_table(path, wanted, key)
    if not isinstance(trials, pd.DataFrame):
        raise InputError(f"`trials` must be a DataFrame or a path, not {type(trials).__name__}.")
    named = [name for name in trials.index.names if name is not None and name not in trials]
    cells = trials.reset_index(named).reset_index(drop=True)
    cells = cells.set_axis([str(name).strip() for name in cells], axis=1)
    return Table("the table", cells)


def read_table(path: Path, wanted: Sequence[str], key: str = "") -> Table:
    """Read delimited text, a workbook, Parquet, or the trials in an NWB or an array file.

    `wanted` names some of its columns. They tell the header from any title above it, and the
    right sheet or struct from the others. `key` names a struct, or an NWB file's intervals.
    """
    name, suffix, decimal_comma = str(path), path.suffix.lower(), False
    with explained(path, f"a {suffix or 'CSV'} table"):
        if suffix == ".nwb":
            return _typed(name, nwb.read_intervals(path, key))
        if suffix in array_files.SUFFIXES or any(path.glob("*.npy")):
            return _typed(name, array_files.open_arrays(path).columns(wanted, key))
        if key:
            raise InputError(f"Can't read {path}:{key}. Only an NWB or array file takes a :NAME.")
        if suffix in {".parquet", ".parq", ".pq", ".pqt"}:
            return _typed(name, _parquet(path))
        with path.open("rb") as file:
            is_old_excel = file.read(4) == OLD_EXCEL
        if suffix in {".xlsx", ".xlsm", ".xlsb", ".ods"} or is_old_excel:
            cells, sheet = read_workbook(path, wanted)
            name += f" (sheet {sheet!r})" if sheet else ""
            formulas = frozenset(cells.columns[(cells == UNCALCULATED).any()].str.strip())
        else:
            (cells, decimal_comma), formulas = read_delimited(path, wanted), frozenset()
    cells.columns = [column.strip() for column in cells.columns]
    is_named = set(map(name_key, wanted)) & set(map(name_key, cells.columns))
    if not is_named and 2 * sum(map(is_number, cells.columns)) >= cells.shape[1]:
        raise InputError(f"{name} has no header. Add a first row that names its columns.")
    cells, notes = trial_rows(cells, name)
    return Table(name, cells, decimal_comma, notes=tuple(notes), uncalculated=formulas)


def _typed(name: str, cells: pd.DataFrame) -> Table:
    """Columns that have types of their own, and so no title, gaps or totals."""
    if cells.empty:
        raise InputError(f"{name} has no rows.")
    for position, dtype in enumerate(cells.dtypes):
        if dtype.kind in "OS" and dtype != "str" and dtype != "category":
            cells.isetitem(position, cells.iloc[:, position].map(_without_bytes))
    cells.index += 1
    return Table(name, cells.rename(columns=str.strip))


def _parquet(path: Path) -> pd.DataFrame:
    """Every stored column. A saved index is a column like any other."""
    import pyarrow.parquet

    with path.open("rb") as stream, pyarrow.parquet.ParquetFile(stream) as file:
        rows, columns = file.metadata.num_rows, file.metadata.num_columns
        refuse_past(columns, MAX_COLUMNS, "columns", path)
        refuse_past(rows * columns, MAX_PARQUET_CELLS, "cells", path)
        return file.read().to_pandas(ignore_metadata=True)


def _without_bytes(value: object) -> object:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else value
