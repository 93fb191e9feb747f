"""From a table to a design: the chosen variables, on the chosen trials."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.conditions import Design, refuse_dependence
from neuropriors.data.variables import doubts, level_key, make_variable, read_column
from neuropriors.errors import InputError, did_you_mean
from neuropriors.io.cells import MISSING, parse_numbers
from neuropriors.io.formats import as_table
from neuropriors.io.table import Table

MAX_VARIABLES = 16
Where = Mapping[str, Any] | Sequence[str]


@dataclass(frozen=True)
class Filter:
    """Keep the rows where a column has a value or, if `exclude`, drop them."""

    column: str
    value: str
    exclude: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        """The filter written as COLUMN=VALUE or COLUMN!=VALUE."""
        column, equals, value = text.partition("=")
        if not (column and equals) or column.endswith(("<", ">")):
            raise InputError(f"`where` needs COLUMN=VALUE or COLUMN!=VALUE, and has {text!r}.")
        return cls(column.removesuffix("!"), value.removeprefix("="), column.endswith("!"))


@dataclass(frozen=True)
class Selection:
    """What the user asks of a table, in their own spelling."""

    variables: Sequence[str]
    categorical: Sequence[str] = ()
    periods: Mapping[str, float] = field(default_factory=dict)
    filters: Sequence[Filter] = ()
    missing: Sequence[str] = ()
    fill: Mapping[str, Any] = field(default_factory=dict)
    required: Sequence[str] = ()  # other columns without which a trial is of no use

    @property
    def columns(self) -> list[str]:
        """Every column that the design is read from."""
        return [*self.variables, *(rule.column for rule in self.filters), *self.required]

    @classmethod
    def of(
        cls,
        variables: Sequence[str],
        categorical: Sequence[str],
        circular: Mapping[str, float] | None,
        where: Where,
        missing: Sequence[str] = (),
        fill: Mapping[str, Any] | None = None,
    ) -> Self:
        """The selection that these arguments of `predict` and `measure` describe."""
        periods = circular or {}
        if not isinstance(periods, Mapping) or not all(
            isinstance(period, Real) and 0 < period < np.inf for period in periods.values()
        ):
            raise InputError(
                f"`circular` needs a positive period for each column, and has {circular!r}."
            )
        if isinstance(where, Mapping):
            filters = [Filter(str(key), value) for key in where for value in names_of(where[key])]
        else:
            filters = [Filter.parse(text) for text in names_of(where)]
        periods = {str(name): period for name, period in periods.items()}
        if not isinstance(fill or {}, Mapping):
            raise InputError(f"`fill` needs a value for each column, and has {fill!r}.")
        fill = {str(name): value for name, value in (fill or {}).items()}
        return cls(
            names_of(variables), names_of(categorical), periods, filters, names_of(missing), fill
        )


def names_of(names: Any) -> list[str]:
    """One name or several, as a list of text."""
    if names is None:
        return []
    return [str(names)] if np.isscalar(names) else [str(name) for name in names]


def read_trials(trials: pd.DataFrame | str | PathLike[str], selection: Selection) -> Table:
    """A table of trials, with the user's own meanings for empty cells and missing values."""
    table = replace(as_table(trials, selection.variables), missing=tuple(selection.missing))
    return table.filled(selection.fill)


def read_design(table: Table, selection: Selection) -> Design:
    """The design that `selection` describes. Raises InputError if it has too little variety."""
    names = _variable_names(table, selection.variables)
    categorical = {_listed(table, name, names) for name in selection.categorical}
    periods = {_listed(table, name, names): period for name, period in selection.periods.items()}
    for name in categorical & periods.keys():
        raise InputError(f"{name!r} can't be both categorical and circular. Choose one.")

    rows = np.flatnonzero(_passes(table, selection.filters))
    notes = list(table.notes)
    notes += _near_misses(table, selection.filters)
    if len(rows) < len(table):
        notes.append(f"`where` keeps {len(rows):,} of {len(table):,} rows.")
        table = table.take(rows)

    columns = {
        name: read_column(table, name, name in categorical, periods.get(name)) for name in names
    }
    is_complete = np.ones(len(rows), dtype=bool)
    gaps = {name: table.gaps(name) for name in map(table.find, selection.required)}
    gaps = {name: is_missing for name, (_, _, is_missing) in columns.items()} | gaps
    for name, is_missing in gaps.items():
        if is_missing.any():
            notes.append(_missing_note(name, table.text(name)[is_missing]))
            is_complete &= ~is_missing
    if is_complete.sum() <= len(names):
        if fill := {name: 0 for name in names if gaps[name].any()}:
            notes.append(f"If an empty cell has a meaning, give it, as in `fill={fill}`.")
        raise InputError(
            f"Too few rows: {len(names)} variables need at least {len(names) + 1} complete rows, "
            f"and {table.name} has {is_complete.sum()}. {' '.join(notes)}".strip()
        )

    variables = tuple(
        make_variable(name, kind, values[is_complete], periods.get(name))
        for name, (kind, values, _) in columns.items()
    )
    for variable in variables:
        if len(variable.levels) == 1:
            raise InputError(
                f"{variable.name!r} is constant: it is {variable.label(0)!r} in every row used. "
                f"Leave it out of `variables`. {' '.join(notes)}".strip()
            )
    notes += [note for variable in variables for note in doubts(variable)]
    design = Design(
        variables, rows[is_complete], int((~is_complete).sum()), tuple(notes), table.name
    )
    refuse_dependence(design)
    return design


def _missing_note(name: str, cells: pd.Series) -> str:
    """How many cells lack a value, with any mark that could have meant something else."""
    marks = ", ".join(repr(mark) for mark in sorted(cells.unique()) if mark.lower() not in MISSING)
    return f"{name!r} is missing{f' ({marks})' if marks else ''} in {len(cells):,} of the rows."


def _variable_names(table: Table, asked: Sequence[str]) -> list[str]:
    if not 2 <= len(asked) <= MAX_VARIABLES:
        raise InputError(f"`variables` needs 2 to {MAX_VARIABLES} columns, and has {len(asked)}.")
    names = [table.find(name) for name in asked]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"`variables` names {name!r} twice.")
    return names


def _listed(table: Table, name: str, variables: list[str]) -> str:
    if (found := table.find(name)) not in variables:
        raise InputError(f"{found!r} is not in `variables`, which must list every variable.")
    return found


def _passes(table: Table, filters: Sequence[Filter]) -> Array:
    """A mask of the rows that have, in each filtered column, one of the values asked for."""
    passes = np.ones(len(table), dtype=bool)
    allowed: dict[str, Array] = defaultdict(lambda: np.zeros(len(table), dtype=bool))
    for rule in filters:
        if rule.exclude:
            passes &= ~_matches(table, rule)
        else:
            allowed[table.find(rule.column)] |= _matches(table, rule)
    passes = np.logical_and.reduce([passes, *allowed.values()])
    if not passes.any():
        raise InputError(f"No row of {table.name} meets every `where` condition.")
    return passes


def _near_misses(table: Table, filters: Sequence[Filter]) -> list[str]:
    """Notes on 'Main' beside the 'main' of a filter, which treats them as different."""
    notes = []
    for rule in filters:
        cells = list(table.text(rule.column).unique()[:1000])
        named = {other.value for other in filters}
        notes += [
            f"`where` tells {cell!r} from {rule.value!r} in {rule.column!r}. "
            "If they are the same, spell them alike."
            for cell in cells
            if rule.value in cells
            and cell not in named
            and level_key(cell) == level_key(rule.value)
        ]
    return notes


def _matches(table: Table, rule: Filter) -> Array:
    """A mask of the cells that equal a value: as numbers, as text, or failing that in any case."""
    text = table.text(rule.column).str.normalize("NFC")
    value = pd.Series([rule.value.strip()]).str.normalize("NFC")
    number = parse_numbers(value, table.decimal_comma)[0]
    matches = (text == value[0]).to_numpy() | (table.parse([rule.column])[0][:, 0] == number)
    if not matches.any():
        matches = (text.str.lower() == value[0].lower()).to_numpy()
    if not matches.any():
        hint = did_you_mean(rule.value, text.unique()[:1000])
        raise InputError(f"No row of {table.name} has {rule.value!r} in {rule.column!r}. {hint}")
    return matches
