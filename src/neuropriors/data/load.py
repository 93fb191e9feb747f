"""From the arguments of `load` to a recording: a table for each session, and its activity."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.data.design import Design
from neuropriors.data.options import Options, Reading, Trials
from neuropriors.data.recording import Part
from neuropriors.data.selection import Selection, Variables, columns_of, read_design, read_trials
from neuropriors.data.sessions import refuse_copied_rows, sessions_of
from neuropriors.data.sources import read_sources, short_names, sources_of
from neuropriors.data.tables import from_long, from_wide, neuron_columns
from neuropriors.errors import InputError
from neuropriors.inputs import as_plain, is_path
from neuropriors.io.array_files import split_key
from neuropriors.io.cells import show_value
from neuropriors.io.signals import REJECTED
from neuropriors.io.table import stacked

ORIGIN = "position among the neurons given"  # a label that the neurons carry while they are read


def read_recording(given: Mapping[str, Any], analysed: Sequence[Variables] = ()) -> dict[str, Any]:
    """The fields of a recording, from every argument of `load`.

    `analysed` names what an analysis will use. Those columns are no neurons and no sessions.
    """
    options, selection = Options(given), Selection.of(**given)
    files = given["trials"] if isinstance(given["trials"], list | tuple) else [given["trials"]]
    inputs = [
        _trials(file, sources, selection, options, analysed)
        for file, sources in zip(files, sources_of(files, options), strict=True)
    ]
    tables = [replace(at.table, cells=at.table.cells.drop(columns=at.neurons)) for at in inputs]
    table = stacked(tables)
    design = read_design(table, selection, [*table.clock, *options.session, *inputs[0].analysed])

    readings, names = _read(inputs, design)
    notes = [*design.notes, *(note for reading in readings for note in reading.notes)]
    readings, excluded = _selected(readings, options)
    if excluded:
        notes.append(f"Neurons that were not scored: {_counted(excluded)}.")
    for reading in readings:
        if (is_infinite := np.isinf(reading.activity).any(axis=(0, 1))).any():
            raise InputError(
                f"Neuron {reading.neurons.index[is_infinite.argmax()]} has an infinite value. "
                "Correct it, or write NaN for a missing trial."
            )
        if not table.clock and "repeats" not in options.accept:  # a clock tells rows apart
            refuse_copied_rows(reading, design)

    paths = [source for each in inputs for source in (each.given, *each.sources) if is_path(source)]
    return _assembled(readings) | {
        "design": design.take(np.concatenate([reading.trials for reading in readings])),
        "windows": options.windows,
        "in_time": inputs[0].in_time,
        "rows_used": len(design.rows),
        "rows_dropped": design.dropped,
        "excluded": excluded,
        "notes": list(dict.fromkeys(notes)),
        "options": {name: as_plain(value) for name, value in given.items()},
        "files": tuple(dict.fromkeys(split_key(path)[0] for path in paths)),
        "table": table,
        "selection": selection,
        "unshared": frozenset().union(*(reading.unshared for reading in readings)),
        "given": pd.Index(names),
    }


def _trials(
    file: Any, sources: list[Any], selection: Selection, options: Options, uses: Sequence[Variables]
) -> Trials:
    """Read a table, and sort its columns."""
    table = read_trials(file, selection)
    if not sources and (options.align or options.windows is not None or options.bin_seconds):
        raise InputError(
            f"`align`, `window` and `bin_width` need activity over time, and {table.name} "
            "has one number a trial. Give `spikes` or `activity`."
        )
    if not sources and options.axes:
        raise InputError("`axes` describes an array. Give it as `activity`.")
    if options.align:
        events = [options.align] if table.has(options.align) else options.align.split("+")
        table = replace(table, clock=tuple(map(table.find, events)))
    task = columns_of(table, selection.variables)
    if len({*map(table.find, options.long)} - {*task}) < len(options.long):
        raise InputError("`long` needs two different columns that are not in `variables`.")
    analysed = [column for variables in uses for column in columns_of(table, variables)]
    named = map(table.find, [*options.long, *options.ignore, *options.session])
    rest = pd.Index(table.columns).drop([*task, *table.clock, *analysed, *named])
    neurons: list[str] = []
    if not (sources or options.long):
        filtered = [table.find(rule.column) for rule in selection.filters]
        neurons, notes = neuron_columns(table, rest[~rest.isin(filtered)], options.neurons)
        table = replace(table, notes=(*table.notes, *notes))
    others = list(rest[rest.isin(table.usable) & ~rest.isin(neurons)])
    return Trials(options, file, table, sources, neurons, analysed, others)


def _read(inputs: list[Trials], design: Design) -> tuple[list[Reading], list[str]]:
    """Each session's neurons on the design's trials, and every neuron's name in its source."""
    readings: list[Reading] = []
    names: list[str] = []
    start = 0
    for trials, file in zip(inputs, short_names([each.given for each in inputs]), strict=True):
        used = np.flatnonzero((design.rows >= start) & (design.rows < start + len(trials.table)))
        if not len(used):
            raise InputError(f"No row of {trials.table.name} can be used. Leave it out.")
        trials = replace(trials, rows=design.rows[used] - start, condition=design.condition[used])
        start += len(trials.table)
        sessions = None if trials.options.long else sessions_of(trials)
        if sessions is None:
            found = from_long(trials)
        else:
            found = [from_wide(trials) if trials.neurons else read_sources(trials, sessions)]
        for reading in found:
            origins = len(names) + np.arange(len(reading.neurons))
            names += list(reading.within(file).neurons.index)
            reading = replace(reading, neurons=reading.neurons.assign(**{ORIGIN: origins}))
            for own in [reading] if sessions is None else _split(reading, sessions, trials.in_time):
                session = "/".join(filter(None, [file, own.session]))
                neurons = own.neurons.assign(session=session) if session else own.neurons
                own = replace(own, trials=used[own.trials], neurons=neurons, session=session)
                readings.append(own.within(session if trials.options.session else file))
    return readings, names


def _split(reading: Reading, sessions: Mapping[str, Any], in_time: bool) -> Iterator[Reading]:
    """Each session's trials, in their true order, and the neurons that it has."""
    is_observed = ~np.isnan(reading.activity[0])
    for name, rows in sessions.items():
        if in_time:  # behaviour may be sampled between frames, or beyond the recording
            rows = rows[is_observed[rows].any(axis=1)]
        own = replace(reading, session=name)
        if not np.array_equal(rows, reading.trials):
            own = replace(own, trials=rows, activity=reading.activity[:, rows])
        yield own.with_neurons(is_observed[rows].any(axis=0)) if name else own


def _selected(readings: list[Reading], options: Options) -> tuple[list[Reading], dict[str, int]]:
    """The neurons of the wanted quality and rate, and how many others there are, by reason."""
    wanted, kept = options.quality, []
    excluded: Counter[str] = Counter()
    for reading in readings:
        reasons = np.full(len(reading.neurons), "", dtype=object)
        if (least := options.min_rate) is not None:
            if reading.rates is None:
                raise InputError("`min_rate` needs spike times, or counts in bins of `bin_width`.")
            reasons[~(reading.rates >= least)] = f"under {least:g} spikes a second"
        if "quality" in reading.neurons:
            labels = reading.neurons["quality"].map(show_value).astype("str").str.lower()
            is_out = ~labels.isin(wanted) if wanted else labels.isin(REJECTED)
            reasons[is_out] = [f"labelled {label or 'nothing'}" for label in labels[is_out]]
        elif wanted:
            raise InputError("`quality` needs each neuron's label from sorting, and there is none.")
        excluded.update(reasons[reasons != ""])
        if (reasons == "").any() and len(reading.trials):
            kept.append(reading.with_neurons(reasons == ""))
    if not kept:
        cause = f"{_counted(excluded)}. Change `quality` or `min_rate`"
        raise InputError(f"No neuron is left: {cause if excluded else 'none has any activity'}.")
    return kept, dict(excluded)


def _counted(excluded: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in excluded.items())


def _assembled(readings: list[Reading]) -> dict[str, Any]:
    """The parts and the neurons. Neurons keep their given order, unless sessions share some."""
    neurons = pd.concat([reading.neurons for reading in readings]).rename(columns=str)
    if not neurons.index.is_unique:
        twice = neurons.index[neurons.index.duplicated()][0]
        raise InputError(f"Two neurons are called {twice!r}. Give each a name of its own.")
    origins = neurons.pop(ORIGIN).to_numpy()
    order = np.argsort(origins) if len(set(origins)) == len(origins) else np.arange(len(origins))
    ends = np.cumsum([reading.activity.shape[1:] for reading in readings], axis=0)
    rows = np.split(np.arange(ends[-1, 0]), ends[:-1, 0])
    columns = np.split(np.argsort(order), ends[:-1, 1])
    parts = tuple(
        Part(own_rows, own_columns, reading.activity, reading.session)
        for own_rows, own_columns, reading in zip(rows, columns, readings, strict=True)
    )
    neurons = neurons.iloc[order].rename_axis("neuron")
    return {"parts": parts, "neurons": neurons, "origins": origins[order]}
