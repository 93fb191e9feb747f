"""Rows of a table that are no trials: gaps, repeated headers, units, totals and a second table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.io.cells import MISSING_AMONG_NUMBERS, as_text, is_number, name_key

SUMMARY = (
    r"((.* )?(sub-?)?totals?( .*)?|sums?|summe|gesamt|means?|averages?|avg|median|sd|std|stdev|sem"
    r"|min|max|count|overall|all)[:.]?"
)
# What a table's rows are like is judged from this many of its rows and columns.
SAMPLE = 200


def trial_rows(cells: pd.DataFrame, name: str) -> tuple[pd.DataFrame, list[str]]:
    """The rows that may be trials, and notes on any others that hold something."""
    is_empty = _rows_equal(cells, [""] * cells.shape[1])
    # Files that were joined end to end repeat their header.
    is_filler = is_empty | _rows_equal(cells, cells.columns)
    if is_filler.all():
        raise InputError(f"{name} has no rows below its header.")
    follows_gap = np.r_[False, is_empty[:-1]][~is_filler]
    cells = cells[~is_filler] if is_filler.any() else cells
    head = cells.iloc[:SAMPLE, :SAMPLE].map(lambda cell: is_number(str(cell)))
    is_numeric = head.to_numpy().mean(axis=0) > 0.5
    _refuse_second_table(cells, follows_gap, name)
    others = dict.fromkeys(_summaries(cells, is_numeric), "a summary of other rows")
    if _starts_with_units(cells, is_numeric):
        others[0] = "a row of units"
    notes = [
        f"Row {cells.index[row]} of {name} is left out as {kind}: "
        f"{', '.join(filter(None, as_text(cells.iloc[row, :4])))!r}."
        for row, kind in sorted(others.items())
    ]
    if len(notes) > 4:
        notes[3:] = [f"So are {len(notes) - 3:,} more rows."]
    return cells[~np.isin(np.arange(len(cells)), list(others))] if others else cells, notes


def _rows_equal(cells: pd.DataFrame, texts: Sequence[str]) -> Array:
    """A mask of the rows that hold just these texts."""
    rows = np.arange(len(cells))
    for position, text in enumerate(texts):
        if len(rows):
            column = as_text(cells.iloc[rows, position])
            rows = rows[column.isin([text, f"# {text}"] if text else [text])]
    return np.isin(np.arange(len(cells)), rows)


def _refuse_second_table(cells: pd.DataFrame, follows_gap: Array, name: str) -> None:
    """Stop at a row without numbers that names columns: after a gap, or in another order."""
    keys = set(map(name_key, cells.columns)) - {""}
    first = _words(cells.iloc[:, 0])
    named = first[first.isin(cells.columns)].drop_duplicates(keep=False)
    is_named = np.isin(np.arange(len(cells)), named.index)
    for row in np.flatnonzero(follows_gap | is_named)[:SAMPLE]:
        texts = [text for text in as_text(cells.iloc[row]) if text]
        if len(keys.intersection(map(name_key, texts))) > 1 and not any(map(is_number, texts)):
            raise InputError(
                f"A second table, with other columns, starts in row {cells.index[row]} of {name}. "
                "Keep one table in the file."
            )


def _summaries(cells: pd.DataFrame, is_numeric: Array) -> list[int]:
    """Rows called 'Total' or the like among numbers, or just once among the last rows."""
    rows: set[int] = set()
    for position in range(min(3, cells.shape[1])):
        words = _words(cells.iloc[:, position])
        labels = words[words.str.fullmatch(SUMMARY, case=False)]
        if not is_numeric[position]:
            labels = labels.drop_duplicates(keep=False)
            labels = labels[labels.index >= len(cells) - len(labels)]
        elif position:  # a word in a later column of numbers is a label only if it leads its row
            labels = labels[(cells.iloc[labels.index, :position] == "").all(axis=1).to_numpy()]
        if position or not is_numeric[0] or _is_counter(words):
            rows.update(labels.index)
        else:  # 'max' or 'all' may be a level
            rows.update(
                labels.index[
                    labels.str.contains("total", case=False) | ~labels.duplicated(keep=False)
                ]
            )
    return sorted(rows | _unlabelled_total(cells, is_numeric))


def _is_counter(words: pd.Series) -> bool:
    numbers = pd.to_numeric(words[:SAMPLE], errors="coerce").dropna()
    return bool(numbers.diff().median() == 1 and numbers.nunique() > 2)


def _unlabelled_total(cells: pd.DataFrame, is_numeric: Array) -> set[int]:
    """The last row, if it has gaps, and each of its numbers is the sum of its column."""
    last = as_text(cells.iloc[-1, :SAMPLE]).to_numpy()
    filled = np.flatnonzero(last != "")
    if len(cells) < 5 or not 2 <= len(filled) < len(last) or not is_numeric[filled].all():
        return set()
    values = (
        cells.iloc[:, filled].apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
    )
    is_sum = np.allclose(np.nansum(values[:-1], axis=0), values[-1], rtol=1e-6)
    return {len(cells) - 1} if is_sum and values[-1].all() else set()


def _starts_with_units(cells: pd.DataFrame, is_numeric: Array) -> bool:
    """Whether the first row has words over columns of numbers, and nothing that recurs."""
    first = as_text(cells.iloc[0, :SAMPLE]).to_numpy()
    is_word = np.array([text.lower() not in MISSING_AMONG_NUMBERS for text in first])
    if any(map(is_number, first)) or not (is_word & is_numeric).any():
        return False
    return all((as_text(cells.iloc[1:, at]) != first[at]).all() for at in np.flatnonzero(is_word))


def _words(column: pd.Series) -> pd.Series:
    """A column's text, indexed by position. A column that is typed as numbers has none."""
    return as_text(column[:0] if column.dtype.kind in "biuf" else column).reset_index(drop=True)
