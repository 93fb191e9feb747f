"""Trials, units and fluorescence in an NWB file. Only the datasets that are used are read."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError, did_you_mean
from neuropriors.io.cells import name_key, show_value
from neuropriors.io.faults import explained
from neuropriors.io.signals import NOT_A_CELL, Spikes, Traces

QUALITY_COLUMNS = ("quality", "kslabel", "kilosort2label", "ks2label")


def read_intervals(path: Path, key: str) -> pd.DataFrame:
    """The plain columns of the trials table, or of the table of intervals called `key`."""
    with _opened(path) as nwb:
        if not len(table := nwb.intervals.get(key or "trials", ())):
            others = [name for name, other in nwb.intervals.items() if len(other)]
            absent = f"intervals called {key!r}" if key else "trials"
            raise InputError(
                f"{path} has no {absent}. {_contents(nwb)}"
                + (f" To use other intervals, write {path}:{others[0]}." if others else "")
            )
        return _plain_columns(table).reset_index(drop=True)


@contextmanager
def open_signals(path: Path, key: str) -> Iterator[Spikes | Traces]:
    """The file's units or one of its series of responses, which can be read while it is open."""
    with _opened(path) as nwb:
        found = _activity(nwb)
        matches = [name for name in found if not key or key in (name, name.rpartition("/")[2])]
        if not found:
            raise InputError(
                f"{path} has no units with spikes and no fluorescence. {_contents(nwb)}"
            )
        if not matches:
            raise InputError(f"{path} has no activity called {key!r}. {did_you_mean(key, found)}")
        if len(matches) > 1:
            raise InputError(
                f"{path} holds {len(matches)} things that could be the activity: "
                f"{', '.join(matches)}. Name one, as in `activity={f':{matches[0]}'!r}`."
            )
        name, invalid = f"{path}:{matches[0]}", nwb.invalid_times
        shared = {
            "name": name,
            "notes": (f"The activity is {name}.",) * (not key),
            "invalid": None
            if invalid is None
            else np.c_[invalid.start_time[:], invalid.stop_time[:]],
        }
        read = _units if matches == ["units"] else _responses
        yield read(nwb, found[matches[0]], shared)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from pynwb import NWBHDF5IO

    # Its warnings concern the versions of schemas, and parts of the file that we don't read.
    with explained(path, "an NWB file"), warnings.catch_warnings(action="ignore"):
        path.stat()
        with NWBHDF5IO(path, "r") as file:
            yield file.read()


def _activity(nwb: Any) -> dict[str, Any]:
    from pynwb.ophys import RoiResponseSeries

    has_spikes = nwb.units is not None and len(nwb.units) and "spike_times" in nwb.units
    found = {"units": nwb.units} if has_spikes else {}
    for series in nwb.objects.values():
        if isinstance(series, RoiResponseSeries):
            found[_address(series)] = series
    return dict(sorted(found.items()))


def _address(part: Any) -> str:
    """The names of an object's containers below the file, and its own."""
    return part.name if part.parent.parent is None else f"{_address(part.parent)}/{part.name}"


def _contents(nwb: Any) -> str:
    parts = {
        "intervals": nwb.intervals,
        "acquisition": nwb.acquisition,
        "processing": nwb.processing,
        "activity": _activity(nwb),
    }
    listed = [f"{kind} ({', '.join(list(names)[:20])})" for kind, names in parts.items() if names]
    return f"It holds {'; '.join(listed) or 'no data'}."


def _units(nwb: Any, units: Any, shared: dict[str, Any]) -> Spikes:
    neurons = _plain_columns(units)
    electrodes = _electrode_labels(nwb, units, neurons)
    neurons = neurons.assign(
        **{name: each for name, each in electrodes.items() if name not in neurons}
    )
    labelled = [name for key in QUALITY_COLUMNS for name in neurons if name_key(name) == key]
    times, ends = units["spike_times"].target.data, units["spike_times"].data[:].astype(int)
    return Spikes(
        neurons=neurons,
        quality=[show_value(label) for label in neurons[labelled[0]]] if labelled else None,
        batches=enumerate(
            times[start:end] for start, end in zip(np.r_[0, ends[:-1]], ends, strict=True)
        ),
        observed=_rows(units["obs_intervals"]) if "obs_intervals" in units else None,
        **shared,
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
        rows = [[row] * (row >= 0) for row in table.index.get_indexer(neurons["peak_channel_id"])]
    elif name := next((name for name in ("max_electrode", "electrodes") if name in units), None):
        rows = [each.tolist() for each in _rows(units[name])]
    else:
        return labels
    for column, values in table.items():
        texts = np.array([show_value(value) for value in values])
        found = [set(texts[own].tolist()) for own in rows]
        labels[column] = ["several" if len(each) > 1 else "".join(each) for each in found]
    return labels


def _responses(nwb: Any, series: Any, shared: dict[str, Any]) -> Traces:
    rows, table, frames = series.rois.data[:], series.rois.table, series.data
    neurons = _plain_columns(table).iloc[rows]
    if "location" not in neurons and hasattr(table, "imaging_plane"):
        neurons = neurons.assign(location=table.imaging_plane.location)
    if frames.ndim == 1 or (frames.shape[1] != len(rows) == len(frames)):  # early Suite2p's way
        frames = frames[:].reshape(len(rows), -1).T
    if series.timestamps is None:
        times = (series.starting_time or 0) + np.arange(len(frames)) / series.rate
    else:
        times = np.asarray(series.timestamps[:])
    if frames.shape != (len(times), len(rows)):
        raise InputError(
            f"{shared['name']} has shape {frames.shape}, for {len(times):,} times and "
            f"{len(rows):,} regions of interest."
        )
    quality = None
    if "iscell" in table:
        is_cell = np.reshape(table["iscell"].data[:], (len(table), -1))[rows, 0] > 0
        quality = np.where(is_cell, "cell", NOT_A_CELL).tolist()
    return Traces(neurons=neurons, quality=quality, times=times, frames=frames, **shared)


def _plain_columns(table: Any) -> pd.DataFrame:
    """The columns that hold a number or a text a row, indexed by the rows' ids."""
    import h5py

    columns = {}
    for name in table.colnames:
        column = table[name]
        data = getattr(column.data, "dataset", column.data)
        is_plain = data.dtype.kind in "biuf" or h5py.check_string_dtype(data.dtype)
        if is_plain and data.size == len(table) and not hasattr(column, "target"):
            values = data[:].ravel()
            columns[name] = values if data.dtype.kind in "biuf" else list(map(show_value, values))
    return pd.DataFrame(columns, index=table.id[:])


def _rows(column: Any) -> list[Array]:
    """Each row's values in a column that may be ragged, without following them to other tables."""
    if not hasattr(column, "target"):
        return list(column.data[:][:, None])
    return np.split(column.target.data[:], column.data[:-1].astype(int))
