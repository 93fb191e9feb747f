"""A user's table.

Cells stay as they were written until a column is asked for as text or as numbers, so a column
that nobody uses can't cause an error.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError, did_you_mean
from neuropriors.io.cells import (
    DECIMAL_COMMA,
    MISSING,
    MISSING_AMONG_NUMBERS,
    UNCALCULATED,
    as_text,
    name_key,
    parse_numbers,
)

BOOLEANS = {"false": "0", "true": "1"}


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of cells. Columns are found whatever their letter case and spaces."""

    name: str  # of the file, for messages
    cells: pd.DataFrame  # indexed by the row numbers in the file
    decimal_comma: bool = False
    missing: tuple[str, ...] = ()  # the user's own words for a missing value
    notes: tuple[str, ...] = ()  # on how the file was read
    uncalculated: frozenset[str] = frozenset()  # columns with formulas that have no value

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
        return as_text(self._block([name]).iloc[:, 0])

    def is_missing(self, name: str) -> Array:
        """A mask of the cells that lack a value, in a column of words."""
        marks = MISSING | {word.strip().lower() for word in self.missing}
        return self.text(name).str.lower().isin(marks).to_numpy()

    def gaps(self, name: str) -> Array:
        """A mask of the cells that lack a value, in a column of numbers or of words."""
        numbers, is_word = self.parse([name])
        return self.is_missing(name) if is_word.any() else np.isnan(numbers[:, 0])

    def filled(self, values: Mapping[str, Any]) -> "Table":
        """The table with a value in each empty cell of some columns."""
        cells, notes, plain = self.cells.copy(deep=False), [], replace(self, missing=())
        for name, value in values.items():
            text, is_empty = self.text(name), plain.gaps(name)
            shown = (
                str(value).replace(".", ",")
                if text.str.fullmatch(DECIMAL_COMMA).any()
                else str(value)
            )
            cells[self.find(name)] = text.mask(is_empty, shown)
            notes.append(
                f"{is_empty.sum():,} empty cells of {self.find(name)!r} are read as {value}."
            )
        return replace(self, cells=cells, notes=(*self.notes, *notes))

    def numbers(self, names: Sequence[str]) -> Array:
        """Columns as floats (rows x names), NaN where missing. Anything else is an error."""
        values, is_word = self.parse(names, booleans=True)
        for is_bad, fault in (is_word, "not a plain number"), (np.isinf(values), "infinite"):
            if is_bad.any():
                row, column = divmod(int(is_bad.argmax()), len(names))
                raise InputError(
                    f"{self.describe_cell(names[column], row)}, which is {fault}. "
                    "Correct it, or leave the cell empty."
                )
        return values

    def parse(self, names: Sequence[str], booleans: bool = False) -> tuple[Array, Array]:
        """Columns as floats (rows x names), and a mask of the NaNs that stand for other text."""
        block = self._block(names)
        is_typed = np.array(
            [dtype.kind in "iuf" + "b" * booleans for dtype in block.dtypes], dtype=bool
        )
        values, is_word = np.empty(block.shape), np.zeros(block.shape, dtype=bool)
        values[:, is_typed] = block.loc[:, is_typed].to_numpy(dtype=float, na_value=np.nan)
        if not is_typed.all():
            # One pass over the distinct texts serves thousands of columns of spike counts.
            columns = [column.astype("str") for _, column in block.loc[:, ~is_typed].items()]
            index, spellings = pd.concat(columns, ignore_index=True).fillna("").factorize()
            index = index.reshape(len(columns), len(self)).T
            spellings = pd.Series(spellings).str.strip().str.lower()
            marks = MISSING_AMONG_NUMBERS | {word.strip().lower() for word in self.missing}
            is_missing = spellings.isin(marks).to_numpy()
            spellings = spellings.mask(is_missing, "").replace(BOOLEANS if booleans else {})
            numbers = parse_numbers(spellings, self.decimal_comma)
            values[:, ~is_typed] = numbers[index]
            is_word[:, ~is_typed] = (np.isnan(numbers) & ~is_missing)[index]
        if self.missing:
            codes = parse_numbers(pd.Series(self.missing), self.decimal_comma)
            values[np.isin(values, codes)] = np.nan
        return values, is_word

    def describe_cell(self, name: str, position: int) -> str:
        """The start of a sentence that says where a cell is and what it holds."""
        text = as_text(self.cells[self.find(name)])
        row = text.index[position]
        file, row = row if isinstance(row, tuple) else (self.name, row)
        return (
            f"In row {row} of {file}, column {self.find(name)!r} holds {text.iloc[position][:60]!r}"
        )

    def _block(self, names: Sequence[str]) -> pd.DataFrame:
        block = self.cells[[self.find(name) for name in names]]
        for name in self.uncalculated.intersection(block.columns):
            if (is_formula := block[name] == UNCALCULATED).any():
                raise InputError(
                    f"In row {is_formula.idxmax()} of {self.name}, column {name!r} holds a formula "
                    "with no stored value. Open the file in a spreadsheet and save it again."
                )
        return block

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for name in self.columns:
            spellings[name_key(name)].append(name)
        return spellings


def stacked(tables: Sequence[Table], names: Sequence[str]) -> Table:
    """Some columns of several tables, one below another, with numbers in one spelling."""
    parts = []
    for table in tables:
        columns = {}
        for name in dict.fromkeys(map(tables[0].find, names)):
            numbers = pd.Series(table.parse([name])[0][:, 0], table.cells.index)
            shown = numbers.astype("str").str.removesuffix(".0")
            columns[name] = table.text(name).mask(numbers.notna(), shown)
        parts.append(pd.DataFrame(columns))
    cells = pd.concat(parts, keys=[table.name for table in tables])
    notes = tuple(note for table in tables for note in table.notes)
    return Table(f"the {len(tables)} tables", cells, missing=tables[0].missing, notes=notes)
