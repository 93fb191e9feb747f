"""A task design: the chosen variables on the chosen trials of a table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError, did_you_mean
from neuropriors.io.cells import parse_numbers
from neuropriors.io.table import Table
from neuropriors.io.variables import Variable, doubts, make_variable, read_column

MAX_VARIABLES = 16
MAX_CODE_ENTRIES = 5 * 10**7  # distinct conditions times the dimensions of their code
# A copy of a variable in other units, rounded for the file, leaves about this share unexplained.
UNEXPLAINED = 1e-5


@dataclass(frozen=True)
class Filter:
    """Keep the rows where a column has a value or, if `exclude`, drop them."""

    column: str
    value: str
    exclude: bool = False


@dataclass(frozen=True)
class Selection:
    """What the user asks of a table, in their own spelling."""

    variables: Sequence[str]
    categorical: Sequence[str] = ()
    periods: Mapping[str, float] = field(default_factory=dict)
    filters: Sequence[Filter] = ()


@dataclass(frozen=True, eq=False)
class Design:
    """Variables on the trials that pass the filters and have a value for each."""

    variables: tuple[Variable, ...]
    rows: Array  # (trials,), the positions of those trials in the table
    dropped: int = 0  # rows that passed the filters but lack a value
    notes: tuple[str, ...] = ()  # sentences for the user, on what was left out or is in doubt

    @cached_property
    def condition(self) -> Array:
        """Each trial's condition: a number for its combination of levels, counted from 0."""
        condition = np.zeros(len(self.rows), dtype=np.int64)
        for variable in self.variables:
            combined = condition * len(variable.levels) + variable.index
            condition = np.unique(combined, return_inverse=True)[1]
        return condition

    @cached_property
    def cells(self) -> Array:
        """The level of each variable in each condition (conditions x variables)."""
        cells = np.empty((len(self.counts), len(self.variables)), dtype=np.int64)
        for column, variable in zip(cells.T, self.variables, strict=True):
            column[self.condition] = variable.index
        return cells

    @cached_property
    def counts(self) -> Array:
        """The number of trials in each condition: the weights of `sources`."""
        return np.bincount(self.condition)

    @cached_property
    def codes(self) -> list[Array]:
        """Each variable's standardised code (levels x dimensions)."""
        return [variable.code() for variable in self.variables]

    @cached_property
    def sources(self) -> Array:
        """The codes side by side (conditions x dimensions)."""
        return np.hstack([code[self.cells[:, i]] for i, code in enumerate(self.codes)])

    @cached_property
    def groups(self) -> list[list[int]]:
        """The columns of `sources` that belong to each variable."""
        ends = np.cumsum([0] + [code.shape[1] for code in self.codes])
        return [list(range(ends[i], ends[i + 1])) for i in range(len(self.codes))]


def read_design(table: Table, selection: Selection) -> Design:
    """The design that `selection` describes. Raises InputError if it has too little variety."""
    names = _variable_names(table, selection.variables)
    categorical = {_listed(table, name, names) for name in selection.categorical}
    periods = {_listed(table, name, names): period for name, period in selection.periods.items()}
    for name in categorical & periods.keys():
        raise InputError(f"{name!r} can't be both categorical and circular. Choose one.")

    rows = np.flatnonzero(_passes(table, selection.filters))
    notes = []
    if len(rows) < len(table):
        notes.append(f"--where keeps {len(rows):,} of {len(table):,} rows.")
        table = table.take(rows)

    columns = {
        name: read_column(table, name, name in categorical, periods.get(name)) for name in names
    }
    is_complete = np.ones(len(rows), dtype=bool)
    for name, (_, _, is_missing) in columns.items():
        if is_missing.any():
            marks = ", ".join(map(repr, sorted(table.text(name)[is_missing].unique())))
            marks = marks.replace("''", "empty")
            notes.append(f"{name!r} is missing ({marks}) in {is_missing.sum():,} of the rows.")
            is_complete &= ~is_missing
    if is_complete.sum() <= len(names):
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
                f"Leave it out of --vars. {' '.join(notes)}".strip()
            )
    notes += [note for variable in variables for note in doubts(variable)]
    design = Design(variables, rows[is_complete], int((~is_complete).sum()), tuple(notes))
    _refuse_dependence(design)
    return design


def _variable_names(table: Table, asked: Sequence[str]) -> list[str]:
    if not 2 <= len(asked) <= MAX_VARIABLES:
        raise InputError(
            f"--vars needs 2 to {MAX_VARIABLES} columns, separated by spaces, and has {len(asked)}."
        )
    names = [table.find(name) for name in asked]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"--vars names {name!r} twice.")
    return names


def _listed(table: Table, name: str, variables: list[str]) -> str:
    if (found := table.find(name)) not in variables:
        raise InputError(f"{found!r} is not in --vars, which must list every variable.")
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
        raise InputError(f"No row of {table.name} meets every --where condition.")
    return passes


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


def _refuse_dependence(design: Design) -> None:
    """Stop where some direction of a variable's code is a linear function of earlier variables."""
    conditions, dimensions = len(design.counts), design.groups[-1][-1] + 1
    if conditions * dimensions > MAX_CODE_ENTRIES:
        raise InputError(
            f"{conditions:,} distinct conditions in {dimensions} dimensions are past the limit of "
            f"{MAX_CODE_ENTRIES:,} for their product. Round the continuous variables."
        )
    weighted = design.sources * np.sqrt(design.counts / design.counts.sum())[:, None]
    covariance = weighted.T @ weighted
    # Whitened within each variable, a residual variance is the share that is left unexplained.
    whiten = np.zeros_like(covariance)
    for group in design.groups:
        variances, axes = np.linalg.eigh(covariance[np.ix_(group, group)])
        whiten[np.ix_(group, group)] = axes / np.sqrt(np.maximum(variances, 1e-300))
    correlation = whiten.T @ covariance @ whiten
    for variable, group in zip(design.variables[1:], design.groups[1:], strict=True):
        earlier = slice(0, group[0])
        slopes = np.linalg.solve(correlation[earlier, earlier], correlation[earlier, group])
        unexplained, axes = np.linalg.eigh(
            np.eye(len(group)) - correlation[group, earlier] @ slopes
        )
        is_determined = unexplained < UNEXPLAINED
        if not is_determined.any():
            continue
        slopes = np.abs(slopes @ axes[:, is_determined])
        others = " and ".join(
            repr(other.name)
            for other, columns in zip(design.variables, design.groups, strict=True)
            if columns[0] < group[0] and slopes[columns].max() > 1e-3 * slopes.max()
        )
        if is_determined.all():
            raise InputError(
                f"{variable.name!r} is a linear function of {others}, so no code can keep them "
                "apart. Leave one of them out of --vars."
            )
        raise InputError(
            f"Part of {variable.name!r} is a linear function of {others}, as when levels are "
            "nested or only occur together, so no code can keep them apart. Leave out one of "
            "the variables, or those levels with --where COLUMN!=VALUE."
        )
