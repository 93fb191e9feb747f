"""Find out what kind of thing holds the activity, and read it as that."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.aligned import from_signals
from neuropriors.data.arrays import as_frames, fits, from_array, in_table_order, padded
from neuropriors.data.options import Options, Reading, Trials, refuse_past_limits, within
from neuropriors.errors import InputError
from neuropriors.inputs import as_array, as_floats, check_row_order, is_path
from neuropriors.io import folders, nwb, signals
from neuropriors.io.array_files import RAGGED, SUFFIXES, ArrayFile, Entry, open_arrays, split_key
from neuropriors.io.cells import show_value
from neuropriors.io.formats import read_table
from neuropriors.io.signals import Spikes, Traces


def sources_of(tables: Sequence[Any], given: Any, options: Options) -> list[list[Any]]:
    """What holds the activity of each table: nothing if its columns do, and several for probes."""
    if not tables:
        raise InputError("`trials` needs at least one table.")
    paths = [split_key(table)[0] if is_path(table) else None for table in tables]
    if given is None:
        _refuse_twice(tables, "`trials` names one file")
        suffixes = () if options.long or options.neurons else (*SUFFIXES, *nwb.SUFFIXES)
        return [[path] if path and path.name.lower().endswith(suffixes) else [] for path in paths]
    is_list = isinstance(given, list | tuple) and len(given) > 0
    are_probes = is_list and all(is_path(each) or hasattr(each, "metadata") for each in given)
    parts = list(given) if are_probes or (is_list and len(tables) > 1) else [given]
    if all(isinstance(part, str) and part.startswith(":") for part in parts) and all(paths):
        return [[f"{path}{part}" for part in dict.fromkeys(parts)] for path in paths]
    _refuse_twice(parts, "The activity names one source")
    if len(tables) > 1 and len(parts) != len(tables):
        raise InputError(
            f"There are {len(tables)} tables, so give the activity of each, in their order."
        )
    return [parts] if len(tables) == 1 else [[part] for part in parts]


def short_names(sources: Sequence[Any]) -> list[str]:
    """Their stems, folders or paths, whichever first tell them apart; or numbers from 1."""
    if len(sources) == 1:
        return [""]
    if all(map(is_path, sources)):
        paths = [split_key(source)[0] for source in sources]
        stems, parents = [path.stem for path in paths], [path.parent.name for path in paths]
        for names in stems, parents, list(map(str, sources)):
            if len(set(names)) == len(names) and all(names):
                return names
    return [str(number + 1) for number in range(len(sources))]


def read_sources(
    sources: list[Any], table: Any, trials: Trials, sessions: Mapping[str, Array], options: Options
) -> Reading:
    """The neurons of each probe or plane, on each row that is used. `table` is as it was given."""
    found = []
    for source, prefix in zip(sources, short_names(sources), strict=True):
        if is_path(source) and nwb.is_nwb(split_key(source)[0]):
            with nwb.open_signals(*split_key(source), options.are_spikes) as opened:
                reading = from_signals(opened, trials, options)
        else:
            read = (_from_path if is_path(source) else _from_memory)(source, trials, options)
            if isinstance(read, Reading):
                check_row_order(trials=table, activity=source)
                is_paired = _is_paired(table, source)
                reading = read if is_paired else in_table_order(read, trials, sessions, options)
            else:
                reading = from_signals(read, trials, options)
        names = [within(prefix, show_value(name)) for name in reading.neurons.index]
        found.append(replace(reading, neurons=reading.neurons.set_axis(names)))
    return Reading.joined(found)


def _refuse_twice(sources: Sequence[Any], subject: str) -> None:
    named = [(path.resolve(), key) for path, key in map(split_key, filter(is_path, sources))]
    paths = {path for path, _ in named}
    if len(set(named)) < len(named) or any(paths.intersection(path.parents) for path in paths):
        raise InputError(f"{subject} twice, so its neurons would count twice.")


def _is_paired(table: Any, activity: Any) -> bool:
    """Whether an array's trials are surely the table's rows: they share a file, or an index."""
    if is_path(table) and is_path(activity):
        return split_key(table)[0] == split_key(activity)[0]
    is_frames = hasattr(table, "iloc") and hasattr(activity, "iloc")
    return (
        is_frames and table.index.equals(activity.index) and not table.index.is_monotonic_increasing
    )


def _from_memory(source: Any, trials: Trials, options: Options) -> Reading | Spikes | Traces:
    name, is_frame = "`spikes`" if options.are_spikes else "`activity`", hasattr(source, "iloc")
    if options.are_spikes or signals.is_spike_train(source):
        return signals.as_spikes(source, name)
    if (trials.table.clock or not is_frame) and (traces := signals.as_traces(source, name)):
        return traces
    is_ragged = isinstance(source, np.ndarray) and source.dtype == object
    is_trains = is_ragged or isinstance(source, list | tuple | dict | pd.Series)
    if is_trains and options.align and options.bin_seconds is None:
        return signals.as_spikes(source, name)

    if hasattr(source, "toarray"):  # before it is made dense
        refuse_past_limits(source.shape[0], prod(source.shape[1:]), options)
    array = as_floats(source, "activity") if is_frame else as_array(source, "activity")
    array = array if array.dtype.kind in "biuf" else as_floats(array, "activity")
    if is_frame and array.ndim == 2 and fits(array.shape[:1], trials) and not options.axes:
        options = replace(options, axes=["time" if options.align else "trials", "neurons"])
    found = _from_numbers(array, name, trials, options)
    labels = [axis for axis in source.axes if len(axis) == len(found.neurons)] if is_frame else []
    return replace(found, neurons=pd.DataFrame(index=labels[-1])) if labels else found


def _from_path(source: Any, trials: Trials, options: Options) -> Reading | Spikes | Traces:
    path, key = split_key(source)
    if path.suffix.lower() in SUFFIXES:
        file = open_arrays(path)
        chosen = file.find(key) if key else _only_array(file, trials, options)
        if "iscell" in file.entries and _is_one_recording(
            file.entry(chosen).shape, trials, options
        ):
            return folders.suite2p_traces(file, key)
        found = _from_file(file, chosen, trials, options)
        notes = [] if chosen == key else [f"The activity is {file.describe(chosen)}."]
        return replace(found, notes=[*notes, *found.notes])
    if path.is_dir() or not path.suffix:
        return folders.read_folder(path, key)
    if not options.are_spikes:
        raise InputError(
            f"`activity` needs a {', '.join(SUFFIXES)} or .nwb file or a Suite2p folder, and has "
            f"{str(source)!r}. Activity in a table goes in the columns of `trials`."
        )
    table = read_table(path, ["time", "times", "spike_time", "unit", "cluster", "neuron"])
    times, units = map(table.find, signals.event_columns(table.columns) or ("time", "unit"))
    return signals.from_events(table.numbers([times])[:, 0], table.typed([units])[units], str(path))


def _from_file(
    file: ArrayFile, key: str, trials: Trials, options: Options
) -> Reading | Spikes | Traces:
    name, entry, array = file.describe(key), file.entry(key), file.read(key)
    if units := _units_beside(file, key):
        return signals.from_events(array.ravel(), file.read(units).ravel(), name)
    is_train = entry.is_vector and options.align is not None and options.bin_seconds is None
    found: Reading | Spikes | Traces
    if entry.kind == RAGGED and any(cell.ndim > 1 for cell in array.flat):
        options = replace(options, axes=["trials", "neurons", "time"])
        found = from_array(padded(array, name, options), name, trials, options)
    elif entry.kind == RAGGED and array.ndim > 1:
        raise InputError(
            f"{name} is a cell of shape {array.shape}, and spike times need one vector for each "
            "neuron, on the recording's clock. If it has one for each neuron and trial, save their "
            "counts as a matrix."
        )
    elif entry.kind == RAGGED or options.are_spikes or is_train:
        found = signals.as_spikes([array] if entry.is_vector else array, name)
    else:
        texts = [each for each in file.entries.values() if each.is_vector and each.kind in "US"]
        found = _from_numbers(array, name, trials, options, [prod(each.shape) for each in texts])
    return replace(found, neurons=file.labels(key, len(found.neurons)))


def _from_numbers(
    array: Array, name: str, trials: Trials, options: Options, labelled: Sequence[int] = ()
) -> Reading | Traces:
    if not _is_one_recording(array.shape, trials, options):
        return from_array(array, name, trials, options, labelled)
    frames = as_frames(array, name, trials, options)
    return Traces(name=name, neurons=pd.DataFrame(index=range(frames.shape[1])), frames=frames)


def _is_one_recording(shape: tuple[int, ...], trials: Trials, options: Options) -> bool:
    """Whether an array holds frames on a clock of its own, and not the table's rows."""
    if trials.in_time:
        return options.frame_rate is not None or not fits(shape, trials)
    return options.align is not None


def _only_array(file: ArrayFile, trials: Trials, options: Options) -> str:
    """The one array that could be the activity, for a user who named none."""

    def could_be(key: str, entry: Entry) -> bool:
        if trials.table.clock and (entry.kind == RAGGED or _units_beside(file, key)):
            return True
        is_variable = trials.table.name == str(file.path) and trials.table.has(f"{key}_x")
        return entry.kind in "biuf" and not (entry.is_vector or is_variable or options.are_spikes)

    if {"iscell", "F"} <= file.entries.keys():  # Suite2p's Fall.mat
        return "F"
    found = [key for key, entry in file.entries.items() if could_be(key, entry)]
    fitting = [key for key in found if not options.align and fits(file.entries[key].shape, trials)]
    candidates = fitting or found or list(file.entries)
    if len(candidates) != 1:
        option = "spikes" if options.are_spikes else "activity"
        raise InputError(
            f"{file.path} holds {len(candidates)} arrays that could be the activity: "
            f"{file.listing(candidates)}. Name one, as in `{option}={f'{file.path}:NAME'!r}`."
        )
    return candidates[0]


def _units_beside(file: ArrayFile, key: str) -> str | None:
    """The array that says whose each spike is, if this one holds spike times."""
    struct, shape = key.rpartition(".")[0], file.entries[key].shape
    fields = {
        other.rpartition(".")[2]: other
        for other, entry in file.entries.items()
        if other.rpartition(".")[0] == struct and entry.shape == shape and entry.is_vector
    }
    times, units = signals.event_columns(list(fields)) or ("", "")
    return fields[units] if units and fields[times] == key else None
