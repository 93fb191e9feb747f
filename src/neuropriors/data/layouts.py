"""Activity that is already cut into trials: the columns of a wide table, or an array."""

from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.blocks import Block
from neuropriors.data.neuron_columns import neuron_columns
from neuropriors.data.recording import refuse_past_limits
from neuropriors.data.request import Request, Trials
from neuropriors.data.windows import sum_bins
from neuropriors.errors import InputError
from neuropriors.inputs import as_array, as_floats
from neuropriors.io.array_files import ArrayFile


def from_wide(trials: Trials, request: Request, taken: list[str]) -> Block:
    """A row a trial and a column a neuron. `taken` names the columns that the design uses."""
    table = trials.used
    known = {*taken, *map(table.find, request.ignore)}
    candidates = [name for name in table.columns if name not in known]
    names, activity, notes = neuron_columns(table, trials.condition, candidates, request.neurons)
    return Block(trials.in_design, activity[None], pd.DataFrame(index=names), notes=notes)


def from_memory(trials: Trials, request: Request, activity: Any) -> Block:
    """An array, a tensor or a data frame."""
    if hasattr(activity, "toarray"):  # before it is made dense
        refuse_past_limits(activity.shape[0], prod(activity.shape[1:]))
    is_frame = isinstance(activity, pd.DataFrame)
    array = as_floats(activity, "activity") if is_frame else as_array(activity, "activity")
    array = array if array.dtype.kind in "biuf" else as_floats(array, "activity")
    axes, notes = trial_axes(array.shape, "`activity`", trials, request)
    block = from_array(array, axes, "`activity`", trials, request)
    if is_frame:
        names = (
            activity.columns
            if activity.shape[1] == len(block.neurons) and axes[0] == 0
            else activity.index
        )
        block = replace(block, neurons=pd.DataFrame(index=[str(name) for name in names]))
    return replace(block, notes=notes)


def from_file(trials: Trials, request: Request, file: ArrayFile, key: str) -> Block:
    """An array in a file, whose other arrays may name and label the neurons."""
    name, entry = file.describe(key), file.entry(key)
    if entry.kind not in "biuf":
        raise InputError(f"{name} does not hold numbers.")
    axes, notes = trial_axes(entry.shape, name, trials, request)
    block = from_array(file.read(key), axes, name, trials, request)
    return replace(block, neurons=neurons_in(file, key, len(block.neurons), request), notes=notes)


def neurons_in(file: ArrayFile, key: str, count: int, request: Request) -> pd.DataFrame:
    """The labels of `by`, indexed by the file's first list of a different text for each neuron."""
    labels = {name: file.labels(file.find(name, beside=key), count) for name in request.labels}
    for other, entry in file.entries.items():
        if entry.kind in "US" and entry.is_vector and prod(entry.shape) == count:
            names = file.labels(other, count)
            if len(set(names)) == count:
                return pd.DataFrame(labels, index=names)
    return pd.DataFrame(labels, index=[str(number) for number in range(count)])


def fits(shape: tuple[int, ...], trials: Trials) -> bool:
    """Whether an axis has a trial for each row of the table, or for each row used."""
    return len(trials.table) in shape or len(trials.rows) in shape


def trial_axes(
    shape: tuple[int, ...], name: str, trials: Trials, request: Request
) -> tuple[list[int], list[str]]:
    """The array's axes of trials, neurons and time, as far as it has them; and notes."""
    table, is_timed = trials.table, request.windows is not None or request.bin_width is not None
    axes = [axis for axis, size in enumerate(shape) if size != 1 or (is_timed and len(shape) == 3)]
    sizes = f"{name} has shape {shape} and {table.name} {(len(table), len(table.columns))}"
    if len(axes) > 3:
        raise InputError(f"{name} has shape {shape}, and must be trials x neurons (x time).")
    if is_timed and len(axes) < 3:
        raise InputError(
            f"{name} has shape {shape}, and `window`, `step` and `bin_width` need trials x neurons "
            "x time. If it is one long recording, add `align` to cut it into trials."
        )
    if not fits(tuple(shape[axis] for axis in axes), trials):
        raise InputError(f"{sizes}. One axis of the activity must have a trial for each row.")
    count = len(table) if len(table) in shape else len(trials.rows)
    along = [axis for axis in axes if shape[axis] == count]
    axes = [along[0], *(axis for axis in axes if axis != along[0])]
    refuse_past_limits(count, prod(shape[axis] for axis in axes[1:2]), len(request.windows or [1]))

    words = dict(zip(axes, ["trials", "neurons", "time"], strict=False))
    layout, notes = " x ".join(words[axis] for axis in sorted(axes)), []
    if count != len(table):
        notes.append(f"{sizes}, so the activity is matched to the {count:,} rows that are used.")
    if len(along) > 1:
        notes.append(f"{sizes}, so either axis could be the trials. It is read as {layout}.")
    elif axes != sorted(axes):
        notes.append(f"{sizes}, so the activity is read as {layout}.")
    elif len(axes) == 3:
        notes.append(f"{name} has shape {shape}, and is read as {layout}.")
    if len(axes) == 3 and request.windows is None:
        notes.append(f"All {shape[axes[2]]:,} time bins are summed. `window` chooses among them.")
    return axes, notes


def from_array(array: Array, axes: list[int], name: str, trials: Trials, request: Request) -> Block:
    """The trials that are used, summed over each window."""
    if array.dtype.kind == "c" or array.size == 0:
        raise InputError(f"{name} must hold real numbers, for at least one neuron.")
    shape = [*(array.shape[axis] for axis in axes), 1, 1][:3]
    binned = np.moveaxis(array, axes, range(len(axes))).reshape(shape)
    rows = slice(None) if len(binned) == len(trials.rows) else trials.rows
    with np.errstate(invalid="ignore"):  # an infinite value is reported later
        if request.windows is not None:
            if request.bin_width is None:
                raise InputError(f"`window` is in seconds, so give the `bin_width` of {name}.")
            activity = sum_bins(binned, request.bin_width, request.windows, name)[:, rows]
        else:
            total = binned[..., 0] if shape[2] == 1 else binned.sum(axis=2, dtype=float)
            activity = np.asarray(total[rows], dtype=float)[None]
    rates = None
    if request.bin_width is not None and request.min_rate is not None:
        rates = (
            np.ma.masked_invalid(binned.mean(axis=2, dtype=float)[rows]).mean(axis=0).filled(0)
            / request.bin_width
        )
    neurons = pd.DataFrame(index=[str(number) for number in range(shape[1])])
    return Block(trials.in_design, activity, neurons, rates=rates)
