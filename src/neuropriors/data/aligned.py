"""Activity on a recording's own clock, cut into trials at each one's event."""

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.blocks import Block
from neuropriors.data.recording import refuse_past_limits
from neuropriors.data.request import Request, Trials
from neuropriors.data.windows import (
    Counts,
    Windows,
    average_frames,
    count_spikes,
    merged,
    rounding,
)
from neuropriors.errors import InputError, did_you_mean
from neuropriors.io.cells import name_key, show_value
from neuropriors.io.signals import Signals, Spikes, Traces

# Spike times are not in seconds if they span this many times the events, at under this rate.
STRETCH, LEAST_RATE = 100, 0.1


def from_signals(trials: Trials, request: Request, signals: Spikes | Traces) -> Block:
    """Each neuron's spike count, or its mean trace, in each window of each trial."""
    if request.align is None or request.windows is None:
        times = [
            name
            for name in trials.table.columns
            if "time" in name.lower() or "onset" in name.lower()
        ]
        raise InputError(
            f"{signals.name} is not cut into trials. Give the column of each trial's event and the "
            f"seconds to use, as in `align={(times or ['onset'])[0]!r}` and `window=(0, 0.2)`."
        )
    windows, events = request.windows, trials.table.take(trials.rows).numbers([request.align])[:, 0]
    refuse_past_limits(len(events), len(signals.neurons), len(windows))
    neurons = pd.DataFrame(
        {name: _label(signals, name) for name in request.labels},
        index=[str(name) for name in signals.neurons.index],
    )
    order = np.argsort(events, kind="stable")
    events, rates = events[order], None
    if isinstance(signals, Spikes):
        counts = count_spikes(signals, events, windows)
        activity, recorded = counts.activity, _recorded(counts, events, signals.name)
        rates = counts.totals / _observed_seconds(signals, counts)
    else:
        activity, recorded = average_frames(signals, events, windows), _imaged(signals, windows)

    is_inside = _within_recording(events, windows, recorded, signals.name, request.align)
    notes = list(signals.notes)
    if outside := (~is_inside).sum():
        notes.append(f"{outside:,} trials run outside {signals.name}, and are left out for it.")
    activity[:, ~is_inside] = np.nan
    if signals.invalid is not None and len(signals.invalid):
        is_invalid = _overlap(merged(signals.invalid), events[:, None] + windows.spans[:, None])
        activity[is_invalid] = np.nan
        notes.append(
            f"{is_invalid[0].sum():,} trials overlap times that {signals.name} marks invalid, "
            "and are left out."
        )
    if np.isnan(activity[0]).all():
        raise InputError(
            f"No neuron of {signals.name} was observed throughout the window on any trial. "
            "Choose a `window` that lies within their observed intervals."
        )
    if (overlaps := (np.diff(events) < np.ptp(windows.spans[0]) - rounding(events)).sum()) > len(
        events
    ) / 20:
        notes.append(
            f"The window overlaps the next trial's in {overlaps:,} trials. Is it in seconds?"
        )
    quality = None if signals.quality is None else np.array(signals.quality, dtype=str)
    return Block(trials.in_design[order], activity, neurons, quality, rates, notes=notes)


def _label(signals: Signals, name: str) -> list[str]:
    columns = {name_key(str(column)): column for column in signals.neurons}
    if name_key(name) in columns:
        return [
            show_value(value)
            for value in signals.neurons[
                name if name in signals.neurons else columns[name_key(name)]
            ].tolist()
        ]
    if name_key(name) == "quality" and signals.quality is not None:
        return signals.quality
    known = [str(column) for column in columns.values()]
    listing = f" It has {', '.join(known[:30])}." * (len(known) > 1)
    raise InputError(
        f"{signals.name} has no label {name!r} for its neurons. "
        f"{did_you_mean(name, known)}{listing}"
    )


def _recorded(counts: Counts, events: Array, name: str) -> tuple[float, float]:
    """When the recording ran, as far as its spikes tell: a little beyond the first and the last."""
    length, total = counts.last - counts.first, counts.totals.sum()
    if not total:
        raise InputError(f"{name} holds no spikes.")
    is_sparse = total < LEAST_RATE * length * np.count_nonzero(counts.totals)
    if is_sparse and length > STRETCH * np.ptp(events) > 0:
        raise InputError(
            f"The spikes of {name} run from {counts.first:,.6g} to {counts.last:,.6g}, and the "
            f"events only from {events[0]:,.6g} to {events[-1]:,.6g}. The spikes seem to be in "
            "samples or milliseconds, and both must be in seconds."
        )
    margin = max(1, 10 * length / total)
    return counts.first - margin, counts.last + margin


def _imaged(traces: Traces, windows: Windows) -> tuple[float, float]:
    """When the recording ran. Each window must be long enough to hold a frame."""
    gaps = np.diff(traces.times)
    if not (len(gaps) and (gaps >= 0).all()):
        raise InputError(f"{traces.name} needs two or more frames, at times that rise.")
    frame, shortest = np.median(gaps), np.ptp(windows.spans, axis=1).min()
    if shortest < 0.99 * frame:
        raise InputError(
            f"A window of {shortest:g} s is shorter than a frame of {traces.name}, {frame:.3g} s. "
            "Lengthen `window` or `step`."
        )
    return traces.times[0] - frame, traces.times[-1] + 1.5 * frame


def _observed_seconds(spikes: Spikes, counts: Counts) -> Array:
    whole = max(counts.last - counts.first, 1)
    observed = spikes.observed or [np.empty((0, 2))] * len(counts.totals)
    return np.array(
        [np.ptp(merged(each), axis=1).sum() or whole if len(each) else whole for each in observed]
    )


def _within_recording(
    events: Array, windows: Windows, recorded: tuple[float, float], name: str, align: str
) -> Array:
    """A mask of the trials whose whole window was recorded. Most must be."""
    (first, last), (start, stop) = recorded, windows.spans[0]
    is_inside = (events + start >= first) & (events + stop <= last)
    if is_inside.mean() >= 0.5:
        return is_inside
    clocks = (
        f"{align!r} runs from {events[0]:,.6g} to {events[-1]:,.6g}, and {name} from about "
        f"{max(first, min(0, first + 1)):,.0f} to {last:,.0f} s."
    )
    if ((events >= first) & (events <= last)).mean() >= 0.5:
        raise InputError(
            f"The window from {start:g} to {stop:g} s lies outside the recording on "
            f"{(~is_inside).sum():,} of {len(events):,} trials. {clocks} `window` is in seconds "
            "from the event."
        )
    if np.ptp(events) > STRETCH * (last - first):
        raise InputError(
            f"{clocks} The events seem to be in samples or milliseconds. Give seconds."
        )
    raise InputError(
        f"{clocks} The clocks overlap on only {is_inside.sum():,} of {len(events):,} trials. Put "
        "both on one clock or, if the recording covers only some trials, choose them with `where`."
    )


def _overlap(intervals: Array, spans: Array) -> Array:
    """Whether each span (... x 2) meets one of the merged intervals."""
    slack = rounding(spans)
    begun = np.searchsorted(intervals[:, 0], spans[..., 1] - slack)
    return begun > np.searchsorted(intervals[:, 1], spans[..., 0] + slack)
