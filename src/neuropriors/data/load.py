"""From the arguments of `load` to a recording: a table for each session, and its activity."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.data.arrays import without_codes
from neuropriors.data.design import Design
from neuropriors.data.options import Options, Reading, Trials, within
from neuropriors.data.recording import Part
from neuropriors.data.selection import Selection, read_design, read_trials
from neuropriors.data.sessions import TRIAL, refuse_copied_rows, sessions_of
from neuropriors.data.sources import read_sources, short_names, sources_of
from neuropriors.data.tables import from_long, from_wide, neuron_columns
from neuropriors.errors import InputError
from neuropriors.inputs import as_plain, is_path
from neuropriors.io.array_files import split_key
from neuropriors.io.cells import name_key, show_value
from neuropriors.io.signals import REJECTED
from neuropriors.io.table import Table, stacked

ORIGIN = "position among the neurons given"  # a label that the neurons carry while they are read


@dataclass(frozen=True, eq=False)
class Input:
    """One of the user's tables, and where its activity is."""

    given: Any
    name: str  # '' if it is the only one
    table: Table
    sources: list[Any]  # none if the activity is in the table
    neurons: list[str]  # the columns of a wide table
    others: list[str]  # the columns that are no neurons, and that no option names


def read_recording(given: Mapping[str, Any], analysed: Sequence[str] = ()) -> dict[str, Any]:
    """The fields of a recording, from every argument of `load`.

    `analysed` names columns that an analysis will use. They are no neurons and no sessions.
    """
    options, selection = Options.of(given, analysed), Selection.of(**given)
    inputs = list(_inputs(given, selection, options))
    table = stacked([each.table.without(each.neurons) for each in inputs])
    options = replace(options, analysed=[table.find(name) for name in analysed if table.has(name)])
    design = read_design(table, selection, [*table.clock, *options.session, *options.analysed])

    readings, names = _read(inputs, design, options)
    notes = [*design.notes, *(note for reading in readings for note in reading.notes)]
    readings, excluded = _selected(readings, options)
    if excluded:
        notes.append(f"Neurons that were not scored: {_counted(excluded)}.")
    for reading in readings:
        _check_activity(reading, design, options, is_clocked=bool(table.clock))

    trial = [name for name in table.usable if options.long and TRIAL.fullmatch(name_key(name))]
    task = [column for variable in design.variables for column in variable.columns]
    paths = [source for each in inputs for source in (each.given, *each.sources) if is_path(source)]
    return _assembled(readings) | {
        "design": design.take(np.concatenate([reading.trials for reading in readings])),
        "windows": options.windows,
        "in_time": bool(table.clock) and options.align is None,
        "rows_used": len(design.rows),
        "rows_dropped": design.dropped,
        "excluded": excluded,
        "notes": list(dict.fromkeys(notes)),
        "options": {name: as_plain(value) for name, value in given.items()},
        "files": tuple(dict.fromkeys(split_key(path)[0] for path in paths)),
        "table": table,
        "selection": selection,
        "unshared": frozenset().union(*(reading.unshared for reading in readings)),
        "trial_key": (*map(table.find, options.session), *trial, *task) if trial else (),
        "given": pd.Index(names),
    }


def _inputs(given: Mapping[str, Any], selection: Selection, options: Options) -> Iterator[Input]:
    """Read each table, and sort its columns."""
    files = given["trials"] if isinstance(given["trials"], list | tuple) else [given["trials"]]
    sources = sources_of(files, given["spikes" if options.are_spikes else "activity"], options)
    for file, name, own in zip(files, short_names(files), sources, strict=True):
        table = read_trials(file, selection)
        if not own and (options.align or options.windows is not None or options.bin_seconds):
            raise InputError(
                f"`align`, `window` and `bin_width` need activity over time, and {table.name} "
                "has one number a trial. Give `spikes` or `activity`."
            )
        if not own and (options.axes or options.array_order):
            raise InputError("`axes` and `array_order` describe an array. Give it as `activity`.")
        if options.align:
            events = [options.align] if table.has(options.align) else options.align.split("+")
            table = replace(table, clock=tuple(map(table.find, events)))
        task = {column for columns in selection.columns_in(table).values() for column in columns}
        if len({*map(table.find, options.long)} - task) < len(options.long):
            raise InputError("`long` needs two different columns that are not in `variables`.")
        asked = [*options.long, *options.ignore, *options.session]
        asked += filter(table.has, options.analysed)
        rest = pd.Index(table.columns).drop([*task, *table.clock, *map(table.find, asked)])
        neurons: list[str] = []
        if not (own or options.long):
            filtered = [table.find(rule.column) for rule in selection.filters]
            neurons, notes = neuron_columns(table, list(rest[~rest.isin(filtered)]), options)
            table = replace(table, notes=(*table.notes, *notes))
        others = rest[rest.isin(table.usable) & ~rest.isin(neurons)]
        yield Input(file, name, table, own, neurons, list(others))


def _read(inputs: list[Input], design: Design, options: Options) -> tuple[list[Reading], list[str]]:
    """Each session's neurons on the design's trials, and every neuron's name in its source."""
    readings: list[Reading] = []
    names: list[str] = []
    start = 0
    for each in inputs:
        used = np.flatnonzero((design.rows >= start) & (design.rows < start + len(each.table)))
        if not len(used):
            raise InputError(f"No row of {each.table.name} can be used. Leave it out.")
        in_time = bool(each.table.clock) and options.align is None
        rows, start = design.rows[used] - start, start + len(each.table)
        trials = Trials(each.table, rows, design.condition[used], each.others, in_time)
        sessions = None if options.long else sessions_of(trials, options, bool(each.neurons))
        if sessions is None:
            found = from_long(trials, options)
        elif each.neurons:
            found = [from_wide(trials, options, each.neurons)]
        else:
            found = [read_sources(each.sources, each.given, trials, sessions, options)]
        for reading in found:
            if not each.sources:
                without_codes(reading.activity, f"The activity in {each.table.name}", options)
            origins = len(names) + np.arange(len(reading.neurons))
            names += [within(each.name, show_value(name)) for name in reading.neurons.index]
            reading = replace(reading, neurons=reading.neurons.assign(**{ORIGIN: origins}))
            for own in [reading] if sessions is None else _split(reading, sessions, in_time):
                readings.append(_named(replace(own, trials=used[own.trials]), each.name, options))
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


def _named(reading: Reading, file: str, options: Options) -> Reading:
    """The reading with its whole session's name, which also goes before each neuron's."""
    session = within(file, reading.session) if reading.session else file
    prefix = session if options.session else file
    neurons = reading.neurons.set_axis([within(prefix, str(at)) for at in reading.neurons.index])
    if reading.quality is not None and "quality" not in neurons:
        neurons = neurons.assign(quality=reading.quality)
    neurons = neurons.assign(session=session) if session else neurons
    return replace(reading, neurons=neurons, session=session)


def _selected(readings: list[Reading], options: Options) -> tuple[list[Reading], dict[str, int]]:
    """The neurons of the wanted quality and rate, and how many others there are, by reason."""
    wanted, kept = [label.lower() for label in options.quality], []
    excluded: Counter[str] = Counter()
    for reading in readings:
        reasons = np.full(len(reading.neurons), "", dtype=object)
        if (least := options.min_rate) is not None:
            if reading.rates is None:
                raise InputError("`min_rate` needs spike times, or counts in bins of `bin_width`.")
            reasons[~(reading.rates >= least)] = f"under {least:g} spikes a second"
        if reading.quality is not None:
            labels = np.char.lower(reading.quality.astype(str))
            is_out = ~np.isin(labels, wanted) if wanted else np.isin(labels, REJECTED)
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


def _check_activity(reading: Reading, design: Design, options: Options, is_clocked: bool) -> None:
    if (is_infinite := np.isinf(reading.activity).any(axis=(0, 1))).any():
        raise InputError(
            f"Neuron {reading.neurons.index[is_infinite.argmax()]} has an infinite value. "
            "Correct it, or write NaN for a missing trial."
        )
    if not is_clocked and "repeats" not in options.accept:  # a clock has told the rows apart
        most = max(len(variable.levels) for variable in design.variables)
        is_continuous = most > max(50, len(design.counts) / 2)
        refuse_copied_rows(reading.activity[0], design.condition[reading.trials], is_continuous)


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
