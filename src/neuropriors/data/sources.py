"""Find out what kind of thing holds the activity, and read it as that."""

from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.aligned import from_signals
from neuropriors.data.arrays import find_axes, fits, from_array
from neuropriors.data.options import Options, Reading, Trials, refuse_past_limits
from neuropriors.errors import InputError
from neuropriors.inputs import as_array, as_floats, is_path
from neuropriors.io import folders, nwb, signals
from neuropriors.io.array_files import RAGGED, SUFFIXES, ArrayFile, Entry, open_arrays, split_key
from neuropriors.io.formats import read_table


def read_source(
    source: Any, are_spikes: bool, trials: Trials, options: Options
) -> tuple[Reading, bool]:
    """The activity on each row that is used, and whether it was matched to them by its clock."""
    if not is_path(source):
        return _from_memory(source, are_spikes, trials, options)
    path, key = split_key(source)
    if nwb.is_nwb(path):
        with nwb.open_signals(path, key, are_spikes) as found:
            return from_signals(found, trials, options), True
    if path.suffix.lower() in SUFFIXES:
        return _from_file(open_arrays(path), key, are_spikes, trials, options)
    if path.is_dir() or not path.suffix:
        return from_signals(folders.read_folder(path, key), trials, options), True
    if not are_spikes:
        raise InputError(
            f"`activity` needs a {', '.join(SUFFIXES)} or .nwb file or a Suite2p folder, and has "
            f"{str(source)!r}. Activity in a table goes in the columns of `trials`."
        )
    return from_signals(_spike_table(path), trials, options), True


def _from_memory(
    source: Any, are_spikes: bool, trials: Trials, options: Options
) -> tuple[Reading, bool]:
    name = "`spikes`" if are_spikes else "`activity`"
    is_nested = isinstance(source, list | tuple | dict | pd.Series) or (
        isinstance(source, np.ndarray) and source.dtype == object
    )
    if are_spikes or signals.is_spike_train(source):
        return from_signals(signals.as_spikes(source, name), trials, options), True
    if (traces := signals.as_traces(source, name)) and (
        trials.table.clock or not hasattr(source, "iloc")
    ):
        return from_signals(traces, trials, options), True
    if options.align and is_nested and options.bin_seconds is None:
        return from_signals(signals.as_spikes(source, name), trials, options), True

    if hasattr(source, "toarray"):  # before it is made dense
        refuse_past_limits(source.shape[0], prod(source.shape[1:]), options)
    is_frame = isinstance(source, pd.DataFrame)
    array = as_floats(source, "activity") if is_frame else as_array(source, "activity")
    array = array if array.dtype.kind in "biuf" else as_floats(array, "activity")
    if _is_one_recording(array.shape, trials, options):
        frames = _frames(array, name, trials, options)
        names = source.columns if is_frame and frames is array else range(frames.shape[1])
        traces = signals.Traces(name=name, neurons=pd.DataFrame(index=names), frames=frames)
        return from_signals(traces, trials, options), True
    if is_frame and fits(array.shape[:1], trials) and not options.axes:
        options = replace(options, axes=["trials", "neurons"])  # its columns say so
    array = _without_spare_axes(array, options)
    axes = find_axes(array.shape, name, trials, options, ())
    reading = from_array(array, axes, name, trials, options)
    if is_frame and len(axes) == 2:
        reading = replace(reading, neurons=pd.DataFrame(index=source.axes[axes.index("neurons")]))
    return reading, False


def _from_file(
    file: ArrayFile, key: str, are_spikes: bool, trials: Trials, options: Options
) -> tuple[Reading, bool]:
    chosen = file.find(key) if key else _only_array(file, are_spikes, trials, options)
    name, entry = file.describe(chosen), file.entry(chosen)
    notes = [f"The activity is {name}."] if chosen != key else []
    array = file.read(chosen)
    is_train = entry.is_vector and options.align is not None and options.bin_seconds is None
    found: signals.Spikes | signals.Traces
    if entry.kind == RAGGED and array.flat[0].ndim == 2:  # a matrix for each trial
        array, options = _padded(array, name, options)
    elif entry.kind == RAGGED or are_spikes or is_train or _units_beside(file, chosen):
        found = _spikes_in(file, chosen, array)
        reading = from_signals(found, trials, options)
        return replace(reading, notes=notes + reading.notes), True

    if is_clocked := _is_one_recording(array.shape, trials, options):
        if "iscell" in file.entries:
            found = folders.suite2p_traces(file, key)
        else:
            frames = _frames(array, name, trials, options)
            neurons = file.labels(chosen, frames.shape[1])
            found = signals.Traces(name=name, neurons=neurons, frames=frames)
        reading = from_signals(found, trials, options)
    else:
        array = _without_spare_axes(array, options)
        texts = [each for each in file.entries.values() if each.is_vector and each.kind in "US"]
        axes = find_axes(array.shape, name, trials, options, {prod(at.shape) for at in texts})
        reading = from_array(array, axes, name, trials, options)
        reading = replace(reading, neurons=file.labels(chosen, len(reading.neurons)))
    return replace(reading, notes=notes + reading.notes), is_clocked


def _only_array(file: ArrayFile, are_spikes: bool, trials: Trials, options: Options) -> str:
    """The one array that could be the activity, for a user who named none."""

    def could_be(key: str, entry: Entry) -> bool:
        if trials.table.clock and (entry.kind == RAGGED or _units_beside(file, key)):
            return True
        return not are_spikes and entry.kind in "biuf" and not entry.is_vector

    found = [key for key, entry in file.entries.items() if could_be(key, entry)]
    fitting = [key for key in found if not options.align and fits(file.entries[key].shape, trials)]
    if "iscell" in found and "F" in found:  # Suite2p's Fall.mat
        return "F"
    candidates = fitting or found or list(file.entries)
    if len(candidates) != 1:
        raise InputError(
            f"{file.path} holds {len(candidates)} arrays that could be the activity: "
            f"{file.listing(candidates)}. Name one, as in `activity={f'{file.path}:NAME'!r}`."
        )
    return candidates[0]


def _units_beside(file: ArrayFile, key: str) -> str | None:
    """The array that says whose each spike is, if this one holds spike times."""
    struct, shape = key.rpartition(".")[0], file.entries[key].shape
    fields = {
        other.rpartition(".")[2]: other
        for other, entry in file.entries.items()
        if other.rpartition(".")[0] == struct and entry.shape == shape and prod(shape) > 1
    }
    times, units = signals.event_columns(list(fields)) or ("", "")
    return fields[units] if fields.get(times) == key else None


def _spikes_in(file: ArrayFile, key: str, array: Array) -> signals.Spikes:
    name = file.describe(key)
    if units := _units_beside(file, key):
        return signals.from_events(array.ravel(), file.read(units).ravel(), name)
    if file.entry(key).kind == RAGGED and sum(size > 1 for size in array.shape) > 1:
        raise InputError(
            f"{name} is a cell of shape {array.shape}, and needs one vector of spike times for "
            "each neuron, on the recording's clock. If it has a cell for each neuron and trial, "
            "save the counts as a matrix."
        )
    spikes = signals.as_spikes([array] if file.entry(key).is_vector else array.squeeze(), name)
    return replace(spikes, neurons=file.labels(key, len(spikes.neurons)))


def _spike_table(path: Path) -> signals.Spikes:
    table = read_table(path, ["time", "times", "spike_time", "unit", "cluster", "neuron"])
    times, units = signals.event_columns(table.columns) or ("time", "unit")
    return signals.from_events(
        table.numbers([times])[:, 0], table.text(units).to_numpy(), str(path)
    )


def _is_one_recording(shape: tuple[int, ...], trials: Trials, options: Options) -> bool:
    """Whether an array holds frames on a clock of its own, and not the table's rows."""
    if trials.in_time:
        return options.frame_rate is not None or not fits(shape, trials)
    return options.align is not None


def _frames(array: Array, name: str, trials: Trials, options: Options) -> Array:
    """A matrix as frames x neurons. Its axis of time is the one that reaches the table's times."""
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise InputError(
            f"With `align`, {name} must be one long recording, a matrix of frames and neurons, and "
            f"has shape {array.shape}. If it is already cut into trials, leave `align` out."
        )
    if options.axes and sorted(options.axes) != ["neurons", "time"]:
        raise InputError(f"{name} is one long recording, so `axes` needs time and neurons.")
    if options.axes:
        return array if options.axes[0] == "time" else array.T
    times = trials.times
    assert times is not None
    if min(array.shape) * (options.bin_seconds or 0) > np.median(times):
        raise InputError(
            f"{name} has shape {array.shape}, and either axis could be time. "
            "Add `axes=['time', 'neurons']` or `axes=['neurons', 'time']`."
        )
    return array if len(array) > array.shape[1] else array.T


def _without_spare_axes(array: Array, options: Options) -> Array:
    is_binned = array.ndim == 3 and options.windows is not None
    return array if is_binned or len(options.axes) == array.ndim else array.squeeze()


def _padded(matrices: Array, name: str, options: Options) -> tuple[Array, Options]:
    """Trials of unequal length as trials x neurons x time, with NaN after the end of each."""
    shapes = np.array([matrix.shape for matrix in matrices.flat])
    is_fixed = np.ptp(shapes, axis=0) == 0
    if is_fixed.sum() != 1 or options.windows is None:
        raise InputError(
            f"{name} holds matrices of different sizes. Each must have the same neurons, and "
            "`window` and `bin_width` must choose a span of their time bins."
        )
    neurons, length = shapes[0, is_fixed][0], shapes[:, ~is_fixed].max()
    refuse_past_limits(len(shapes), neurons, options)
    padded = np.full((len(shapes), neurons, length), np.nan, dtype=np.float32)
    for trial, matrix in zip(padded, matrices.flat, strict=True):
        trial[:, : matrix.size // neurons] = matrix if is_fixed[0] else matrix.T
    return padded, replace(options, axes=["trials", "neurons", "time"])
