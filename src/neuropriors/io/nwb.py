"""Trials, behaviour, units and fluorescence in an NWB file. Only what is used is read."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError, reading
from neuropriors.io.array_files import open_hdf5
from neuropriors.io.cells import name_key, show_value
from neuropriors.io.signals import NOT_A_CELL, Gap, Spikes, Traces, on_one_clock, outside

SUFFIXES = (".nwb", ".nwb.zarr")
QUALITY_COLUMNS = ("quality", "kslabel", "kilosort2label", "ks2label")
# As Suite2p, NeuroConv and the Allen Institute mark the regions of interest that are cells.
CELL_COLUMNS = ("iscell", "accepted", "isaccepted", "validroi")
MAX_BEHAVIOUR_SAMPLES = 2 * 10**7


def is_nwb(path: Path) -> bool:
    """Whether a path has the name of an NWB file."""
    return path.name.lower().endswith(SUFFIXES)


def read_rows(path: Path, wanted: Sequence[str], key: str) -> tuple[pd.DataFrame, dict[str, str]]:
    """The trials, the intervals called `key`, or the behaviour over time if that has the columns.

    Also returns the columns that can't be used, with the reason.
    """
    with _opened(path) as nwb:
        table, keys = nwb.intervals.get(key or "trials", ()), set(map(name_key, wanted))
        in_table = len(table) and keys.intersection(map(name_key, table.colnames))
        if not (key or in_table) and (series := _behaviour(nwb, keys)):
            return on_one_clock(series), {}
        if not len(table):
            others = [name for name, other in nwb.intervals.items() if len(other)]
            absent = f"intervals called {key!r}" if key else "trials"
            advice = f" To use other intervals, write {path}:{others[0]}." if others else ""
            raise InputError(f"{path} has no {absent}. {_contents(nwb)}{advice}")
        cells = _plain_columns(table).reset_index(drop=True)
        unusable = [name for name in table.colnames if name not in cells]
    reason = "has a list of values in each row. Choose a column with one, or make one in Python."
    return cells.assign(**dict.fromkeys(unusable, "")), dict.fromkeys(unusable, reason)


@contextmanager
def open_signals(path: Path, key: str, are_spikes: bool) -> Iterator[Spikes | Traces]:
    """The file's units or one of its series of responses, which can be read while it is open."""
    with _opened(path) as nwb:
        found = _activity(nwb)
        usable = [at for at in found if not (are_spikes and hasattr(found[at], "rois"))]
        matches = [at for at in usable if not key or f"/{at}".endswith(f"/{key}")]
        matches = [key] if key in matches else matches
        if not matches:
            absent = "units with spikes" if are_spikes else "units with spikes and no fluorescence"
            called = f" called {key!r}" if key else ""
            raise InputError(f"{path} has no {absent}{called}. {_contents(nwb)}")
        if len(matches) > 1:
            raise InputError(
                f"{path} holds {len(matches)} things that could be the activity: "
                f"{', '.join(matches)}. Name one, as in `activity={f':{matches[0]}'!r}`."
            )
        name, part = f"{path}:{matches[0]}", found[matches[0]]
        signals = _responses(part, name) if hasattr(part, "rois") else _units(nwb, part, name)
        neurons = signals.neurons
        if nwb.subject is not None and nwb.subject.subject_id and "subject" not in neurons:
            neurons = neurons.assign(subject=nwb.subject.subject_id)
        yield replace(
            signals,
            neurons=neurons,
            gaps=[*signals.gaps, *_invalid_times(nwb, neurons, name)],
            notes=[] if key else [f"The activity is {name}."],
        )


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from pynwb import NWBHDF5IO

    if path.is_dir():
        raise InputError(
            f"{path} is NWB stored as Zarr, which may hold pickles and so is not read. Export it "
            "to HDF5 with the package hdmf-zarr."
        )
    # Its warnings concern the versions of schemas, and parts of the file that we don't read.
    with open_hdf5(path, "an NWB file") as file, warnings.catch_warnings(action="ignore"):
        with reading(path, "an NWB file"):
            nwb = (stream := NWBHDF5IO(file=file, mode="r")).read()
        with stream:
            yield nwb


def _parts(container: Any, address: str = "") -> Iterator[tuple[str, Any]]:
    """Every object in a file, by the names of its containers and its own."""
    for child in getattr(container, "children", ()):
        yield f"{address}{child.name}", child
        yield from _parts(child, f"{address}{child.name}/")


def _activity(nwb: Any) -> dict[str, Any]:
    from pynwb.misc import Units
    from pynwb.ophys import RoiResponseSeries

    return {
        address: part
        for address, part in sorted(_parts(nwb), key=lambda each: each[0])
        if isinstance(part, RoiResponseSeries)
        or (isinstance(part, Units) and len(part) and "spike_times" in part)
    }


def _contents(nwb: Any) -> str:
    parts = {
        "intervals": nwb.intervals,
        "behaviour": [series.name for series in _behavioural_series(nwb)],
        "acquisition": nwb.acquisition,
        "processing": nwb.processing,
        "activity": _activity(nwb),
    }
    listed = [f"{kind} ({', '.join(list(names)[:20])})" for kind, names in parts.items() if names]
    return f"It holds {'; '.join(listed) or 'no data'}."


def _behavioural_series(nwb: Any) -> list[Any]:
    from pynwb import TimeSeries
    from pynwb.behavior import BehavioralTimeSeries, SpatialSeries

    return [
        part
        for address, part in _parts(nwb)
        if isinstance(part, TimeSeries) and part.data.dtype.kind in "biuf"
        if isinstance(part, SpatialSeries)
        or isinstance(part.parent, BehavioralTimeSeries)
        or address.lower().startswith("behavior/")
        if 1 < len(part.data) <= MAX_BEHAVIOUR_SAMPLES and part.data.size <= 3 * len(part.data)
    ]


def _behaviour(nwb: Any, wanted: set[str]) -> dict[str, pd.DataFrame]:
    """Each series of behaviour, the slowest wanted one first; or nothing if none is wanted.

    A series goes by its name, or its container's. One of several columns has NAME_x, NAME_y and
    NAME_z or, if it is the only such series, x, y and z.
    """
    found, first = {}, []
    every = _behavioural_series(nwb)
    names = [series.name for series in every]
    for series in every:
        name, values = series.name, series.data[:].reshape(len(series.data), -1)
        is_alone = len(series.parent.children) == 1 and series.parent.name not in names
        if is_alone and (name_key(series.parent.name) in wanted or names.count(name) > 1):
            name = series.parent.name
        axes = list("xyz"[: values.shape[1]])
        columns = [f"{name}_{axis}" for axis in axes] if len(axes) > 1 else [name]
        is_only_place = [each for each in every if each.data.size > len(each.data)] == [series]
        columns = axes if is_only_place and wanted.intersection(axes) else columns
        if len(times := _times(series)) == len(values):
            found[name] = pd.DataFrame(series.conversion * values + series.offset, times, columns)
            first += [name] if wanted.intersection(map(name_key, [name, *columns])) else []
    first.sort(key=lambda name: -np.median(np.diff(found[name].index)))
    return {name: found[name] for name in [*first, *found]} if first else {}


def _times(series: Any) -> Array:
    if series.timestamps is None:
        return (series.starting_time or 0) + np.arange(max(series.data.shape)) / series.rate
    return np.asarray(series.timestamps[:], dtype=float)


def _units(nwb: Any, units: Any, name: str) -> Spikes:
    neurons = _plain_columns(units)
    labels = _electrode_labels(nwb, units, neurons)
    neurons = neurons.assign(**{key: each for key, each in labels.items() if key not in neurons})
    if column := _first_column(neurons, QUALITY_COLUMNS):
        neurons["quality"] = neurons[column]
    times, ends = units["spike_times"].target.data, units["spike_times"].data[:].astype(int)
    observed = _rows(units["obs_intervals"]) if "obs_intervals" in units else []
    return Spikes(
        name=name,
        neurons=neurons,
        batches=enumerate(times[a:b] for a, b in zip(np.r_[0, ends[:-1]], ends, strict=True)),
        gaps=[Gap(outside(own), np.array([at])) for at, own in enumerate(observed) if len(own)],
    )


def _electrode_labels(nwb: Any, units: Any, neurons: pd.DataFrame) -> dict[str, list[str]]:
    """What is known of each unit's electrode: its peak one, or else all that it is listed on."""
    labels: dict[str, list[str]] = {}
    if "electrode_group" in units:
        groups = units["electrode_group"][:]
        labels["electrode_group"] = [group.name for group in groups]
        labels["location"] = [group.location for group in groups]
    if nwb.electrodes is None:
        return labels
    table = _plain_columns(nwb.electrodes)
    if "peak_channel_id" in neurons:  # as the Allen Institute writes it
        rows = [np.flatnonzero(table.index == channel) for channel in neurons["peak_channel_id"]]
    elif name := next((name for name in ("max_electrode", "electrodes") if name in units), None):
        rows = _rows(units[name])
    else:
        return labels
    for column, values in table.items():
        texts = np.array([show_value(value) for value in values])
        found = [set(texts[own].tolist()) for own in rows]
        labels[column] = ["several" if len(each) > 1 else "".join(each) for each in found]
    return labels


def _invalid_times(nwb: Any, neurons: pd.DataFrame, name: str) -> Iterator[Gap]:
    """The file's invalid times. Those whose tags name a probe hold for its units alone."""
    if (table := nwb.invalid_times) is None:
        return
    tags = _rows(table["tags"]) if "tags" in table else [np.empty(0)] * len(table)
    rows = pd.Series([frozenset(map(show_value, own)) for own in tags])
    probes = neurons.filter(["group_name", "electrode_group", "probe_id"]).map(show_value)
    for own in rows.unique():
        intervals = np.c_[table.start_time[:], table.stop_time[:]][rows == own]
        why = f"overlap times that {name} marks invalid"
        is_probes = own & {"EcephysProbe", *nwb.electrode_groups} and "all_probes" not in own
        if is_probes and probes.size:
            units = np.flatnonzero(probes.isin(own).any(axis=1))
            yield Gap(intervals, units, f"{why} on one probe")
        else:
            yield Gap(intervals, why=why)


def _responses(series: Any, name: str) -> Traces:
    rows, table, frames = series.rois.data[:], series.rois.table, series.data
    neurons = _plain_columns(table).iloc[rows]
    if "location" not in neurons and hasattr(table, "imaging_plane"):
        neurons = neurons.assign(location=table.imaging_plane.location)
    if frames.ndim == 1 or (frames.shape[1] != len(rows) == len(frames)):  # early Suite2p's way
        frames = frames[:].reshape(len(rows), -1).T
    times = _times(series)[: len(frames) if series.timestamps is None else None]
    if frames.shape != (len(times), len(rows)):
        raise InputError(
            f"{name} has shape {frames.shape}, for {len(times):,} times and {len(rows):,} regions "
            "of interest."
        )
    if column := _first_column(table.colnames, CELL_COLUMNS):
        is_cell = np.reshape(table[column].data[:], (len(table), -1))[rows, 0] > 0
        neurons = neurons.assign(quality=np.where(is_cell, "cell", NOT_A_CELL))
    return Traces(
        name=name,
        neurons=neurons,
        frames=frames,
        times=times,
        conversion=series.conversion,
        offset=series.offset,
    )


def _first_column(names: Sequence[str], keys: Sequence[str]) -> str | None:
    return next((name for key in keys for name in names if name_key(name) == key), None)


def _plain_columns(table: Any) -> pd.DataFrame:
    """The columns that hold at most one number or text a row, indexed by the rows' ids."""
    import h5py

    columns = {}
    for name in table.colnames:
        column = table[name]
        data = getattr(column, "target", column).data
        data = getattr(data, "dataset", data)
        is_ragged = hasattr(column, "target")
        sizes = np.diff(column.data[:].astype(int), prepend=0) if is_ragged else np.ones(len(table))
        is_plain = data.dtype.kind in "biuf" or h5py.check_string_dtype(data.dtype)
        if is_plain and data.size == sizes.sum() and (sizes <= 1).all():
            values = data[:].ravel()
            values = values if data.dtype.kind in "biuf" else list(map(show_value, values))
            columns[name] = pd.Series(values, np.flatnonzero(sizes))
    return pd.DataFrame(columns, index=range(len(table))).set_axis(table.id[:])


def _rows(column: Any) -> list[Array]:
    """Each row's values in a column that may be ragged, without following them to other tables."""
    if not hasattr(column, "target"):
        return list(column.data[:][:, None])
    return np.split(column.target.data[:], column.data[:-1].astype(int))
