"""Read a table from whatever holds it, and tell its trials from its other rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from glob import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError, reading, refuse_past
from neuropriors.inputs import is_path
from neuropriors.io import array_files, nwb
from neuropriors.io.cells import MISSING_AMONG_NUMBERS, as_text, is_number, name_key, show_value
from neuropriors.io.delimited import MAX_COLUMNS, read_delimited
from neuropriors.io.signals import is_pynapple, on_one_clock, seconds_of
from neuropriors.io.table import Table
from neuropriors.io.workbooks import is_workbook, read_workbook

MAX_PARQUET_CELLS = 2 * 10**8
SUMMARY = r"(?i)((.* )?(sub-?)?totals?( .*)?|sums?|means?|averages?|avg|median|sd|std|sem)[:.]?"
# What a table's rows are like is judged from this many of its rows and columns.
SAMPLE = 200


def as_table(trials: Any, wanted: Sequence[str], time: str | None = None) -> Table:
    """The table in FILE[:KEY], in a data frame or in pynapple's objects.

    Its rows are samples in time if `time` names a column, or if it is indexed by time.
    """
    if is_path(trials):
        path, key = array_files.split_key(trials)
        table = read_table(path, wanted, key)
    elif isinstance(trials, pd.DataFrame):
        table = _from_frame("the table", trials, first_row=0)
    elif hasattr(trials, "tot_length"):  # an IntervalSet, whose metadata are the variables
        table = _from_frame("the intervals", trials.as_dataframe(), first_row=0)
    elif is_pynapple(trials):
        table = _from_frame("the samples", on_one_clock({"value": trials}), first_row=0)
    elif isinstance(trials, Mapping) and trials and all(map(is_pynapple, trials.values())):
        table = _from_frame("the samples", on_one_clock(trials), first_row=0)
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
        return _without_other_rows(read_workbook(path, wanted, key), wanted)
    if key:
        raise InputError(f"Can't read {path}:{key}. A {suffix} file has no parts to name.")
    if suffix in {".parquet", ".parq", ".pq", ".pqt"}:
        latest = max(path.parent.glob(f"#*#/{escape(path.name)}"), default=path)  # as ALF has it
        notes = () if latest == path else (f"The table is the latest revision, {latest}.",)
        return replace(_from_frame(str(latest), _parquet(latest)), notes=notes)
    return _without_other_rows(read_delimited(path, wanted), wanted)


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


def _without_other_rows(table: Table, wanted: Sequence[str]) -> Table:
    """Text without its empty rows, its repeated headers, and a row of units or of totals."""
    cells, name = table.cells, table.name
    if not any(map(table.has, wanted)) and 2 * sum(map(is_number, cells)) >= cells.shape[1]:
        raise InputError(f"{name} has no header. Add a first row that names its columns.")
    # Files that were joined end to end repeat their header.
    cells = cells[~(_rows_equal(cells, [""] * cells.shape[1]) | _rows_equal(cells, cells.columns))]
    if cells.empty:
        raise InputError(f"{name} has no rows below its header.")
    head = cells.iloc[:SAMPLE, :SAMPLE]
    is_numeric = head.map(is_number).to_numpy().mean(axis=0) > 0.5
    _refuse_second_table(cells, name)
    is_wanted = name_key(cells.columns[0]) in map(name_key, wanted)
    others = dict.fromkeys(_summaries(cells, is_numeric, is_wanted), "a summary of other rows")
    is_word = ~as_text(head.iloc[0]).str.lower().isin(MISSING_AMONG_NUMBERS).to_numpy()
    is_new = (head.iloc[1:] != head.iloc[0]).all().to_numpy()
    if (is_word & is_numeric).any() and is_new[is_word].all():
        others |= {} if head.iloc[0].map(is_number).any() else {cells.index[0]: "a row of units"}
    notes = tuple(
        f"Row {row} of {name} is left out as {kind}: "
        f"{', '.join(filter(None, cells.loc[row].iloc[:4]))!r}."
        for row, kind in sorted(others.items())
    )
    if len(notes) > 4:
        notes = (*notes[:3], f"So are {len(notes) - 3:,} more rows.")
    return replace(table, cells=cells.drop(index=list(others)), notes=table.notes + notes)


def _rows_equal(cells: pd.DataFrame, texts: Sequence[str]) -> Array:
    """A mask of the rows that hold just these texts."""
    rows = np.arange(len(cells))
    for position, text in enumerate(texts):
        if len(rows):
            column = as_text(cells.iloc[rows, position])
            rows = rows[column.isin([text, f"# {text}"] if text else [text])]
    return np.isin(np.arange(len(cells)), rows)


def _refuse_second_table(cells: pd.DataFrame, name: str) -> None:
    """Stop at a row without numbers that names columns: after a gap, or in another order."""
    keys, first = set(map(name_key, cells.columns)) - {""}, as_text(cells.iloc[:, 0])
    is_named = first.isin(cells.columns) & ~first.duplicated(keep=False)
    for row in cells.index[is_named | (cells.index.diff() > 1)][:SAMPLE]:
        texts = [text for text in as_text(cells.loc[row]) if text]
        if len(keys.intersection(map(name_key, texts))) > 1 and not any(map(is_number, texts)):
            raise InputError(
                f"A second table, with other columns, starts in row {row} of {name}. "
                "Keep one table in the file."
            )


def _summaries(cells: pd.DataFrame, is_numeric: Array, is_wanted: bool) -> list[int]:
    """Rows called Total or the like, among numbers or once at the end; and a last row of sums."""
    rows = []
    for position in range(min(3, cells.shape[1])):
        words = as_text(cells.iloc[:, position])
        labels = words[words.str.fullmatch(SUMMARY)]
        if position == 0 and is_numeric[0] and not is_wanted:  # in any language
            last = words.iloc[-3:]
            rows += list(
                last.index[
                    last.str.fullmatch(r"[^\d]{3,}") & ~last.str.lower().isin(MISSING_AMONG_NUMBERS)
                ]
            )
        if not is_numeric[position]:  # 'mean' may be a level
            labels = labels.drop_duplicates(keep=False)
            labels = labels[labels.index.isin(cells.index[len(cells) - len(labels) :])]
        rows += list(labels.index)
    last = pd.to_numeric(cells.iloc[-1, :SAMPLE], errors="coerce").to_numpy(float)
    above = cells.iloc[:-1, np.flatnonzero(last > 0)].apply(pd.to_numeric, errors="coerce")
    if len(above) > 3 and above.shape[1] > 1 and (last[last > 0] > above.max()).all():
        rows += [cells.index[-1]] if np.allclose(above.sum(), last[last > 0], rtol=1e-6) else []
    return rows
