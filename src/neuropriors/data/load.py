"""From the arguments of `load` to a recording: a table for each session, and its activity."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data import sessions
from neuropriors.data.arrays import in_table_order, without_codes
from neuropriors.data.design import Design
from neuropriors.data.options import Options, Reading, Trials
from neuropriors.data.recording import Part
from neuropriors.data.selection import Selection, read_design, read_trials
from neuropriors.data.sources import read_source
from neuropriors.data.tables import from_long, from_wide, neuron_columns
from neuropriors.errors import InputError
from neuropriors.inputs import as_plain, check_row_order, is_path
from neuropriors.io.array_files import SUFFIXES, split_key
from neuropriors.io.cells import show_value
from neuropriors.io.nwb import is_nwb
from neuropriors.io.signals import REJECTED
from neuropriors.io.table import Table, stacked

ORIGIN = "position among the neurons given"  # a label that the neurons carry while they are read


def read_recording(given: Mapping[str, Any], analysed: Sequence[str] = ()) -> dict[str, Any]:
    """The fields of a recording, from every argument of `load`.

    `analysed` names columns that an analysis will use. They are no neurons and no sessions.
    """
    options, selection = Options.of(given, analysed), Selection.of(**given)
    files = (
        list(given["trials"]) if isinstance(given["trials"], list | tuple) else [given["trials"]]
    )
    are_spikes = given["spikes"] is not None
    sources = _sources(files, given["spikes" if are_spikes else "activity"], options)
    tables = [_aligned(read_trials(file, selection), options.align) for file in files]
    in_time = bool(tables[0].clock) and options.align is None
    columns = [_columns(*each, selection, options) for each in zip(tables, sources, strict=True)]
    whole = stacked([each.without(own[0]) for each, own in zip(tables, columns, strict=True)])
    options = replace(options, analysed=[whole.find(name) for name in analysed if whole.has(name)])
    design = read_design(whole, selection, [*whole.clock, *options.session, *options.analysed])

    readings: list[Reading] = []
    names: list[str] = []
    notes, unshared, start = list(design.notes), set[str](), 0
    for at, (table, prefix) in enumerate(zip(tables, _short_names(files), strict=True)):
        used = np.flatnonzero((design.rows >= start) & (design.rows < start + len(table)))
        if not len(used):
            raise InputError(f"No row of {table.name} can be used. Leave it out.")
        neurons, others, note = columns[at]
        trials = Trials(table, design.rows[used] - start, design.condition[used], others, in_time)
        if options.long:
            found, own = from_long(trials, options)
            unshared |= own
        elif neurons:
            found = [from_wide(trials, options, neurons)]
        else:
            found = [_from_sources(files[at], sources[at], are_spikes, trials, options)]
        for reading in found:
            origins = len(names) + np.arange(len(reading.neurons))
            names += [_within(prefix, show_value(name)) for name in reading.neurons.index]
            reading = replace(reading, neurons=reading.neurons.assign(**{ORIGIN: origins}))
            for each in [reading] if options.long else _by_session(reading, trials, options):
                if not sources[at]:
                    without_codes(each.activity, f"The activity in {table.name}", options)
                readings.append(_named(replace(each, trials=used[each.trials]), prefix, options))
            notes += [note, *reading.notes]
        start += len(table)

    readings, excluded = _selected(readings, options)
    for reading in readings:
        _check_activity(reading, design, options, is_clocked=bool(whole.clock))
    if excluded:
        notes.append(f"Neurons that were not scored: {_counted(excluded)}.")
    trial = sessions.trial_column(columns[0][1]) if options.long else None
    task = [column for variable in design.variables for column in variable.columns]
    key = [*options.session, trial, *task] if trial and whole.has(trial) else []
    paths = [each for each in [*files, *(at for own in sources for at in own)] if is_path(each)]
    return _assembled(readings) | {
        "design": design.take(np.concatenate([reading.trials for reading in readings])),
        "windows": options.windows,
        "in_time": in_time,
        "rows_used": len(design.rows),
        "rows_dropped": design.dropped,
        "excluded": excluded,
        "notes": list(dict.fromkeys(filter(None, notes))),
        "options": {name: as_plain(value) for name, value in given.items()},
        "files": tuple(dict.fromkeys(split_key(path)[0] for path in paths)),
        "table": whole,
        "selection": selection,
        "unshared": frozenset(unshared),
        "trial_key": tuple(map(whole.find, key)),
        "given": pd.Index(names),
    }


def _sources(files: list[Any], given: Any, options: Options) -> list[list[Any]]:
    """What holds the activity of each table: nothing if its columns do, and several for probes."""
    if not files:
        raise InputError("`trials` needs at least one table.")
    paths = [split_key(file)[0] if is_path(file) else None for file in files]
    if given is None:
        _refuse_twice(files, "`trials` names one file")
        in_columns = options.long or options.neurons
        return [
            [path] if path and not in_columns and _holds_activity(path) else [] for path in paths
        ]
    is_list = isinstance(given, list | tuple) and len(given) > 0
    parts = list(given) if is_list and (len(files) > 1 or all(map(is_path, given))) else [given]
    if all(isinstance(part, str) and part.startswith(":") for part in parts) and all(paths):
        return [[f"{path}{part}" for part in dict.fromkeys(parts)] for path in paths]
    _refuse_twice(parts, "The activity names one source")
    if len(files) > 1 and len(parts) != len(files):
        raise InputError(
            f"There are {len(files)} tables, so give the activity of each, in their order."
        )
    return [parts] if len(files) == 1 else [[part] for part in parts]


def _holds_activity(path: Path) -> bool:
    return is_nwb(path) or path.suffix.lower() in SUFFIXES


def _refuse_twice(sources: list[Any], subject: str) -> None:
    named = [(path.resolve(), key) for path, key in map(split_key, filter(is_path, sources))]
    paths = {path for path, _ in named}
    if len(set(named)) < len(named) or any(paths.intersection(path.parents) for path in paths):
        raise InputError(f"{subject} twice, so its neurons would count twice.")


def _aligned(table: Table, align: str | None) -> Table:
    """The table, knowing the columns whose sum is each trial's event."""
    if align is None:
        return table
    columns = [align] if table.has(align) else align.split("+")
    return replace(table, clock=tuple(map(table.find, columns)))


def _columns(
    table: Table, sources: list[Any], selection: Selection, options: Options
) -> tuple[list[str], list[str], str]:
    """A table's neurons, if it is wide; the other columns that no option names; and any note."""
    task = [column for columns in selection.columns_in(table).values() for column in columns]
    if len({*map(table.find, options.long)} - {*task}) < len(options.long):
        raise InputError("`long` needs two different columns that are not in `variables`.")
    if not sources and (options.align or options.windows is not None or options.bin_seconds):
        raise InputError(
            f"`align`, `window` and `bin_width` need activity over time, and {table.name} "
            "has one number a trial. Give `spikes` or `activity`."
        )
    if options.session and options.align:
        raise InputError(
            "Each session has its own clock. With `align`, give a table for each, not `session`."
        )
    asked = [*options.long, *options.ignore, *options.session, *filter(table.has, options.analysed)]
    named = {*task, *table.clock, *map(table.find, asked)}
    rest = [name for name in table.columns if name not in named]
    neurons, note = [], ""
    if not (sources or options.long):
        filtered = {table.find(rule.column) for rule in selection.filters}
        neurons, note = neuron_columns(table, [at for at in rest if at not in filtered], options)
    others = set(table.usable) - named - set(neurons)
    return neurons, [name for name in rest if name in others], note


def _from_sources(
    file: Any, sources: list[Any], are_spikes: bool, trials: Trials, options: Options
) -> Reading:
    """One table's neurons, from each of its probes or planes."""
    found = []
    for source, prefix in zip(sources, _short_names(sources), strict=True):
        reading, is_clocked = read_source(source, are_spikes, trials, options)
        if is_clocked and options.session:
            raise InputError(
                "Each session has its own clock. Give a table for each, not `session`."
            )
        if not is_clocked:
            check_row_order(trials=file, activity=source)
            if not _is_paired(file, source):
                name = str(source) if is_path(source) else "`activity`"
                activity = in_table_order(reading.activity, name, trials, options)
                reading = replace(reading, activity=activity)
        names = [_within(prefix, show_value(name)) for name in reading.neurons.index]
        found.append(replace(reading, neurons=reading.neurons.set_axis(names)))
    if len(found) == 1:
        return found[0]

    def joined(parts: list[Array | None]) -> Array | None:
        return None if any(part is None for part in parts) else np.concatenate(parts, axis=-1)

    quality = [
        np.full(len(each.neurons), "") if each.quality is None else each.quality for each in found
    ]
    return Reading(
        found[0].trials,
        np.concatenate([each.activity for each in found], axis=-1),
        pd.concat([each.neurons for each in found]),
        joined([*quality]),
        joined([each.rates for each in found]),
        notes=[note for each in found for note in each.notes],
    )


def _is_paired(table: Any, activity: Any) -> bool:
    """Whether an array's trials are surely the table's rows: they share a file, or an index."""
    if is_path(table) and is_path(activity):
        return split_key(table)[0] == split_key(activity)[0]
    is_frames = hasattr(table, "iloc") and hasattr(activity, "iloc")
    return is_frames and not activity.index.equals(pd.RangeIndex(len(activity)))


def _by_session(reading: Reading, trials: Trials, options: Options) -> Iterator[Reading]:
    """Each session's trials, in their true order, and the neurons that it has."""
    series, names = pd.factorize(sessions.session_names(trials.used, options.session))
    in_table = set(reading.neurons.index) <= set(trials.table.columns)
    numbers = sessions.trial_numbers(trials, options, series)
    sessions.refuse_unnamed_sessions(trials, options, series, in_table)
    is_observed = ~np.isnan(reading.activity[0])
    for session, name in enumerate(names):
        rows = np.flatnonzero(series == session)
        rows = rows if numbers is None else rows[np.argsort(numbers[rows], kind="stable")]
        if trials.in_time:  # behaviour may be sampled between frames, or beyond the recording
            rows = rows[is_observed[rows].any(axis=1)]
        own = replace(reading, session=name)
        if not np.array_equal(rows, reading.trials):
            own = replace(own, trials=rows, activity=reading.activity[:, rows])
        yield _with_neurons(own, is_observed[rows].any(axis=0)) if options.session else own


def _named(reading: Reading, file: str, options: Options) -> Reading:
    """The reading with its whole session's name, which also goes before each neuron's."""
    session = _within(file, reading.session) if reading.session else file
    prefix = session if options.session else file
    neurons = reading.neurons.set_axis([_within(prefix, str(at)) for at in reading.neurons.index])
    if reading.quality is not None and "quality" not in neurons:
        neurons = neurons.assign(quality=reading.quality)
    neurons = neurons.assign(session=session) if session else neurons
    return replace(reading, neurons=neurons, session=session)


def _with_neurons(reading: Reading, is_kept: Array) -> Reading:
    if is_kept.all():
        return reading
    quality, rates = (at if at is None else at[is_kept] for at in (reading.quality, reading.rates))
    activity, neurons = reading.activity[..., is_kept], reading.neurons[is_kept]
    return replace(reading, activity=activity, neurons=neurons, quality=quality, rates=rates)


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
            kept.append(_with_neurons(reading, reasons == ""))
    if not kept and not excluded:
        raise InputError("The activity has no value on any trial that is used.")
    if not kept:
        raise InputError(
            f"No neuron is left: {_counted(excluded)}. Change `quality` or `min_rate`."
        )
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
        condition = design.condition[reading.trials]
        sessions.refuse_copied_rows(reading.activity[0], condition, is_continuous)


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


def _within(prefix: str, name: str) -> str:
    return f"{prefix}/{name}" if prefix else name


def _short_names(sources: Sequence[Any]) -> list[str]:
    """Their stems, folders or paths, whichever first tell them apart; or numbers from 1."""
    if len(sources) == 1:
        return [""]
    if all(map(is_path, sources)):
        paths = [split_key(source)[0] for source in sources]
        stems, folders = [path.stem for path in paths], [path.parent.name for path in paths]
        for names in stems, folders, list(map(str, sources)):
            if len(set(names)) == len(names) and all(names):
                return names
    return [str(number + 1) for number in range(len(sources))]
