"""Find out what kind of thing holds the activity, and read it as that."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.aligned import as_traces, from_signals
from neuropriors.data.arrays import from_array, padded
from neuropriors.data.options import Options, Reading, Trials
from neuropriors.errors import InputError
from neuropriors.inputs import as_array, as_floats, check_row_order, is_path
from neuropriors.io import folders, nwb, signals
from neuropriors.io.array_files import RAGGED, SUFFIXES, ArrayFile, Entry, open_arrays, split_key
from neuropriors.io.formats import read_table
from neuropriors.io.signals import Spikes, Traces

NEURON_LABEL = re.compile("(?i)area|region|location|layer|neuron|unit|cell|cluster|roi")


def sources_of(tables: Sequence[Any], options: Options) -> list[list[Any]]:
    """What holds the activity of each table: nothing if its columns do, and several for probes."""
    if not tables:
        raise InputError("`trials` needs at least one table.")
    paths = [split_key(table)[0] if is_path(table) else None for table in tables]
    if (given := options.source) is None:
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


def read_sources(trials: Trials, sessions: Mapping[str, Array]) -> Reading:
    """The neurons of every probe or plane, on each row that is used."""
    probes = [
        _read_source(source, trials, sessions).within(name)
        for source, name in zip(trials.sources, short_names(trials.sources), strict=True)
    ]
    if len(probes) == 1:
        return probes[0]
    rates = [each.rates for each in probes if each.rates is not None]
    return Reading(
        probes[0].trials,
        np.concatenate([each.activity for each in probes], axis=-1),
        pd.concat([each.neurons for each in probes]),
        np.concatenate(rates) if len(rates) == len(probes) else None,
        notes=[note for each in probes for note in each.notes],
    )


def _refuse_twice(sources: Sequence[Any], subject: str) -> None:
    named = [(path.resolve(), key) for path, key in map(split_key, filter(is_path, sources))]
    paths = {path for path, _ in named}
    if len(set(named)) < len(named) or any(paths.intersection(path.parents) for path in paths):
        raise InputError(f"{subject} twice, so its neurons would count twice.")


def _read_source(source: Any, trials: Trials, sessions: Mapping[str, Array]) -> Reading:
    if is_path(source) and nwb.is_nwb(split_key(source)[0]):
        with nwb.open_signals(*split_key(source), trials.options.are_spikes) as opened:
            return from_signals(opened, trials)
    found = _from_path(source, trials) if is_path(source) else _from_memory(source, trials)
    if not isinstance(found, Reading):
        return from_signals(found, trials)
    check_row_order(trials=trials.given, activity=source)
    is_in_order = all((np.diff(rows) > 0).all() for rows in sessions.values())
    if not (is_in_order or _is_paired(trials.given, source) or "order" in trials.options.accept):
        raise InputError(
            f"The rows of {trials.table.name} are not in the order of their trials, so the "
            "activity's order is in doubt. If it follows the trials, sort the table by them. If it "
            "follows the table's rows, add `accept=['order']`."
        )
    return found


def _is_paired(table: Any, activity: Any) -> bool:
    """Whether an array's trials are surely the table's rows: they share a file, or an index."""
    if is_path(table) and is_path(activity):
        return split_key(table)[0] == split_key(activity)[0]
    is_shared = hasattr(table, "iloc") and table.index.equals(getattr(activity, "index", None))
    return is_shared and not table.index.is_monotonic_increasing


def _from_memory(source: Any, trials: Trials) -> Reading | Spikes | Traces:
    options = trials.options
    name, is_frame = "`spikes`" if options.are_spikes else "`activity`", hasattr(source, "iloc")
    if options.are_spikes or signals.is_spike_train(source):
        return signals.as_spikes(source, name)
    if (trials.table.clock or not is_frame) and (traces := signals.on_own_clock(source, name)):
        return traces
    is_ragged = isinstance(source, np.ndarray) and source.dtype == object
    is_trains = is_ragged or isinstance(source, list | tuple | dict | pd.Series)
    if is_trains and options.align and options.bin_seconds is None:
        return signals.as_spikes(source, name)

    if hasattr(source, "toarray"):  # before it is made dense
        options.refuse_past_limits(source.shape[0], prod(source.shape[1:]))
    array = as_floats(source, "activity") if is_frame else as_array(source, "activity")
    array = array if array.dtype.kind in "biuf" else as_floats(array, "activity")
    axes = options.axes
    if is_frame and array.ndim == 2 and trials.fits(array.shape[:1]) and not axes:
        axes = ["time" if options.align else "trials", "neurons"]
    read = as_traces if _is_one_recording(array.shape, trials) else from_array
    found = read(array, name, trials, axes)
    labels = [axis for axis in source.axes if len(axis) == len(found.neurons)] if is_frame else []
    return replace(found, neurons=pd.DataFrame(index=labels[-1])) if labels else found


def _from_path(source: Any, trials: Trials) -> Reading | Spikes | Traces:
    path, key = split_key(source)
    if path.suffix.lower() in SUFFIXES:
        file = open_arrays(path)
        chosen = file.find(key) if key else _only_array(file, trials)
        if "iscell" in file.entries and _is_one_recording(file.entries[chosen].shape, trials):
            return folders.suite2p_traces(file, key)
        found = _from_file(file, chosen, trials)
        notes = [] if chosen == key else [f"The activity is {file.describe(chosen)}."]
        neurons = file.labels(chosen, found.neurons.index)
        return replace(found, neurons=neurons, notes=[*notes, *found.notes])
    if path.is_dir() or not path.suffix:
        return folders.read_folder(path, key)
    if not trials.options.are_spikes:
        raise InputError(
            f"`activity` needs a {', '.join(SUFFIXES)} or .nwb file or a Suite2p folder, and has "
            f"{str(source)!r}. Activity in a table goes in the columns of `trials`."
        )
    table = read_table(path, ["time", *signals.TIME_NAMES, *signals.UNIT_NAMES])
    time, unit = map(table.find, signals.event_columns(table.columns) or ("time", "unit"))
    units = table.typed([unit])[unit]
    if units.dtype.kind == "f":  # a tetrode's clusters 1.1 and 1.10 are two neurons
        units = table.text(unit).mask(table.gaps(unit))
    return signals.from_events(table.numbers([time])[:, 0], units, str(path))


def _from_file(file: ArrayFile, key: str, trials: Trials) -> Reading | Spikes | Traces:
    name, entry, array = file.describe(key), file.entries[key], file.read(key)
    options = trials.options
    if units := _units_beside(file, key):
        return signals.from_events(array.ravel(), file.read(units).ravel(), name)
    if entry.kind == RAGGED and any(cell.ndim > 1 for cell in array.flat):
        return from_array(padded(array, name, options), name, trials, ["trials", "neurons", "time"])
    if entry.kind == RAGGED and array.ndim > 1:
        raise InputError(
            f"{name} is a cell of shape {array.shape}, and spike times need one vector for each "
            "neuron, on the recording's clock. If it has one for each neuron and trial, save their "
            "counts as a matrix."
        )
    is_train = entry.is_vector and options.align is not None and options.bin_seconds is None
    if entry.kind == RAGGED or options.are_spikes or is_train:
        return signals.as_spikes([array] if entry.is_vector else array, name)
    if _is_one_recording(array.shape, trials):
        return as_traces(array, name, trials, options.axes)
    labelled = [
        prod(each.shape)
        for label, each in file.entries.items()
        if each.is_vector and each.kind in "US" and NEURON_LABEL.search(label.rpartition(".")[2])
    ]
    return from_array(array, name, trials, options.axes, labelled)


def _is_one_recording(shape: tuple[int, ...], trials: Trials) -> bool:
    """Whether an array holds frames on a clock of its own, and not the table's rows."""
    if trials.in_time:
        return trials.options.frame_rate is not None or not trials.fits(shape)
    return trials.options.align is not None


def _only_array(file: ArrayFile, trials: Trials) -> str:
    """The one array that could be the activity, for a user who named none."""
    options = trials.options

    def could_be(key: str, entry: Entry) -> bool:
        if trials.table.clock and (entry.kind == RAGGED or _units_beside(file, key)):
            return True
        is_variable = trials.table.name == str(file.path) and trials.table.has(f"{key}_x")
        return entry.kind in "biuf" and not (entry.is_vector or is_variable or options.are_spikes)

    if {"iscell", "F"} <= file.entries.keys():  # Suite2p's Fall.mat
        return "F"
    found = [key for key, entry in file.entries.items() if could_be(key, entry)]
    fitting = [key for key in found if not options.align and trials.fits(file.entries[key].shape)]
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
    if not file.entries[key].is_vector:
        return None
    fields = file.vectors(key.rpartition(".")[0], prod(file.entries[key].shape))
    times, units = signals.event_columns(list(fields)) or ("", "")
    return fields[units] if units and fields[times] == key else None
