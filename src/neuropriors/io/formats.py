"""Read a table from whatever holds it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from glob import escape
from pathlib import Path
from typing import Any

import pandas as pd

from neuropriors.errors import InputError, reading, refuse_past
from neuropriors.inputs import is_path
from neuropriors.io import array_files, nwb
from neuropriors.io.cells import name_key, show_value
from neuropriors.io.delimited import MAX_COLUMNS, read_delimited
from neuropriors.io.signals import is_pynapple, on_one_clock, seconds_of
from neuropriors.io.table import Table
from neuropriors.io.workbooks import is_workbook, read_workbook

MAX_PARQUET_CELLS = 2 * 10**8


def as_table(trials: Any, wanted: Sequence[str], time: str | None = None) -> Table:
    """The table in FILE[:KEY], in a data frame or in pynapple's objects.

    Its rows are samples in time if `time` names a column, or if it is indexed by time.
    """
    series = {"value": trials} if is_pynapple(trials) else trials
    if is_path(trials):
        path, key = array_files.split_key(trials)
        table = read_table(path, wanted, key)
    elif isinstance(trials, pd.DataFrame):
        table = _from_frame("the table", trials, first_row=0)
    elif hasattr(trials, "tot_length"):  # an IntervalSet, whose metadata are the variables
        table = _from_frame("the intervals", trials.as_dataframe(), first_row=0)
    elif isinstance(series, Mapping) and series and all(map(is_pynapple, series.values())):
        table = _from_frame("the samples", on_one_clock(series), first_row=0)
    else:
        raise InputError(f"`trials` must be a DataFrame or a path, not {type(trials).__name__}.")
    if time is None or (table.clock and not table.has(time)):
        return table
    return replace(table, clock=(table.find(time),))


def read_table(path: Path, wanted: Sequence[str], key: str = "") -> Table:
    """Read delimited text, a workbook, Parquet, or the trials in an NWB or an array file.

    `wanted` names some of its columns. They tell the header from any title above it, and the
    right sheet or struct from the others. `key` names a sheet, a struct or an NWB file's intervals.
    """
    suffix = path.suffix.lower()
    if nwb.is_nwb(path):
        cells, unusable = nwb.read_rows(path, wanted, key)
        return replace(_from_frame(str(path), cells), unusable=unusable)
    if suffix in array_files.SUFFIXES or any(path.glob("*.npy")):
        return _from_frame(str(path), array_files.open_arrays(path).columns(wanted, key))
    if is_workbook(path):
        return read_workbook(path, wanted, key)
    if key:
        raise InputError(f"Can't read {path}:{key}. A {suffix} file has no parts to name.")
    if suffix in {".parquet", ".parq", ".pq", ".pqt"}:
        latest = max(path.parent.glob(f"#*#/{escape(path.name)}"), default=path)  # as ALF has it
        notes = () if latest == path else (f"The table is the latest revision, {latest}.",)
        return replace(_from_frame(str(latest), _parquet(latest)), notes=notes)
    return read_delimited(path, wanted)


def _from_frame(name: str, frame: pd.DataFrame, first_row: int = 1) -> Table:
    """Columns that have types of their own. A named index, or one of times, is a column too."""
    if frame.empty:
        raise InputError(f"{name} has no rows.")
    clock: tuple[str, ...] = ()
    label = "time" if frame.index.name is None else str(frame.index.name).strip()
    is_time = re.fullmatch("t|(time|sec).*", name_key(label)) and label not in frame
    if is_time and (seconds := seconds_of(frame.index)) is not None:
        frame, clock = frame.set_axis(pd.Index(seconds, name=label)), (label,)
    named = [level for level in frame.index.names if level is not None and level not in frame]
    cells = frame.reset_index(named).set_axis(range(first_row, first_row + len(frame)))
    for position, dtype in enumerate(cells.dtypes):
        if dtype.kind == "m":
            cells.isetitem(position, cells.iloc[:, position].dt.total_seconds())
        elif dtype == object or dtype.kind == "S":  # noqa: E721 (a pandas dtype)
            cells.isetitem(position, cells.iloc[:, position].map(show_value).astype("str"))
    return Table(name, cells.set_axis([str(each).strip() for each in cells], axis=1), clock=clock)


def _parquet(path: Path) -> pd.DataFrame:
    import pyarrow.parquet

    with reading(path, f"a {path.suffix} table"), path.open("rb") as stream:
        file = pyarrow.parquet.ParquetFile(stream)
        rows, columns = file.metadata.num_rows, file.metadata.num_columns
        refuse_past(columns, MAX_COLUMNS, "columns", path)
        refuse_past(rows * columns, MAX_PARQUET_CELLS, "cells", path)
        return file.read().to_pandas()
