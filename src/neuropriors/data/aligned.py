"""Activity on a recording's own clock, cut into a span of time for each row of the table.

A span holds its start and not its stop. Arrays of spans are windows x rows x 2.
"""

from itertools import pairwise

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.arrays import without_codes
from neuropriors.data.options import Options, Reading, Trials
from neuropriors.errors import InputError
from neuropriors.io.signals import Gap, Spikes, Traces, merged, outside

# A clock is not in seconds if it spans this many times the other.
STRETCH = 100
# A recording has paused if this many neurons are silent for so long, and miss so many spikes.
PAUSE_NEURONS, PAUSE_S, PAUSE_SPIKES = 3, 10, 200


def from_signals(signals: Spikes | Traces, trials: Trials) -> Reading:
    """Each neuron's spike count, or its mean trace, in each window of each row."""
    options, times, name = trials.options, trials.used.times, signals.name
    if times is None or (options.windows is None and not trials.in_time):
        events = [each for each in trials.table.columns if "time" in each or "onset" in each]
        event = options.align or (events or ["start" if trials.table.has("start") else "onset"])[0]
        raise InputError(
            f"{name} is not cut into trials. Give the column of each trial's event and the seconds "
            f"to use, as in `align={event!r}` and `window=(0, 0.2)`. If the rows are samples of "
            "behaviour, give the column of their times as `time`."
        )
    if options.session:
        raise InputError("Each session has its own clock. Give a table for each, not `session`.")
    options.refuse_past_limits(len(times), len(signals.neurons))
    if options.windows is None:
        spans = _about_samples(times, trials)[None]
    else:
        spans = times[:, None] + options.windows[:, None]
    # Rounding must not move a spike that falls on an edge.
    slack = max(1e-9, 4 * float(np.spacing(np.abs(spans).max())))

    notes, rates = list(signals.notes), None
    if options.bin_seconds and (not isinstance(signals, Traces) or signals.times is not None):
        unused = "frame_rate" if options.frame_rate else "bin_width"
        notes.append(f"{name} has its own times, so `{unused}` is not used.")
    if isinstance(signals, Traces):
        clock = _frame_times(signals, spans[0], options)
        recorded = _imaged(clock, spans, name, trials.in_time)
        activity = _average_frames(signals, np.searchsorted(clock, spans - slack), options)
    else:
        activity, totals, seconds = _count_spikes(signals, spans - slack)
        recorded = _spiking(totals, seconds, spans[0], name)
        rates = totals / _observed_seconds(signals, recorded.clip(seconds[0], seconds[-1] + 1))
    _refuse_other_clock(spans[0], times, recorded, name, "+".join(trials.table.clock))
    if not trials.in_time and "overlap" not in options.accept:
        _refuse_overlap(spans[0], slack)

    rows = "samples" if trials.in_time else "trials"
    unrecorded = Gap(outside(recorded), why=f"run outside {name}, or into a pause in it")
    for gap in unrecorded, *signals.gaps:
        intervals = merged(gap.intervals)
        begun = np.searchsorted(intervals[:, 0], spans[..., 1] - slack)
        is_lost = begun > np.searchsorted(intervals[:, 1], spans[..., 0] + slack)
        window, row = np.nonzero(is_lost)
        activity[window[:, None], row[:, None], np.arange(activity.shape[2])[gap.neurons]] = np.nan
        if gap.why and is_lost[0].any():
            notes.append(f"{is_lost[0].sum():,} {rows} {gap.why}, and are left out for it.")
    if np.isnan(activity[0]).all():
        raise InputError(
            f"No neuron of {name} was observed throughout the window on any trial. "
            "Choose a `window` that lies within their observed intervals."
        )
    return Reading(np.arange(len(times)), activity, signals.neurons, rates, notes=notes)


def as_traces(array: Array, name: str, trials: Trials, axes: list[str]) -> Traces:
    """A matrix as one long recording. Its axis of time must reach the table's times."""
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise InputError(
            f"With `align`, {name} must be one long recording, a matrix of frames and neurons, and "
            f"has shape {array.shape}. If it is already cut into trials, leave `align` out."
        )
    reach = min(array.shape) * (trials.options.bin_seconds or 0)
    if not axes and reach <= max(pd.Series(trials.used.times).median(), 0):
        axes = ["time", "neurons"] if len(array) > array.shape[1] else ["neurons", "time"]
    if sorted(axes) != ["neurons", "time"]:
        raise InputError(
            f"{name} is one long recording of shape {array.shape}, and either axis could be time. "
            "Give `axes=['time', 'neurons']` or `axes=['neurons', 'time']`."
        )
    frames = array if axes[0] == "time" else array.T
    return Traces(name=name, neurons=pd.DataFrame(index=range(frames.shape[1])), frames=frames)


def _count_spikes(spikes: Spikes, spans: Array) -> tuple[Array, Array, Array]:
    """The counts (windows x rows x neurons), each neuron's total, and the seconds with a spike.

    In one pass: a span's spikes are those before its stop, less those before its start.
    """
    edges, rank = np.unique(spans, return_inverse=True)
    neurons, seconds = len(spikes.neurons), [np.empty(0)]
    before = np.zeros((len(edges) + 1, neurons), dtype=np.int32)
    for neuron, times in spikes.batches:
        if not (is_time := np.isfinite(times)).all():  # trains that were padded to one length
            neuron, times = np.broadcast_to(neuron, times.shape)[is_time], times[is_time]
        # A sorter's spikes come in order, so a batch has few edges to be searched among.
        first, last = edges.searchsorted([times.min(initial=np.inf), times.max(initial=0)], "right")
        place = first + edges[first:last].searchsorted(times, "right")
        np.add.at(before.ravel(), place * neurons + neuron, np.int32(1))
        whole = np.floor(times)
        seconds.append(whole[np.diff(whole, prepend=np.nan) != 0])
    for earlier, later in pairwise(before):  # several times quicker than cumsum down the columns
        later += earlier
    starts, stops = rank.reshape(-1, 2).T
    activity = np.empty((len(starts), neurons), dtype=np.float32)
    for part in (slice(at, at + 1000) for at in range(0, len(starts), 1000)):  # spares memory
        activity[part] = before[stops[part]] - before[starts[part]]
    activity = activity.reshape(*spans.shape[:2], neurons)
    return activity, before[-1].astype(int), np.unique(np.concatenate(seconds))


def _about_samples(times: Array, trials: Trials) -> Array:
    """Each sample's span: halfway to its neighbours in the whole table, but never across a gap."""
    every = np.unique(trials.table.parse(trials.table.clock)[0].sum(axis=1))
    every = every[np.isfinite(every)]
    steps = np.diff(every)
    usual, middles = np.median(steps), every[:-1] + steps / 2
    is_gap = steps > 1.5 * usual
    starts = np.r_[every[0] - usual / 2, np.where(is_gap, every[1:] - usual / 2, middles)]
    stops = np.r_[np.where(is_gap, every[:-1] + usual / 2, middles), every[-1] + usual / 2]
    return np.c_[starts, stops][np.searchsorted(every, times)]


def _spiking(totals: Array, seconds: Array, spans: Array, name: str) -> Array:
    """The intervals in which the recording ran, as far as its spikes tell."""
    total, firing = totals.sum(), np.count_nonzero(totals)
    if not total:
        raise InputError(f"{name} holds no spikes.")
    length, window = np.ptp(seconds) + 1, np.median(np.diff(spans))
    if total < 0.1 * length * firing and length > STRETCH * np.ptp(spans):
        raise InputError(
            f"The spikes of {name} run from {seconds[0]:,.0f} to {seconds[-1] + 1:,.0f}, and the "
            f"events only from {spans.min():,.6g} to {spans.max():,.6g}. The spikes seem to be in "
            "samples or milliseconds, and both must be in seconds."
        )
    if length > 20_000 and totals.max() / length < min(0.1, 0.1 / window):
        raise InputError(
            f"The times of {name} seem not to be seconds: it would last {length / 3600:,.0f} "
            f"hours, and its fastest neuron fire every {length / totals.max():,.0f} s. "
            "Convert the spikes and the events to seconds."
        )
    silence = np.diff(seconds) - 1
    is_pause = silence > max(PAUSE_S, PAUSE_SPIKES * length / total)
    is_pause &= firing >= PAUSE_NEURONS
    margin = max(1, 10 * length / total)
    starts = np.r_[seconds[0] - margin, seconds[1:][is_pause]]
    return np.c_[starts, np.r_[seconds[:-1][is_pause], seconds[-1] + margin] + 1]


def _observed_seconds(spikes: Spikes, running: Array) -> Array:
    seconds = np.full(len(spikes.neurons), np.diff(running).sum())
    for gap in (gap for gap in spikes.gaps if not gap.why):  # invalid times still hold spikes
        lost = merged(gap.intervals)[:, None].clip(running[:, :1], running[:, 1:])
        seconds[gap.neurons] -= np.diff(lost).sum()
    return seconds.clip(min=1)


def _frame_times(traces: Traces, spans: Array, options: Options) -> Array:
    """A time for each frame, from the user if the source has none."""
    if traces.times is not None:
        return traces.times
    frame = options.bin_seconds or (traces.rate and 1 / traces.rate)
    if not frame:
        raise InputError(
            f"Give the frames a second of {traces.name} as `frame_rate`, with the table's times "
            "counted from its first frame."
        )
    is_width = options.bin_seconds and not options.frame_rate
    if is_width and not np.isclose(1 / frame, round(1 / frame, 2), rtol=1e-9):
        decimals = len(np.format_float_positional(frame).partition(".")[2])
        drift = 0.5 * 10.0**-decimals * min(len(traces.frames), spans.max() / frame)
        if drift > np.median(np.diff(spans)) / 10:
            raise InputError(
                f"`bin_width={frame}` may be rounded, which could put the last frames of "
                f"{traces.name} {drift:.2g} s out. Give the exact rate instead, as in "
                f"`frame_rate={round(1 / frame) or 1}` or, if that width is exact, "
                f"`frame_rate={1 / frame:.10g}`."
            )
    return frame * np.arange(len(traces.frames))


def _imaged(times: Array, spans: Array, name: str, in_time: bool) -> Array:
    """The intervals in which the recording ran. A trial's window must be able to hold a frame."""
    steps = np.diff(times)
    if not (len(steps) and (steps >= 0).all()):
        raise InputError(f"{name} needs two or more frames, at times that rise.")
    frame, shortest = np.median(steps), np.diff(spans).min()
    if shortest < 0.99 * frame and not in_time:
        raise InputError(
            f"A window of {shortest:g} s is shorter than a frame of {name}, {frame:.3g} s. "
            "Lengthen `window` or `step`, and check that its times are in seconds."
        )
    is_gap = steps > 3.5 * frame
    starts, stops = np.r_[times[0], times[1:][is_gap]], np.r_[times[:-1][is_gap], times[-1]]
    return np.c_[starts - frame, stops + 1.5 * frame]


def _average_frames(traces: Traces, edges: Array, options: Options) -> Array:
    """The mean between each pair of frames, or NaN if that is none. Reads a stretch at a time."""
    means = np.full((*edges.shape[:2], len(traces.neurons)), np.nan)
    stretch = edges[0, :, 0] * len(traces.neurons) // 10**6
    for rows in (np.flatnonzero(stretch == each) for each in np.unique(stretch)):
        first, last = edges[:, rows].min(), edges[:, rows].max()
        if first == last:
            continue
        frames = without_codes(np.asarray(traces.frames[first:last]), traces.name, options)
        for window, row in np.argwhere(np.diff(edges[:, rows])[..., 0]):
            start, stop = edges[window, rows[row]] - first
            means[window, rows[row]] = frames[start:stop].mean(axis=0, dtype=float)
    return traces.conversion * means + traces.offset


def _refuse_other_clock(spans: Array, times: Array, recorded: Array, name: str, event: str) -> None:
    """Stop unless most rows lie between the recording's start and its end."""
    first, last = recorded.min(), recorded.max()
    is_inside = (spans[:, 0] >= first) & (spans[:, 1] <= last)
    if is_inside.mean() >= 0.5:
        return
    if ((times >= first) & (times <= last)).mean() >= 0.5:
        advice = "The window lies outside the recording. `window` is in seconds from the event."
    elif np.ptp(times) > STRETCH * (last - first):
        advice = "The events seem to be in samples or milliseconds. Give seconds."
    else:
        advice = (
            "Put both on one clock, or choose the trials that were recorded with `where`. "
            f"If the event counts from another column, add it, as in `align={f'START+{event}'!r}`."
        )
    raise InputError(
        f"{event!r} runs from {times.min():,.6g} to {times.max():,.6g}, and {name} from about "
        f"{max(first, min(0, first + 1)):,.0f} to {last:,.0f} s. The clocks overlap on only "
        f"{is_inside.sum():,} of {len(times):,} trials. {advice}"
    )


def _refuse_overlap(spans: Array, slack: float) -> None:
    steps, length = np.diff(np.unique(spans[:, 0])), spans[0, 1] - spans[0, 0]
    if (count := (steps < length - 4 * slack).sum()) > len(spans) / 20:
        raise InputError(
            f"The window of {length:g} s runs into the next trial's on {count:,} of "
            f"{len(spans):,} trials, whose events are typically {np.median(steps):.3g} s apart. "
            "Shorten `window`, which is in seconds, or add `accept=['overlap']`."
        )
