"""A user's table, read as people really save it.

Cells stay as they were written until a column is asked for as text or as numbers, so a column
that nobody uses can't cause an error.
"""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError, did_you_mean
from neuropriors.io.cells import MISSING_AMONG_NUMBERS, name_key, parse_numbers
from neuropriors.io.formats import read_delimited, read_parquet, read_workbook


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of cells. Columns are found whatever their letter case and spaces."""

    name: str  # of the file, for messages
    cells: pd.DataFrame  # indexed by the row numbers in the file
    decimal_comma: bool = False

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def columns(self) -> list[str]:
        """The columns' names, in the file's order. Columns without a name are left out."""
        return [name for name in self.cells.columns if name]

    def find(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        alike = self._spellings.get(name_key(name), [])
        matches = [column for column in alike if column == name.strip()] or alike
        if not matches:
            hint = did_you_mean(name, self.columns)
            raise InputError(f"{self.name} has no column {name!r}. {hint}")
        if len(matches) > 1:
            raise InputError(
                f"{self.name} has {len(matches)} columns called {name!r}. Rename all but one."
            )
        return matches[0]

    def take(self, rows: Array) -> "Table":
        """The rows at these positions, or where this mask is true."""
        return replace(self, cells=self.cells.iloc[rows])

    def text(self, name: str) -> pd.Series:
        """A column as trimmed text, indexed by row number. An empty cell is ''."""
        return _as_text(self.cells[self.find(name)])

    def numbers(self, names: Sequence[str]) -> Array:
        """Columns as floats (rows x names), NaN where missing. Anything else is an error."""
        values, is_word = self.parse(names)
        for is_bad, fault in (is_word, "not a plain number"), (np.isinf(values), "infinite"):
            if is_bad.any():
                row, column = divmod(int(is_bad.argmax()), len(names))
                raise InputError(
                    f"{self.describe_cell(names[column], row)}, which is {fault}. "
                    "Correct it, or leave the cell empty."
                )
        return values

    def parse(self, names: Sequence[str]) -> tuple[Array, Array]:
        """Columns as floats (rows x names), and a mask of the NaNs that stand for other text."""
        block = self.cells[[self.find(name) for name in names]]
        is_typed = np.array([dtype.kind in "iuf" for dtype in block.dtypes], dtype=bool)
        values, is_word = np.empty(block.shape), np.zeros(block.shape, dtype=bool)
        values[:, is_typed] = block.loc[:, is_typed].to_numpy(dtype=float)
        if not is_typed.all():
            # One pass over the distinct texts serves thousands of columns of spike counts.
            columns = [column.astype("str") for _, column in block.loc[:, ~is_typed].items()]
            index, spellings = pd.concat(columns, ignore_index=True).fillna("").factorize()
            index = index.reshape(len(columns), len(self)).T
            spellings = pd.Series(spellings).str.strip()
            numbers = parse_numbers(spellings, self.decimal_comma)
            is_missing = spellings.str.lower().isin(MISSING_AMONG_NUMBERS).to_numpy()
            values[:, ~is_typed] = numbers[index]
            is_word[:, ~is_typed] = (np.isnan(numbers) & ~is_missing)[index]
        return values, is_word

    def describe_cell(self, name: str, position: int) -> str:
        """The start of a sentence that says where a cell is and what it holds."""
        text = self.text(name)
        return (
            f"In row {text.index[position]} of {self.name}, "
            f"column {self.find(name)!r} holds {text.iloc[position][:60]!r}"
        )

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for name in self.columns:
            spellings[name_key(name)].append(name)
        return spellings


def as_table(trials: pd.DataFrame | str | PathLike[str], wanted: Sequence[str]) -> Table:
    """The table in a file or in a data frame, whose named index counts as a column."""
    if isinstance(trials, str | PathLike):
        return read_table(Path(trials), wanted)
    if not isinstance(trials, pd.DataFrame):
        raise InputError(f"`trials` must be a DataFrame or a path, not {type(trials).__name__}.")
    named = [name for name in trials.index.names if name is not None and name not in trials]
    cells = trials.reset_index(named).reset_index(drop=True)
    return Table("the table", cells.set_axis([str(name).strip() for name in cells], axis=1))


def read_table(path: Path, wanted: Sequence[str]) -> Table:
    """Read a CSV, TSV, Parquet or xlsx file.

    `wanted` names some of its columns. They tell the header from any title above it, and the
    right sheet from the others.
    """
    name, suffix, decimal_comma = str(path), path.suffix.lower(), False
    try:
        if suffix in {".parquet", ".pq"}:
            cells = read_parquet(path)
        elif suffix in {".xlsx", ".xlsm"}:
            cells, sheet = read_workbook(path, wanted)
            name += f" (sheet {sheet!r})" if sheet else ""
        else:
            cells, decimal_comma = read_delimited(path, wanted)
    except InputError:
        raise
    except UnicodeDecodeError:
        raise InputError(
            f"{path} is not a table in UTF-8 text. Save it as 'CSV UTF-8', Parquet or xlsx."
        ) from None
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror or error}.") from None
    except (ValueError, KeyError, SyntaxError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is damaged, or not a {suffix or 'CSV'} table: {str(error).strip()}"
        ) from None
    cells.columns = [column.strip() for column in cells.columns]
    # Files that were joined end to end repeat their header.
    is_filler = _rows_equal(cells, [""] * cells.shape[1]) | _rows_equal(cells, cells.columns)
    if is_filler.all():
        raise InputError(f"{name} has no rows below its header.")
    return Table(name, cells[~is_filler] if is_filler.any() else cells, decimal_comma)


def _as_text(column: pd.Series) -> pd.Series:
    return column.astype("str").fillna("").str.strip()


def _rows_equal(cells: pd.DataFrame, texts: Sequence[str]) -> Array:
    """A mask of the rows that hold just these texts."""
    rows = np.arange(len(cells))
    for position, text in enumerate(texts):
        if len(rows):
            rows = rows[_as_text(cells.iloc[rows, position]) == text]
    return np.isin(np.arange(len(cells)), rows)
