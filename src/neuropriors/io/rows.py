"""Rows of text, from a file or a sheet: which is the header, and which are trials."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError, did_you_mean
from neuropriors.io.cells import MISSING_AMONG_NUMBERS, as_text, is_number, name_key
from neuropriors.io.table import Table

HEADER_SEARCH_ROWS = 500
BATCH = 5_000  # rows, whose text takes far less memory once it is in a data frame
LEAST_ROWS = 3  # of a table of two variables
SAMPLE = 200  # what a table's rows are like is judged from this many of its rows and columns
SUMMARY = r"(?i)((.* )?(sub-?)?totals?( .*)?|sums?|means?|averages?|avg|median|sd|std|sem)[:.]?"

Rows = list[list[str]]
NumberedRows = Iterable[tuple[int, list[str]]]


def find_header(readings: Mapping[str, Rows], wanted: Sequence[str], path: Path) -> tuple[str, int]:
    """The first reading of a file to name the most wanted columns, and the row that does."""
    rows = {
        (key, position): row
        for key, reading in readings.items()
        for position, row in enumerate(reading[:HEADER_SEARCH_ROWS])
        if "".join(row).strip()
    }
    if not rows:
        raise InputError(f"{path} is empty.")
    keys = set(map(name_key, wanted))
    named = {at: len(keys.intersection(map(name_key, set(row)))) for at, row in rows.items()}
    best, position = max(named, key=named.__getitem__)
    if (most := named[best, position]) > 1:
        naming = [at for (key, at), count in named.items() if key == best and count == most]
        position = _below_title(readings[best], naming, path)
    if most:
        return best, position
    words = {cell.strip() for row in rows.values() for cell in row}
    first = re.split(r"[,;|\s]+", " ".join(rows[best, position]).strip())
    if get_close_matches(wanted[0].lower(), [word.lower() for word in words]):
        raise InputError(f"{path} has no column {wanted[0]!r}. {did_you_mean(wanted[0], words)}")
    if 2 * sum(map(is_number, first)) >= len(first):
        raise InputError(f"{path} has no header. Add a first row that names its columns.")
    raise InputError(
        f"{path} has no column {wanted[0]!r}, or is not a table. "
        f"Its first row is {', '.join(rows[best, position])[:200]!r}."
    )


def from_rows(name: str, header: list[str], rows: NumberedRows, wanted: Sequence[str]) -> Table:
    """The table without its empty rows, its repeated headers, and any row of units or totals.

    Each row is as wide as the header.
    """
    repeated = "".join(header).strip().removeprefix("# ")
    skipped = {"", repeated, f"# {repeated}"}
    # Tuples spare the garbage collector.
    filled = ((number, tuple(row)) for number, row in rows if "".join(row).strip() not in skipped)
    batches = []
    while batch := dict(islice(filled, BATCH)):
        texts = np.array(list(batch.values()), dtype=object)
        batches.append(pd.DataFrame(texts, np.fromiter(batch, int), dtype="str"))
    if not batches:
        raise InputError(f"{name} has no rows below its header.")
    cells = pd.concat(batches).set_axis([each.strip() for each in header], axis=1)
    _refuse_second_table(cells, name)

    head = cells.iloc[:SAMPLE, :SAMPLE]
    is_numeric = head.map(is_number).to_numpy().mean(axis=0) > 0.5
    is_wanted = name_key(header[0]) in map(name_key, wanted)
    others = dict.fromkeys(_summaries(cells, is_numeric, is_wanted), "a summary of other rows")
    if _starts_with_units(head, is_numeric):
        others[cells.index[0]] = "a row of units"
    notes = [
        f"Row {row} of {name} is left out as {kind}: "
        f"{', '.join(filter(None, cells.loc[row].iloc[:4]))!r}."
        for row, kind in sorted(others.items())
    ]
    if len(notes) > 4:
        notes[3:] = [f"So are {len(notes) - 3:,} more rows."]
    return Table(name, cells.drop(index=list(others)), notes=tuple(notes))


def _below_title(rows: Rows, naming: list[int], path: Path) -> int:
    """Which of the rows that name the variables is the header, since a title may list them too."""
    first, *others = (list(filter(None, map(name_key, rows[at]))) for at in naming)
    rivals: dict[tuple[str, ...], int] = {}
    for position, names in zip(naming[1:], others, strict=True):
        # A trial may hold names too, such as 'left' and 'right', beside its numbers.
        is_trial = any(map(is_number, names)) and len(names) <= len(first) + 1
        if names != first and not is_trial:
            rivals.setdefault(tuple(names), position)
    if len(rivals) != 1:  # several are trials without numbers
        return naming[0]
    title, header = naming[0], min(rivals.values())
    if sum(map(any, rows[title + 1 : header])) >= LEAST_ROWS:
        raise _second_table(header + 1, path)
    return header


def _refuse_second_table(cells: pd.DataFrame, name: str) -> None:
    """Stop at a row without numbers that names columns: after a gap, or in another order."""
    keys, first = set(map(name_key, cells.columns)) - {""}, as_text(cells.iloc[:, 0])
    names = first[first.isin(cells.columns)].drop_duplicates(keep=False)
    for row in names.index.union(cells.index[cells.index.diff() > 1])[:SAMPLE]:
        texts = cells.loc[row].tolist()
        if len(keys.intersection(map(name_key, texts))) > 1 and not any(map(is_number, texts)):
            raise _second_table(row, name)


def _second_table(row: int, name: Path | str) -> InputError:
    return InputError(
        f"A second table, with other columns, starts in row {row} of {name}. Keep one table in "
        "the file, and no title that lists its columns."
    )


def _starts_with_units(head: pd.DataFrame, is_numeric: Array) -> bool:
    """Whether the first row has no number, words above numbers, and no word that recurs."""
    first = head.iloc[0]
    is_word = ~as_text(first).str.lower().isin(MISSING_AMONG_NUMBERS).to_numpy()
    is_new = (head.iloc[1:] != first).all().to_numpy()
    return (is_word & is_numeric).any() and is_new[is_word].all() and not any(map(is_number, first))


def _summaries(cells: pd.DataFrame, is_numeric: Array, is_wanted: bool) -> list[int]:
    """Rows called Total or the like, among numbers or once at the end; and a last row of sums."""
    rows = []
    for position in range(min(3, cells.shape[1])):
        words = as_text(cells.iloc[:, position])
        labels = words[words.str.fullmatch(SUMMARY)]
        if not is_numeric[position]:  # 'mean' may be a level
            labels = labels.drop_duplicates(keep=False)
            labels = labels[labels.index.isin(cells.index[len(cells) - len(labels) :])]
        rows += list(labels.index)
    if is_numeric[0] and not is_wanted:  # a word below the trials' numbers, in any language
        tail = as_text(cells.iloc[-3:, 0]).str.lower()
        rows += list(tail.index[tail.str.fullmatch(r"\D{3,}") & ~tail.isin(MISSING_AMONG_NUMBERS)])
    ends = cells.iloc[-SAMPLE:, :SAMPLE].apply(pd.to_numeric, errors="coerce").to_numpy(float)
    last, summed = ends[-1], np.flatnonzero(ends[-1] > 0)
    if len(ends) > 4 and len(summed) > 1 and not (ends[:-1] >= last)[:, summed].any():
        sums = cells.iloc[:-1, summed].apply(pd.to_numeric, errors="coerce").sum()
        rows += [cells.index[-1]] if np.allclose(sums, last[summed], rtol=1e-6) else []
    return rows
