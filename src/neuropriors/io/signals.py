"""Activity on a recording's own clock, in seconds, and the objects in which Python users hold it.

pynapple's objects are read through their attributes, so the library is never imported.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import as_floats
from neuropriors.io.cells import name_key

NOT_A_CELL, MERGED = "not a cell", "merged into another"  # qualities of a region of interest
REJECTED = ("noise", NOT_A_CELL, MERGED)
BATCH = 10**5  # spikes
# What the two columns of a table of spikes may be called, as `name_key` spells it.
SPIKE, PLURAL = ("", "spike", "spikes"), ("", "s")
UNITS = ("neuron", "unit", "cell", "cluster", "roi")
UNIT_NAMES = set(map("".join, product(SPIKE, UNITS, PLURAL, ("", "id", "name"), PLURAL)))
TIME_NAMES = set(map("".join, product(SPIKE, ("t", "time", "timestamp"), PLURAL, ("", "s", "(s)"))))


@dataclass(frozen=True, eq=False)
class Gap:
    """Times at which some neurons' activity is not to be used."""

    intervals: Array  # (intervals, 2)
    neurons: Array | slice = field(default_factory=lambda: slice(None))  # their positions
    why: str = ""  # completes "12 trials ...", if the user is to be told


@dataclass(frozen=True, eq=False, kw_only=True)
class Signals:
    """Neurons that were recorded together."""

    name: str  # for messages
    neurons: pd.DataFrame  # indexed by name, with their labels; `quality` is from sorting
    gaps: Sequence[Gap] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Spikes(Signals):
    """Spike times, in any order."""

    # Read one at a time, and once: a neuron's position, or one a spike, and the times.
    batches: Iterable[tuple[Array | int, Array]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Traces(Signals):
    """Every neuron's value in each frame."""

    frames: Any  # frames x neurons, which stays on disk until it is sliced
    times: Array | None = None
    rate: float | None = None  # frames a second, where the source has that but no times
    conversion: float = 1  # from the stored values to their unit
    offset: float = 0


def merged(intervals: Array) -> Array:
    """Intervals (n x 2) in order, with those that touch or overlap joined."""
    if not len(intervals):
        return intervals.reshape(0, 2)
    starts, stops = intervals[np.argsort(intervals[:, 0])].T
    stops = np.maximum.accumulate(stops)
    is_new = np.r_[True, starts[1:] > stops[:-1] + 1e-9]
    return np.c_[starts[is_new], stops[np.r_[is_new[1:], True]]]


def outside(intervals: Array) -> Array:
    """The intervals (n x 2) before, between and after these."""
    return np.r_[-np.inf, merged(intervals).ravel(), np.inf].reshape(-1, 2)


def is_pynapple(source: Any) -> bool:
    """Whether an object is a Ts, a Tsd, a TsdFrame or a TsGroup."""
    return hasattr(source, "time_support") and not isinstance(source, pd.DataFrame | pd.Series)


def is_spike_train(source: Any) -> bool:
    """Whether an object is a Ts or a TsGroup, which have times but no values."""
    return is_pynapple(source) and not hasattr(source, "d")


def seconds_of(index: pd.Index) -> Array | None:
    """A data frame's index as seconds, if it holds durations or rising floats."""
    if index.dtype.kind == "m":
        return index.total_seconds().to_numpy()
    is_clock = index.dtype.kind == "f" and index.is_monotonic_increasing
    return index.to_numpy(float) if is_clock and 2 * index.nunique() > len(index) else None


def on_one_clock(series: Mapping[str, Any]) -> pd.DataFrame:
    """Time series as columns, at the times of the first. The others give their nearest sample."""
    frames: list[pd.DataFrame] = []
    for name, each in series.items():
        if is_pynapple(each):
            if not 1 <= getattr(each, "ndim", 0) <= 2:
                raise InputError("`trials` needs values at its times, as a Tsd or a TsdFrame has.")
            each = pd.DataFrame(each.d[:], each.t, getattr(each, "columns", [name]))
        frames.append(each[~each.index.duplicated()].sort_index() if frames else each)
    for at, other in enumerate(frames[1:], 1):
        step = np.median(np.diff(other.index))
        frames[at] = other.reindex(frames[0].index, method="nearest", tolerance=step)
    return pd.concat(frames, axis=1)


def on_own_clock(source: Any, name: str) -> Traces | None:
    """A Tsd, a TsdFrame, or a data frame that is indexed by time. Anything else has no clock."""
    if is_pynapple(source):
        if source.ndim > 2:
            raise InputError(f"{name} has shape {source.shape}, and must be time x neurons.")
        frames = source.d if source.ndim == 2 else source.d[:][:, None]
        neurons = getattr(source, "metadata", pd.DataFrame(index=[0]))
        return Traces(name=name, neurons=neurons, frames=frames, times=source.t)
    if not isinstance(source, pd.DataFrame | pd.Series):
        return None
    if source.index.dtype.kind == "M":
        raise InputError(f"{name} is indexed by dates. Subtract the start, to give seconds.")
    if (times := seconds_of(source.index)) is None:
        return None
    frame = pd.DataFrame(source)
    neurons = pd.DataFrame(index=frame.columns)
    return Traces(name=name, neurons=neurons, frames=as_floats(frame, "activity"), times=times)


def as_spikes(source: Any, name: str) -> Spikes:
    """Each neuron's spike times, or a time and a unit for each spike."""
    if is_pynapple(source) and not isinstance(source, Mapping):
        if is_spike_train(source):
            return as_spikes([source], name)
        if source.ndim > 1 or (source.d[:] % 1).any():
            raise InputError(f"{name} has values that are not units. Give traces as `activity`.")
        return from_events(source.t, source.d[:], name)  # as TsGroup.to_tsd() makes
    if not np.iterable(source):
        source = {}
    trains = dict(source.items() if hasattr(source, "items") else enumerate(source))
    if columns := event_columns([key for key in trains if isinstance(key, str)]):
        return from_events(as_floats(trains[columns[0]], "spikes"), trains[columns[1]], name)
    arrays = [
        each.t if is_pynapple(each) else as_floats(each, "spikes") for each in trains.values()
    ]
    if not arrays or any(array.ndim == 0 or np.squeeze(array).ndim > 1 for array in arrays):
        raise InputError(f"{name} needs a folder, or a vector of times for each neuron.")
    is_pair = len(arrays) == 2 and arrays[0].shape == arrays[1].shape
    if is_pair and any(not (at % 1).any() and 2 * len(np.unique(at)) < at.size for at in arrays):
        raise InputError(
            f"{name} seems to hold a time and a unit for each spike. Give them as a dict or a "
            "DataFrame with the names 'time' and 'unit'."
        )
    neurons, gaps = pd.DataFrame(index=list(trains)), []
    if is_pynapple(source):
        neurons, support = source.metadata, np.asarray(source.time_support)
        # By default the support just spans the spikes, and says nothing of the recording.
        ends = [each[[0, -1]] for each in arrays if len(each)]
        if not np.isin(support, ends).all():
            gaps = [Gap(outside(support), why=f"run outside the time support of {name}")]
    batches = enumerate(map(np.ravel, arrays))
    return Spikes(name=name, neurons=neurons, gaps=gaps, batches=batches)


def event_columns(names: Sequence[str]) -> tuple[str, str] | None:
    """The names of each spike's time and of its unit, if there is one of each."""
    times = [name for name in names if name_key(name) in TIME_NAMES]
    units = [name for name in names if name_key(name) in UNIT_NAMES]
    return (times[0], units[0]) if len(times) == len(units) == 1 else None


def from_events(times: Array, units: Any, name: str, rate: float = 1) -> Spikes:
    """Spikes from a time and a unit for each. `rate` is the ticks of `times` in a second."""
    units = np.asarray(units)
    if len(times) != len(units) or not len(times) or times.dtype.kind not in "iuf":
        raise InputError(
            f"{name} must have a time and a unit for each spike, and has {len(times):,} times and "
            f"{len(units):,} units."
        )
    parts = [slice(start, start + BATCH) for start in range(0, len(times), BATCH)]
    ids = (
        pd.Index(np.concatenate([pd.unique(units[part]) for part in parts])).unique().sort_values()
    )
    if ids.hasnans:
        raise InputError(f"Some spikes of {name} have no unit. Delete them.")

    def seconds(ticks: Array) -> Array:
        # Kilosort can put a spike just before the first sample, where unsigned integers wrap round.
        is_wrapped = ticks >= 2**63 if ticks.dtype == np.uint64 else False
        return np.where(is_wrapped, np.nan, ticks / np.float64(rate))

    batches = ((ids.get_indexer(units[part]), seconds(times[part])) for part in parts)
    return Spikes(name=name, neurons=pd.DataFrame(index=ids), batches=batches)
