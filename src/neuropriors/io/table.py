"""A user's table.

Cells stay as they were written until a column is asked for as text or as numbers, so a column
that nobody uses can't cause an error.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError, did_you_mean
from neuropriors.io.cells import (
    DECIMAL_COMMA,
    MISSING,
    MISSING_AMONG_NUMBERS,
    as_text,
    as_typed,
    is_number,
    name_key,
    parse_numbers,
    units_in,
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
    unusable: Mapping[str, str] = field(default_factory=dict)  # columns, and the reason
    clock: tuple[str, ...] = ()  # the columns whose sum is each row's time, in seconds

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def columns(self) -> list[str]:
        """The columns' names, in the file's order. Columns without a name are left out."""
        return [name for name in self.cells.columns if name]

    @property
    def usable(self) -> list[str]:
        """The columns that can be asked for."""
        names = self.cells.columns[~self.cells.columns.duplicated(keep=False)]
        return [name for name in names if name and name not in self.unusable]

    @property
    def times(self) -> Array | None:
        """Each row's event or time, if the table has a clock."""
        return self.numbers(self.clock).sum(axis=1) if self.clock else None

    def has(self, name: str) -> bool:
        """Whether a column has this name, in any spelling."""
        return name_key(name) in self._spellings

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
        if matches[0] in self.unusable:
            raise InputError(f"In {self.name}, column {matches[0]!r} {self.unusable[matches[0]]}")
        return matches[0]

    def take(self, rows: Array) -> Self:
        """The rows at these positions, or where this mask is true."""
        return replace(self, cells=self.cells.iloc[rows])

    def text(self, name: str) -> pd.Series:
        """A column as trimmed text, indexed by row number. An empty cell is ''."""
        codes, texts = self.codes(name)
        return pd.Series(pd.array(texts, dtype="str").take(codes), self.cells.index)

    def codes(self, name: str) -> tuple[Array, Array]:
        """Each row's place among a column's distinct texts, and those texts."""
        column = self.cells[self.find(name)]
        column = as_text(column) if column.dtype == object else column
        codes, values = pd.factorize(column, use_na_sentinel=False)
        if column.dtype.kind == "f":
            numbers = pd.Series(as_typed(values.to_numpy(float, na_value=np.nan)))
            values = as_text(numbers).str.removesuffix(".0")
        again, texts = pd.factorize(as_text(pd.Series(values)).str.strip("\0").str.normalize("NFC"))
        return again[codes], texts.to_numpy(object)

    def is_missing(self, name: str) -> Array:
        """A mask of the cells that lack a value, in a column of words."""
        marks = MISSING | {word.strip().lower() for word in self.missing}
        return self.text(name).str.lower().isin(marks).to_numpy()

    def gaps(self, name: str) -> Array:
        """A mask of the cells that lack a value, in a column of numbers or of words."""
        numbers, is_word = self.parse([name])
        return self.is_missing(name) if is_word.any() else np.isnan(numbers[:, 0])

    def filled(self, values: Mapping[str, Any]) -> Self:
        """The table with a value in each empty cell of some columns."""
        cells, notes, plain = self.cells.copy(deep=False), [], replace(self, missing=())
        for name, value in values.items():
            text, is_empty = self.text(name), plain.gaps(name)
            has_commas = text.str.fullmatch(DECIMAL_COMMA).any()
            shown = str(value).replace(".", ",") if has_commas else str(value)
            cells[self.find(name)] = text.mask(is_empty, shown)
            notes.append(f"{is_empty.sum():,} empty cells of {name!r} are read as {value}.")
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

    def decimals(self, name: str) -> Array:
        """A column's numbers as they were typed, whatever precision stored them. Words are NaN."""
        return as_typed(self.parse([name])[0][:, 0])

    def units(self, name: str) -> set[str]:
        """The units in which a column's amounts are written."""
        is_typed = self.cells[self.find(name)].dtype.kind in "iuf"
        return {""} if is_typed else units_in(self.codes(name)[1])

    def parse(self, names: Sequence[str], booleans: bool = False) -> tuple[Array, Array]:
        """Columns as floats (rows x names), and a mask of the NaNs that stand for other text."""
        block = self.cells[[self.find(name) for name in names]]
        kinds = "biuf" if booleans else "iuf"
        is_typed = np.array([dtype.kind in kinds for dtype in block.dtypes], dtype=bool)
        values, is_word = np.empty(block.shape), np.zeros(block.shape, dtype=bool)
        values[:, is_typed] = block.loc[:, is_typed].to_numpy(dtype=float, na_value=np.nan)
        if not is_typed.all():
            columns = [column.astype("str") for _, column in block.loc[:, ~is_typed].items()]
            texts = pd.concat(columns, ignore_index=True).fillna("")
            values[:, ~is_typed], is_word[:, ~is_typed] = (
                each.reshape(len(columns), len(self)).T for each in self._spelt(texts, booleans)
            )
        if self.missing:
            codes = parse_numbers(pd.Series(self.missing), self.decimal_comma)
            values[np.isin(values, [*codes, *codes.astype(np.float32)])] = np.nan
        return values, is_word

    def typed(self, names: Sequence[str]) -> pd.DataFrame:
        """Columns as numbers where they hold no words, and otherwise as text."""
        columns = {}
        for name in names:
            numbers, is_word = (each[:, 0] for each in self.parse([name]))
            if self.cells[name].dtype.kind in "bM":
                columns[name] = self.cells[name].array
            elif is_word.any():
                columns[name] = self.text(name).mask(self.is_missing(name)).array
            else:
                is_whole = (np.abs(numbers) < 2**53).all() and not (numbers % 1).any()
                columns[name] = numbers.astype(int) if is_whole else as_typed(numbers)
        return pd.DataFrame(columns, index=range(len(self)))

    def describe_cell(self, name: str, position: int) -> str:
        """The start of a sentence that says where a cell is and what it holds."""
        row, text = self.cells.index[position], self.take(np.array([position])).text(name).iloc[0]
        file, row = row if isinstance(row, tuple) else (self.name, row)
        return f"In row {row} of {file}, column {self.find(name)!r} holds {text[:60]!r}"

    def _spelt(self, texts: pd.Series, booleans: bool) -> tuple[Array, Array]:
        """The number that each text spells, and whether it is a word instead."""
        if not self.decimal_comma and all(map(is_number, texts[:100])):
            with suppress(ValueError):  # plain numbers, such as millions of spike times
                numbers = texts.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
                return numbers, np.zeros(len(texts), dtype=bool)
        # One pass over the distinct texts serves thousands of columns of spike counts.
        index, spellings = texts.factorize()
        spellings = pd.Series(spellings).str.strip().str.lower()
        marks = MISSING_AMONG_NUMBERS | {word.strip().lower() for word in self.missing}
        is_missing = spellings.isin(marks).to_numpy()
        spellings = spellings.mask(is_missing, "").replace(BOOLEANS if booleans else {})
        numbers = parse_numbers(spellings, self.decimal_comma)
        return numbers[index], (np.isnan(numbers) & ~is_missing)[index]

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for name in self.columns:
            spellings[name_key(name)].append(name)
        return dict(spellings)


def stacked(tables: Sequence[Table]) -> Table:
    """The columns that all the tables have, one table below another, with numbers spelt alike."""
    if len(tables) == 1:
        return tables[0]
    usable = [set(map(name_key, table.usable)) for table in tables]
    names = [name for name in tables[0].usable if all(name_key(name) in own for own in usable)]
    columns = {}
    for name in names:
        columns[name] = numbers = pd.Series(np.concatenate([at.decimals(name) for at in tables]))
        if len(set().union(*(table.units(name) for table in tables))) > 1:
            numbers[:] = np.nan  # so the cells stay as written, and are refused if they are used
        if numbers.hasnans:
            texts = np.concatenate([table.text(name) for table in tables])
            columns[name] = as_text(numbers).str.removesuffix(".0").mask(numbers.isna(), texts)
    rows = pd.concat([table.cells[[]] for table in tables], keys=[table.name for table in tables])
    cells = pd.DataFrame(columns).set_axis(rows.index)
    notes = tuple(note for table in tables for note in table.notes)
    name = f"the stack of {len(tables)} tables"
    return Table(name, cells, missing=tables[0].missing, notes=notes, clock=tables[0].clock)
