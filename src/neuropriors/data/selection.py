"""From a table to a design: the chosen variables, on the chosen trials."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.design import Design, refuse_dependence
from neuropriors.data.variables import doubts, level_key, make_variable, read_column
from neuropriors.errors import InputError, did_you_mean
from neuropriors.inputs import names_of
from neuropriors.io.cells import MISSING, parse_numbers, units_in
from neuropriors.io.formats import as_table
from neuropriors.io.table import Table

MAX_VARIABLES = 16
CHECKS = ("codes", "repeats", "overlap", "order")  # that `accept` can overrule
INEQUALITIES = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}

Variables = Sequence[str] | Mapping[str, str | Sequence[str]]
Where = Mapping[str, Any] | Sequence[str]


class Filter(NamedTuple):
    """Keep the rows where a column stands in some relation to a value."""

    column: str
    relation: str  # =, != or an inequality
    value: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """The filter that is written as, say, block=2 or speed>3."""
        if parts := re.fullmatch(r"(.+?)([!<>]?=|[<>](?!.*=))=?(.*)", text):
            return cls(*parts.groups())
        raise InputError(f"`where` needs a column, one of = != < <= > >=, and a value: {text!r}.")


@dataclass(frozen=True)
class Selection:
    """What the user asks of a table, in their own spelling."""

    variables: Variables
    categorical: Sequence[str]
    periods: Mapping[str, float]
    filters: Sequence[Filter]
    missing: Sequence[str]
    fill: Mapping[str, Any]
    time: str | None
    accept: Sequence[str]

    @classmethod
    def of(cls, variables: Variables, **given: Any) -> Self:
        """The selection that the arguments of `predict` or `load` describe."""
        periods, fill, where = given.get("circular") or {}, given.get("fill"), given.get("where")
        if not isinstance(periods, Mapping) or not all(
            isinstance(period, Real) and 0 < float(period) < np.inf for period in periods.values()
        ):
            raise InputError(
                f"`circular` needs a positive period for each column, and has {periods!r}."
            )
        if not isinstance(fill or {}, Mapping):
            raise InputError(f"`fill` needs a value for each column, and has {fill!r}.")
        if not set(accept := names_of(given.get("accept"))) <= set(CHECKS):
            raise InputError(f"`accept` takes {', '.join(CHECKS)}, and has {accept}.")
        if isinstance(where, Mapping):
            if not all(map(names_of, where.values())):
                raise InputError(f"`where` needs a value for each column, and has {where!r}.")
            filters = [
                Filter(str(key), "=", each) for key in where for each in names_of(where[key])
            ]
        else:
            filters = [Filter.parse(text) for text in names_of(where)]
        return cls(
            variables if isinstance(variables, Mapping) else names_of(variables),
            names_of(given.get("categorical")),
            {str(name): period for name, period in periods.items()},
            filters,
            names_of(given.get("missing")),
            {str(name): value for name, value in (fill or {}).items()},
            given.get("time"),
            accept,
        )


def named_columns(table: Table, variables: Variables) -> list[tuple[str, list[str]]]:
    """Each variable's name and its columns. Text may say them as NAME=COLUMN,COLUMN."""
    pairs = []
    for entry in variables if isinstance(variables, Mapping) else names_of(variables):
        if isinstance(variables, Mapping):
            name, columns = str(entry), names_of(variables[entry])
        elif "=" in entry and not table.has(entry):
            name, columns = entry.partition("=")[0], entry.partition("=")[2].split(",")
        elif not table.has(entry) and table.has(f"{entry}_x"):  # as a position is stored
            name, columns = entry, list(filter(table.has, (f"{entry}_{at}" for at in "xyz")))
        else:
            name, columns = table.find(entry), [entry]
        if not columns:
            raise InputError(f"The variable {name!r} needs a column.")
        pairs.append((name, list(map(table.find, columns))))
    return pairs


def columns_of(table: Table, variables: Variables) -> list[str]:
    """All the columns of these variables."""
    return [column for _, columns in named_columns(table, variables) for column in columns]


def read_trials(trials: Any, selection: Selection) -> Table:
    """A table of trials, with the user's own meanings for empty cells and missing values."""
    variables = selection.variables
    if isinstance(variables, Mapping):
        wanted = [column for columns in variables.values() for column in names_of(columns)]
    else:
        parts = (entry.partition("=")[2].split(",") for entry in variables if "=" in entry)
        wanted = [*(column for columns in parts for column in columns), *variables]
    table = as_table(trials, wanted or [""], selection.time)
    names = {name for name, _ in named_columns(table, variables)}
    for name in {*selection.categorical, *selection.periods} - names:
        table.find(name)  # stops at a misspelling
    return replace(table, missing=tuple(selection.missing)).filled(selection.fill)


def task_design(trials: Any, selection: Selection) -> Design:
    """The design in a table that has no use for other columns."""
    table = read_trials(trials, selection)
    listed = {at for name, own in named_columns(table, selection.variables) for at in (name, *own)}
    for name in (*selection.categorical, *selection.periods):
        if name not in listed and table.find(name) not in listed:
            raise InputError(f"{name!r} is not in `variables`, which must list every variable.")
    return read_design(table, selection, table.clock)


def read_design(table: Table, selection: Selection, required: Sequence[str] = ()) -> Design:
    """The design that `selection` describes, on the rows that also have the `required` columns."""
    if not 2 <= len(pairs := named_columns(table, selection.variables)) <= MAX_VARIABLES:
        raise InputError(f"`variables` needs 2 to {MAX_VARIABLES} columns, and has {len(pairs)}.")
    for names in [name for name, _ in pairs], columns_of(table, selection.variables):
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"`variables` names {twice[0]!r} twice.")
    rows = np.flatnonzero(_passes(table, selection.filters))
    notes = [*table.notes, *_near_misses(table, selection.filters)]
    if len(rows) < len(table):
        notes.append(f"`where` keeps {len(rows):,} of {len(table):,} rows.")
    table = replace(table.take(rows), notes=tuple(notes))

    design = read_variables(table, selection, selection.variables, required)
    for variable in design.variables:
        levels = pd.DataFrame(variable.levels)
        if (is_constant := (levels == levels.iloc[0]).all()).any():
            raise InputError(
                f"{variable.columns[is_constant.argmax()]!r} is constant: it has one value in "
                f"every row used. Leave it out of `variables`. {' '.join(design.notes)}".strip()
            )
    refuse_dependence(design)
    doubted = [note for variable in design.variables for note in doubts(variable)]
    return replace(design, rows=rows[design.rows], notes=(*design.notes, *doubted))


def read_variables(
    table: Table, selection: Selection, variables: Variables, required: Sequence[str] = ()
) -> Design:
    """Any variables, of the kinds that `selection` says, on the rows that have them all."""
    pairs = dict(named_columns(table, variables))
    kinds = {name: _kind_asked(table, selection, name, own) for name, own in pairs.items()}
    columns = {at: read_column(table, at, *kinds[name]) for name in pairs for at in pairs[name]}
    gaps = {name: pd.isna(values) for name, values in columns.items()}
    gaps |= {name: table.gaps(name) for name in map(table.find, required) if name not in gaps}
    notes = list(table.notes)
    notes += [_missing_note(name, table.text(name)[gap]) for name, gap in gaps.items() if gap.any()]
    rows = np.flatnonzero(~np.any([np.zeros(len(table)), *gaps.values()], axis=0))
    if len(rows) <= len(pairs):
        if fill := {name: 0 for name in columns if gaps[name].any()}:
            notes.append(f"If an empty cell has a meaning, give it, as in `fill={fill}`.")
        raise InputError(
            f"Too few rows: {len(pairs)} variables need at least {len(pairs) + 1} complete rows, "
            f"and {table.name} has {len(rows)}. {' '.join(notes)}".strip()
        )
    made = tuple(
        make_variable(name, {at: columns[at][rows] for at in own}, *kinds[name], selection.accept)
        for name, own in pairs.items()
    )
    return Design(made, rows, len(table) - len(rows), tuple(notes), table.name)


def _kind_asked(
    table: Table, selection: Selection, name: str, columns: list[str]
) -> tuple[bool, float | None]:
    """Whether the user calls a variable categorical, and any period that they give it."""

    def is_meant(asked: str) -> bool:
        return asked == name or (table.has(asked) and table.find(asked) in columns)

    categorical = any(map(is_meant, selection.categorical))
    period = next((each for key, each in selection.periods.items() if is_meant(key)), None)
    if period is not None and categorical:
        raise InputError(f"{name!r} can't be both categorical and circular. Choose one.")
    if period is not None and len(columns) > 1:
        raise InputError(f"{name!r} has {len(columns)} columns, and a circular variable has one.")
    return categorical, period


def _missing_note(name: str, cells: pd.Series) -> str:
    """How many cells lack a value, with any mark that could have meant something else."""
    marks = ", ".join(repr(mark) for mark in sorted(cells.unique()) if mark.lower() not in MISSING)
    return f"{name!r} is missing{f' ({marks})' if marks else ''} in {len(cells):,} of the rows."


def _passes(table: Table, filters: Sequence[Filter]) -> Array:
    """A mask of the rows that meet every filter. Of one column's equalities, any will do."""
    passes = np.ones(len(table), dtype=bool)
    allowed: dict[str, Array] = defaultdict(lambda: np.zeros(len(table), dtype=bool))
    for rule in filters:
        if rule.relation == "=":
            allowed[table.find(rule.column)] |= _equals(table, rule)
        elif rule.relation == "!=":
            passes &= ~_equals(table, rule)
        elif np.isnan(bound := _number(table, rule)):
            raise InputError(
                f"`where` needs a number after {rule.relation}, not {rule.value!r}. "
                f"Write it in the unit of {rule.column!r}."
            )
        else:
            table.numbers([rule.column])  # names any cell that is no number
            passes &= INEQUALITIES[rule.relation](table.decimals(rule.column), bound)
    passes = np.logical_and.reduce([passes, *allowed.values()])
    if not passes.any():
        raise InputError(f"No row of {table.name} meets every `where` condition.")
    return passes


def _number(table: Table, rule: Filter) -> float:
    """A filter's value as a number, unless it is in another unit than its column."""
    text = pd.Series([rule.value.strip()])
    if (unit := units_in(text) - {""}) and unit != table.units(rule.column):
        return np.nan
    return parse_numbers(text, table.decimal_comma)[0]


def _equals(table: Table, rule: Filter) -> Array:
    """A mask of the cells that equal a value: as numbers, as text, or failing that in any case."""
    text, value = table.text(rule.column), unicodedata.normalize("NFC", rule.value.strip())
    matches = (text == value).to_numpy() | (table.decimals(rule.column) == _number(table, rule))
    if not matches.any():
        matches = (text.str.lower() == value.lower()).to_numpy()
    if not matches.any():
        hint = did_you_mean(rule.value, text.unique()[:1000])
        raise InputError(f"No row of {table.name} has {rule.value!r} in {rule.column!r}. {hint}")
    return matches


def _near_misses(table: Table, filters: Sequence[Filter]) -> list[str]:
    """Notes on 'Main' beside the 'main' of a filter, which treats them as different."""
    notes, named = [], {rule.value for rule in filters}
    for rule in filters:
        if rule.relation not in INEQUALITIES:
            cells = list(table.text(rule.column).unique()[:1000])
            notes += [
                f"`where` tells {cell!r} from {rule.value!r} in {rule.column!r}. "
                "If they are the same, spell them alike."
                for cell in cells
                if rule.value in cells
                and cell not in named
                and level_key(cell) == level_key(rule.value)
            ]
    return notes
