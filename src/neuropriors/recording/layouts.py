"""A recording, from any of its layouts: a wide table, a long table, or trials beside an array."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.design.conditions import Design
from neuropriors.errors import InputError
from neuropriors.inputs import as_floats
from neuropriors.io.array_files import ArrayFile
from neuropriors.io.table import Table
from neuropriors.recording.neuron_columns import neuron_columns
from neuropriors.recording.recording import Recording, refuse_past_limits


def from_wide(
    table: Table, design: Design, ignored: Sequence[str], pattern: str | None
) -> Recording:
    """A row a trial and a column a neuron."""
    taken = {variable.name for variable in design.variables} | set(map(table.find, ignored))
    candidates = [name for name in table.columns if name not in taken]
    trials = table.take(design.rows)
    names, activity, notes = neuron_columns(trials, design.condition, candidates, pattern)
    return Recording(design, activity, design.condition, names, pd.DataFrame(), notes)


def from_long(table: Table, design: Design, neuron: str, value: str, by: str | None) -> Recording:
    """A row for each neuron and trial. Neurons need not have been recorded together."""
    columns = [variable.name for variable in design.variables] + [*map(table.find, [neuron, value])]
    if len(set(columns)) < len(columns):
        raise InputError(
            "`long=('NEURON', 'VALUE')` needs two different columns that are not in `variables`."
        )
    table = table.take(design.rows)
    values, units = table.numbers([value])[:, 0], table.text(neuron)
    if (units == "").any():
        raise InputError(
            f"{table.describe_cell(neuron, int((units == '').argmax()))}, so the row belongs to "
            "no neuron. Fill it in, or delete the row."
        )
    unit, names = pd.factorize(units, sort=True)
    if len(names) == len(table):
        raise InputError(
            f"Every row of {table.name} has a different {neuron!r}. In `long=('NEURON', 'VALUE')`, "
            "NEURON is the column that says whose activity a row holds."
        )
    # The n-th trial of a condition goes in the same row for every neuron.
    repeat = pd.Series(unit).groupby([unit, design.condition]).cumcount().to_numpy()
    depth = np.zeros(len(design.counts), dtype=int)
    np.maximum.at(depth, design.condition, repeat + 1)
    refuse_past_limits(int(depth.sum()), len(names))
    activity = np.full((depth.sum(), len(names)), np.nan)
    activity[(depth.cumsum() - depth)[design.condition] + repeat, unit] = values
    labels = {} if by is None else {by: _neuron_labels(table.text(by), units, by)}
    condition = np.arange(len(depth)).repeat(depth)
    return Recording(design, activity, condition, list(names), pd.DataFrame(labels), [])


def from_array(table: Table, design: Design, activity: Any, by: Any) -> Recording:
    """A table of trials, and an array or data frame with the same trials along one axis."""
    array = as_floats(activity, "activity")
    shape, trials, notes = _matrix_shape(array.shape, "`activity`", table, design)
    array = _used_trials(array.reshape(shape), trials, "`activity`", design)
    is_named = isinstance(activity, pd.DataFrame) and shape[0] == trials
    names = [str(name) for name in (activity.columns if is_named else range(array.shape[1]))]
    if by is not None and np.shape(by) != (len(names),):
        raise InputError(f"`by` needs a label for each of the {len(names):,} neurons.")
    labels = {} if by is None else {"group": [str(label) for label in by]}
    return Recording(design, array, design.condition, names, pd.DataFrame(labels), notes)


def from_file(table: Table, design: Design, file: ArrayFile, key: str, by: str | None) -> Recording:
    """A table of trials, and an array with the same trials along one axis."""
    name, entry = file.describe(key), file.entry(key)
    if entry.kind not in "biuf":
        raise InputError(f"{name} does not hold numbers.")
    shape, trials, notes = _matrix_shape(entry.shape, name, table, design)
    activity = _used_trials(file.read(key).reshape(shape), trials, name, design)
    names = _neuron_names(file, activity.shape[1])
    labels = {} if by is None else {by: file.labels(by, len(names))}
    return Recording(design, activity, design.condition, names, pd.DataFrame(labels), notes)


def _matrix_shape(
    stored: tuple[int, ...], name: str, table: Table, design: Design
) -> tuple[tuple[int, ...], int, list[str]]:
    """The array's shape without spare axes, its number of trials, and notes."""
    shape = tuple(size for size in stored if size != 1)
    shape += (1,) * (2 - len(shape))
    if len(shape) > 2:
        raise InputError(
            f"{name} has shape {stored}, and must be trials x neurons. If an axis is time, "
            "sum over the window that you want."
        )
    trials, notes = _trials_along(shape, name, table, design)
    refuse_past_limits(trials, prod(shape) // trials)
    return shape, trials, notes


def _used_trials(array: Array, trials: int, name: str, design: Design) -> Array:
    if array.dtype.kind == "c" or array.size == 0:
        raise InputError(f"{name} must hold real numbers, for at least one neuron.")
    array = array if len(array) == trials else array.T
    activity = np.asarray(array if trials == len(design.rows) else array[design.rows], dtype=float)
    if np.isinf(activity).any():
        raise InputError(
            f"In {name}, neuron {np.isinf(activity).any(axis=0).argmax()} (counting from 0) has an "
            "infinite value. Correct it, or write NaN for a missing trial."
        )
    return activity


def _trials_along(
    shape: tuple[int, ...], name: str, table: Table, design: Design
) -> tuple[int, list[str]]:
    """How many trials the array has: one for each row of the table, or for each row used."""
    trials = len(table) if len(table) in shape else len(design.rows)
    sizes = f"{name} has shape {shape} and {table.name} {(len(table), len(table.columns))}"
    if trials not in shape:
        raise InputError(f"{sizes}. One axis of the activity must have a trial for each row.")
    notes = []
    if trials != len(table):
        notes.append(f"{sizes}, so the activity is matched to the {trials:,} rows that are used.")
    if shape[0] == shape[1]:
        notes.append(f"{sizes}, so either axis could be the trials. Its rows are read as trials.")
    elif shape[1] == trials:
        notes.append(f"{sizes}, so the activity is read as neurons x trials.")
    return trials, notes


def _neuron_names(file: ArrayFile, neurons: int) -> list[str]:
    """The file's first list of a different text for each neuron, or else numbers from 0."""
    for key, entry in file.entries.items():
        if entry.kind in "US" and prod(entry.shape) == neurons:
            names = file.labels(key, neurons)
            if len(set(names)) == neurons:
                return names
    return [str(number) for number in range(neurons)]


def _neuron_labels(labels: pd.Series, units: pd.Series, by: str) -> list[str]:
    pairs = pd.DataFrame({"unit": units, "label": labels}).drop_duplicates().sort_values("unit")
    if len(clash := pairs[pairs["unit"].duplicated(keep=False)]):
        (unit, one), (_, other) = clash.to_numpy()[:2]
        raise InputError(
            f"Neuron {unit!r} has both {one!r} and {other!r} in {by!r}, and `by` needs one label a "
            "neuron. If these are different neurons, give them different names."
        )
    return pairs["label"].tolist()
