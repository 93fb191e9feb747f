"""From the arguments of `measure` to blocks of neurons on the trials of one design."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.data.blocks import Block, assemble, counted, labelled, selected
from neuropriors.data.conditions import Design
from neuropriors.data.layouts import from_wide
from neuropriors.data.long import from_long, session_names
from neuropriors.data.recording import Recording
from neuropriors.data.request import Request, Trials, is_path
from neuropriors.data.selection import Selection, read_design, read_trials
from neuropriors.data.sources import read_activity, read_spikes
from neuropriors.data.versus import read_versus, split_selection
from neuropriors.errors import InputError
from neuropriors.inputs import check_row_order
from neuropriors.io.array_files import SUFFIXES, split_key
from neuropriors.io.cells import name_key
from neuropriors.io.table import Table, stacked


@dataclass(frozen=True, eq=False)
class Loaded:
    """All that was read, from which each window's recording is made in turn."""

    design: Design
    blocks: list[Block]
    covariates: pd.DataFrame | None  # a row for each of the design's trials
    excluded: dict[str, int]  # neurons left out for their quality or rate, by reason
    notes: list[str]
    versus: Design | None

    def recording(self, window: int = 0) -> Recording:
        """The recording in one window. The first is the whole span."""
        recording = assemble(self.design, self.blocks, self.covariates, window)
        return replace(
            recording, versus=self.versus, notes=recording.notes if window else self.notes
        )


def load(
    trials: Any,
    activity: Any,
    spikes: Any,
    selection: Selection,
    request: Request,
    labels: Mapping[str, Any],
) -> Loaded:
    """Read one table or several, and the activity that goes with each.

    `labels` are those of `by` that the user gave as values.
    """
    files = list(trials) if isinstance(trials, list | tuple) else [trials]
    sources = _sources(files, activity if spikes is None else spikes, request)
    required = [*filter(None, [request.align]), *request.session, *request.covariates]
    selection, second = split_selection(replace(selection, required=required), request.versus)
    tables = [read_trials(file, selection) for file in files]
    whole = tables[0] if len(tables) == 1 else stacked(tables, selection.columns)
    design = read_design(whole, selection)
    versus = None if second is None else read_versus(whole, second, design)
    # A label that names the sessions needs no source.
    sessions = {"session", *map(name_key, request.session[: len(request.session) == 1])}
    by_session = [name for name in request.labels if name_key(name) in sessions]
    by_session *= len(files) > 1 or bool(request.session)
    own_request = replace(
        request, labels=[name for name in request.labels if name not in by_session]
    )

    blocks, start = [], 0
    for file, name, table, own in zip(files, _short_names(files), tables, sources, strict=True):
        used = np.flatnonzero((design.rows >= start) & (design.rows < start + len(table)))
        rows = Trials(table, design.rows[used] - start, used, design.condition[used])
        start += len(table)
        if not len(used):
            raise InputError(f"No row of {table.name} can be used. Leave it out.")
        check_row_order(trials=file, activity=own[0] if own and request.align is None else None)
        taken = [table.find(column) for column in selection.columns]
        found = list(_blocks(rows, own_request, taken, own, spikes is not None))
        if len(files) == 1 and request.long is None:  # a column's label holds in every session
            found, labels = labelled(found, labels), {}
        if request.long is None and request.align is None:
            found = [part for block in found for part in _sessions(block, rows, request)]
        for block in found:
            session = "/".join(filter(None, [name if len(files) > 1 else None, block.session]))
            neurons = block.neurons.assign(**dict.fromkeys(by_session, session))
            neurons = neurons[request.labels] if by_session else neurons
            blocks.append(
                replace(block, session=session or None, neurons=_within(session, neurons))
            )

    notes = list(dict.fromkeys(note for block in blocks for note in block.notes))
    if len(files) == 1 and not request.session:
        notes += _unnamed_sessions(whole.take(design.rows), [*selection.columns, *request.ignore])
    if request.long and not all(map(_is_named, labels.values())):
        raise InputError("With `long`, `by` needs a column's name, or a Series indexed by neuron.")
    blocks, excluded = selected(labelled(blocks, labels), request)
    if excluded:
        notes.append(f"Neurons that were not scored: {counted(excluded)}.")
    notes += [note for block in blocks[:20] if (note := _doubled(block, design))][:1]
    covariates = _covariates(whole.take(design.rows), request)
    return Loaded(design, blocks, covariates, excluded, notes, versus)


def _sources(files: list[Any], given: Any, request: Request) -> list[list[Any]]:
    """What holds the activity of each table: nothing if its columns do, and several for probes."""
    if not files:
        raise InputError("`trials` needs at least one table.")
    paths = [split_key(file)[0] if is_path(file) else None for file in files]
    names = [
        (path.resolve(), split_key(file)[1])
        for path, file in zip(paths, files, strict=True)
        if path
    ]
    if len(set(names)) < len(names) and given is None:
        raise InputError("`trials` names one file twice, so its neurons would count twice.")
    if given is None:
        holds_arrays = request.long is None and request.neurons is None
        return [
            [path] if path and holds_arrays and path.suffix.lower() in (".nwb", *SUFFIXES) else []
            for path in paths
        ]
    is_list = isinstance(given, list | tuple) and len(given) > 0
    parts = list(given) if is_list and (len(files) > 1 or all(map(is_path, given))) else [given]
    if len(parts) == 1 and isinstance(parts[0], str) and parts[0].startswith(":") and all(paths):
        return [[f"{path}{parts[0]}"] for path in paths]
    named = [(path.resolve(), key) for path, key in map(split_key, filter(is_path, parts))]
    if len(set(named)) < len(named):
        raise InputError("The activity names one source twice, so its neurons would count twice.")
    if len(files) > 1 and len(parts) != len(files):
        raise InputError(
            f"There are {len(files)} tables, so give the activity of each, in their order."
        )
    return [parts] if len(files) == 1 else [[part] for part in parts]


def _blocks(
    trials: Trials, request: Request, taken: list[str], sources: list[Any], are_spikes: bool
) -> Iterator[Block]:
    """One table's blocks."""
    if request.ignore and sources:
        raise InputError("`ignore` is for activity in a wide or a long table. Leave it out.")
    if not sources and (request.align or request.windows or request.bin_width):
        raise InputError(
            f"`align`, `window` and `bin_width` need activity over time, and {trials.table.name} "
            "has one number a trial. Give `spikes` or `activity`."
        )
    if request.long is not None:
        yield from from_long(trials, request, taken)
        return
    if request.labels and not any(map(is_path, sources)):
        raise InputError(
            "`by` needs a label for each neuron, which a wide table or a bare array has no place "
            "for. Use a long table or a .npz or .mat file, or measure each group in turn, as in "
            "`neurons='V1_*'`."
        )
    if request.session and request.align:
        raise InputError(
            "Each session has its own clock. With `align`, give a table for each, not `session`."
        )
    read = read_spikes if are_spikes else read_activity
    blocks = [read(trials, request, source) for source in sources]
    for block, name in zip(
        blocks or [from_wide(trials, request, taken)], _short_names(sources) or [""], strict=True
    ):
        if np.isinf(block.activity).any():
            neuron = block.neurons.index[np.isinf(block.activity).any(axis=(0, 1)).argmax()]
            raise InputError(
                f"Neuron {neuron} has an infinite value. "
                "Correct it, or write NaN for a missing trial."
            )
        yield replace(block, neurons=_within(name * (len(sources) > 1), block.neurons))


def _sessions(block: Block, trials: Trials, request: Request) -> Iterator[Block]:
    """Each session's trials, in the order of any trial numbers, and the neurons that it has."""
    names, numbering = session_names(trials.used, request.session), trials.numbering([])
    groups = pd.Series(block.trials).groupby(
        np.full(len(block.trials), "") if names is None else names
    )
    for session, rows in groups.indices.items():
        notes = block.notes
        numbers = pd.Index(numbering[1][rows] if numbering else [])
        is_numbered = numbers.dtype.kind == "f" and numbers.is_unique
        if numbering and is_numbered and not numbers.is_monotonic_increasing:
            rows = rows[numbers.argsort()]
            notes = [*notes, f"The trials are taken in the order of {numbering[0]!r}."]
        own = replace(block.with_trials(rows), session=session or None, notes=notes)
        yield own if names is None else own.with_neurons(~np.isnan(own.activity[0]).all(axis=0))


def _unnamed_sessions(table: Table, taken: list[str]) -> list[str]:
    keys = set(map(name_key, taken))
    return [
        f"{name!r} has {count:,} values, and all are scored as one session. "
        "If they are sessions, give that column as the session."
        for name in table.columns
        if re.fullmatch("session(id)?", name_key(name)) and name_key(name) not in keys
        if (count := table.text(name).nunique()) > 1
    ]


def _doubled(block: Block, design: Design) -> str | None:
    """A note if every trial has exact copies, which make noise look like tuning."""
    condition = design.condition[block.trials]
    rows = np.nan_to_num(np.c_[condition, block.activity[0, :, :50]], nan=-np.inf)
    counts = np.unique(rows, axis=0, return_counts=True)[1]
    # Exact activations repeat too, but have just one row a condition.
    if len(counts) < len(np.unique(condition)) + 20 or (copies := np.gcd.reduce(counts)) == 1:
        return None
    return (
        f"Every trial is there {copies} times over, with the same activity. If these are repeated "
        "rows, delete them: they make noise look like tuning, and the score can't be trusted."
    )


def _is_named(labels: Any) -> bool:
    return isinstance(labels, pd.Series) and not isinstance(labels.index, pd.RangeIndex)


def _within(prefix: str, neurons: pd.DataFrame) -> pd.DataFrame:
    return neurons.set_axis([f"{prefix}/{name}" for name in neurons.index]) if prefix else neurons


def _short_names(sources: Sequence[Any]) -> list[str]:
    """Their stems, folders or paths, whichever first tell them apart; or numbers from 1."""
    if sources and all(map(is_path, sources)):
        paths = [Path(split_key(source)[0]) for source in sources]
        for names in (
            [path.stem for path in paths],
            [path.parent.name for path in paths],
            list(map(str, sources)),
        ):
            if len(set(names)) == len(names) and all(names):
                return names
    return [str(number + 1) for number in range(len(sources))]


def _covariates(table: Table, request: Request) -> pd.DataFrame | None:
    """Each covariate as numbers or, if it has no numbers, as text."""
    columns = {}
    for name in map(table.find, request.covariates):
        is_word = table.parse([name])[1]
        columns[name] = (
            table.text(name).to_numpy() if is_word.mean() > 0.5 else table.numbers([name])[:, 0]
        )
    return pd.DataFrame(columns) if columns else None
