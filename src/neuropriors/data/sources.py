"""Find out what kind of thing holds the activity, and read it as that."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data import layouts
from neuropriors.data.aligned import from_signals
from neuropriors.data.blocks import Block
from neuropriors.data.request import Request, Trials, is_path
from neuropriors.errors import InputError
from neuropriors.inputs import as_floats
from neuropriors.io import folders, nwb
from neuropriors.io.array_files import RAGGED, SUFFIXES, ArrayFile, Entry, open_arrays, split_key
from neuropriors.io.signals import Spikes, Traces


def read_spikes(trials: Trials, request: Request, source: Any) -> Block:
    """A sorter's folder, an NWB file's units, or each neuron's spike times."""
    if is_path(source) and Path(source).suffix.lower() == ".nwb":
        return read_activity(trials, request, f"{source}:units")
    if is_path(source):
        return from_signals(trials, request, folders.read_spikes(Path(source)))
    trains = (
        dict(source.items())
        if hasattr(source, "items")
        else dict(enumerate(source))
        if np.iterable(source)
        else {}
    )
    arrays = [as_floats(train, "spikes") for train in trains.values()]
    if not arrays or any(array.ndim == 0 or np.squeeze(array).ndim > 1 for array in arrays):
        raise InputError("`spikes` needs a folder, or a vector of times for each neuron.")
    neurons = pd.DataFrame(index=list(trains))
    return from_signals(
        trials,
        request,
        Spikes(name="`spikes`", neurons=neurons, batches=enumerate(map(np.ravel, arrays))),
    )


def read_activity(trials: Trials, request: Request, source: Any) -> Block:
    """An array in memory or in FILE[:KEY], an NWB file, or a folder of Suite2p's."""
    if not is_path(source):
        if request.align is None:
            return layouts.from_memory(trials, request, source)
        is_ragged = isinstance(source, np.ndarray) and source.dtype.kind == "O"
        is_trains = is_ragged or isinstance(source, list | tuple | Mapping | pd.Series)
        if is_trains and request.bin_width is None:
            return read_spikes(trials, request, source)
        traces = _continuous(as_floats(source, "activity"), "`activity`", request)
        return from_signals(trials, request, traces)
    path, key = split_key(source)
    if path.suffix.lower() == ".nwb":
        with nwb.open_signals(path, key) as signals:
            return from_signals(trials, request, signals)
    if path.is_dir():
        if any(path.glob("*spike*times*.npy")):
            return read_spikes(trials, request, path)
        return from_signals(
            trials, request, folders.read_suite2p(path, key, _frame_length(request, str(path)))
        )
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"`activity` needs a {', '.join(SUFFIXES)} or .nwb file or a Suite2p folder, and has "
            f"{str(source)!r}. Activity in a table goes in the columns of `trials`."
        )
    file = open_arrays(path)
    chosen = file.find(key) if key else _only_array(file, trials, request)
    block = _from_file(trials, request, file, chosen)
    notes = [f"The activity is {file.describe(chosen)}."] * (chosen != key)
    return replace(block, notes=notes + block.notes)


def _from_file(trials: Trials, request: Request, file: ArrayFile, key: str) -> Block:
    name, kind = file.describe(key), file.entry(key).kind
    if kind != RAGGED and request.align is None:
        return layouts.from_file(trials, request, file, key)
    signals: Spikes | Traces
    if kind == RAGGED:
        trains = [np.asarray(train, dtype=float) for train in file.read(key)]
        signals = Spikes(
            name=name, neurons=pd.DataFrame(index=range(len(trains))), batches=enumerate(trains)
        )
    else:
        signals = _continuous(file.read(key), name, request)
    neurons = layouts.neurons_in(file, key, len(signals.neurons), request)
    return from_signals(trials, request, replace(signals, neurons=neurons))


def _only_array(file: ArrayFile, trials: Trials, request: Request) -> str:
    """The one array that could be the activity, for a user who named none."""

    def is_matrix(entry: Entry) -> bool:
        is_numbers = entry.kind in "biuf" and sum(size > 1 for size in entry.shape) > 1
        return is_numbers or (entry.kind == RAGGED and request.align is not None)

    matrices = [key for key, entry in file.entries.items() if is_matrix(entry)]
    fitting = [key for key in matrices if layouts.fits(file.entries[key].shape, trials)]
    candidates = (fitting if request.align is None else []) or matrices or list(file.entries)
    if len(candidates) != 1:
        raise InputError(
            f"{file.path} holds {len(candidates)} arrays that could be the activity: "
            f"{file.listing(candidates)}. Name one, as in `activity={f'{file.path}:NAME'!r}`."
        )
    return candidates[0]


def _continuous(array: Array, name: str, request: Request) -> Traces:
    """A matrix of frames and neurons, whose longer axis is time."""
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise InputError(
            f"With `align`, {name} must be one long recording, a matrix of frames and neurons, and "
            f"has shape {array.shape}. If it is already cut into trials, leave `align` out."
        )
    frames = array if array.shape[0] >= array.shape[1] else array.T
    return Traces(
        name=name,
        neurons=pd.DataFrame(index=range(frames.shape[1])),
        notes=(f"{name} is read as {len(frames):,} frames of {frames.shape[1]:,} neurons.",),
        times=_frame_length(request, name) * np.arange(len(frames)),
        frames=frames,
    )


def _frame_length(request: Request, name: str) -> float:
    if request.bin_width is None:
        raise InputError(
            f"Give the seconds from one frame of {name} to the next as `bin_width`, with the "
            "events in `align` counted from the first frame."
        )
    return request.bin_width
