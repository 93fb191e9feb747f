"""Activity in windows of time round each trial's event. A window holds its start, not its stop."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import as_floats
from neuropriors.io.signals import Spikes, Traces

MAX_WINDOWS = 200
# Times this close are equal, so that rounding can't move a spike that falls on an edge.
ROUNDING_S = 1e-9


@dataclass(frozen=True, eq=False)
class Windows:
    """The whole span, followed by any consecutive steps through it."""

    spans: Array  # (windows, 2): start and stop, in seconds from the event

    @classmethod
    def of(cls, window: Any, step: float | None) -> Self:
        """The windows that `window` and `step` describe."""
        span = as_floats(window, "window")
        if span.shape != (2,) or not -np.inf < span[0] < span[1] < np.inf:
            raise InputError(f"`window` needs a start and a later stop, and has {window}.")
        if step is None:
            return cls(span[None])
        count = np.floor((span[1] - span[0] + ROUNDING_S) / step)
        if not 1 <= count <= MAX_WINDOWS:
            raise InputError(
                f"`step={step}` fits {count:,.0f} times between {span[0]:g} and {span[1]:g} s, and "
                f"must fit 1 to {MAX_WINDOWS} times."
            )
        edges = (span[0] + step * np.arange(count + 1)).round(9)
        return cls(np.vstack([span, np.c_[edges[:-1], edges[1:]]]))

    def __len__(self) -> int:
        return len(self.spans)

    def round_events(self, events: Array) -> tuple[Array, Array]:
        """The distinct edges on the recording's clock (trials x edges), and each window's two."""
        edges, index = np.unique(self.spans, return_inverse=True)
        return events[:, None] + edges - rounding(events), index.reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Counts:
    """Spikes in each window, and when the recording had any."""

    activity: Array  # windows x trials x neurons; NaN where a neuron was not observed
    totals: Array  # each neuron's spikes, in the whole recording
    first: float
    last: float


def rounding(times: Array) -> float:
    """How far apart two ways of computing one of these times may come out."""
    return max(ROUNDING_S, 4 * float(np.spacing(np.abs(times).max())))


def count_spikes(spikes: Spikes, events: Array, windows: Windows) -> Counts:
    """In one pass: a window's spikes are those before its stop, less those before its start."""
    edges, index = windows.round_events(events)
    ascending, rank = np.unique(edges, return_inverse=True)
    neurons, first, last = len(spikes.neurons), np.inf, -np.inf
    before = np.zeros((len(ascending) + 1, neurons), dtype=np.int32)
    for neuron, times in spikes.batches:
        if not (is_time := np.isfinite(times)).all():  # trains that were padded to one length
            neuron, times = np.broadcast_to(neuron, times.shape)[is_time], times[is_time]
        gap = np.searchsorted(ascending, times, "right")
        np.add.at(before.ravel(), gap * neurons + neuron, np.int32(1))
        if len(times):
            first, last = min(first, times.min()), max(last, times.max())
    for earlier, later in pairwise(before):  # several times quicker than cumsum down the columns
        later += earlier

    activity = np.empty((len(windows), len(events), neurons), dtype=np.float32)
    for counts, (start, stop) in zip(activity, index, strict=True):
        counts[:] = before[rank[:, stop]] - before[rank[:, start]]
    spans = events[:, None] + windows.spans[:, None]
    for position, intervals in enumerate(spikes.observed or []):
        if len(intervals):
            activity[..., position][~_inside(merged(intervals), spans)] = np.nan
    return Counts(activity, before[-1].astype(int), float(first), float(last))


def average_frames(traces: Traces, events: Array, windows: Windows) -> Array:
    """Windows x trials x neurons: the mean of the frames in each, or NaN if there are none."""
    edges, index = windows.round_events(events)
    means = np.full((len(windows), len(events), len(traces.neurons)), np.nan)
    for trial, before in enumerate(np.searchsorted(traces.times, edges)):
        frames = np.asarray(traces.frames[before[0] : before[-1]], dtype=float)
        for window, (start, stop) in enumerate(before[index] - before[0]):
            if stop > start:
                means[window, trial] = frames[start:stop].mean(axis=0)
    return means


def sum_bins(binned: Array, width: float, windows: Windows, name: str) -> Array:
    """Windows x trials x neurons, from trials x neurons x bins that start at the event."""
    edges, length = windows.spans / width, binned.shape[2]
    start, stop = windows.spans[0]
    if edges.min() < -1e-3 or edges.max() > length + 1e-3:
        raise InputError(
            f"The window from {start:g} to {stop:g} s is outside {name}, whose {length:,} bins "
            f"run from 0 to {length * width:g} s."
        )
    # A width such as 0.0333 is rounded, so its edges creep.
    if (
        is_split := np.abs(edges - edges.round()) > 1e-3 * np.maximum(edges, 1).clip(max=100)
    ).any():
        raise InputError(
            f"A window's edge at {windows.spans[is_split][0]:g} s would split a bin of {name}. "
            f"Give `window` and `step` in multiples of {width:g} s."
        )
    return np.stack(
        [binned[..., a:b].sum(axis=2, dtype=float) for a, b in edges.round().astype(int)]
    )


def merged(intervals: Array) -> Array:
    """Intervals (n x 2) in order, with those that touch or overlap joined."""
    starts, stops = intervals[np.argsort(intervals[:, 0])].T
    stops = np.maximum.accumulate(stops)
    is_new = np.r_[True, starts[1:] > stops[:-1] + ROUNDING_S]
    return np.c_[starts[is_new], stops[np.r_[is_new[1:], True]]]


def _inside(intervals: Array, spans: Array) -> Array:
    """Whether each span (... x 2) lies within one of the merged intervals."""
    slack = rounding(spans)
    at = np.searchsorted(intervals[:, 0], spans[..., 0] + slack) - 1
    return (at >= 0) & (spans[..., 1] <= intervals[at, 1] + slack)
