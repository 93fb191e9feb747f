"""Counting a sorter's spikes in windows round each trial, against loops of `numpy.histogram`."""

import tracemalloc
from time import process_time

import numpy as np
import pandas as pd

from benchmarks.timing import Timing, seconds
from neuropriors.arrays import Array
from neuropriors.data.windows import Windows, count_spikes
from neuropriors.io.folders import in_batches
from neuropriors.io.signals import Spikes

UNITS, TRIALS, SECONDS = 1_000, 1_000, 3_000
WINDOWS = Windows.of((0, 1), 0.05)
EVENTS = np.linspace(1, SECONDS - 2, TRIALS)


def run() -> list[Timing]:
    return [*timed("count-spikes", 10**7, 5, target=30), *timed("count-spikes-10x", 10**8, 1)]


def timed(name: str, spikes: int, timed_units: int, target: float = np.nan) -> list[Timing]:
    """From a time and a cluster for each spike, as a sorter stores them."""
    rng = np.random.default_rng(0)
    times = rng.exponential(SECONDS / spikes, spikes)
    np.cumsum(times, out=times)
    clusters = rng.integers(UNITS, size=spikes, dtype=np.int32)

    def ours() -> Array:
        ids, batches = in_batches(times, clusters)
        source = Spikes(name=name, neurons=pd.DataFrame(index=ids), batches=batches)
        return count_spikes(source, EVENTS, WINDOWS).activity

    ours_s = seconds(ours, repeats=1 if spikes > 10**7 else 3)
    tracemalloc.start()
    counts = ours()
    peak_mb = (tracemalloc.get_traced_memory()[1] + times.nbytes + clusters.nbytes) / 2**20
    tracemalloc.stop()

    # Baselines get each unit's spikes for nothing. They are timed on a few units, and scaled.
    trains = [times[clusters == unit] for unit in range(timed_units)]
    timings = []
    for suffix, loop, least in ("", histograms, target), ("-sliced", sliced_histograms, np.nan):
        started = process_time()
        theirs = [loop(train) for train in trains]
        baseline_s = (process_time() - started) * UNITS / timed_units
        assert np.array_equal(theirs, counts[1:, :, :timed_units].T)
        timings.append(Timing(name + suffix, ours_s, baseline_s, least, peak_mb, "inputs included"))
    return timings


def histograms(train: Array) -> list[Array]:
    edges = np.unique(WINDOWS.spans)
    return [np.histogram(train, event + edges)[0] for event in EVENTS]


def sliced_histograms(train: Array) -> list[Array]:
    """The same, on just the spikes of each trial."""
    edges = np.unique(WINDOWS.spans)
    ends = np.searchsorted(train, EVENTS[:, None] + edges[[0, -1]])
    return [
        np.histogram(train[start:stop], event + edges)[0]
        for event, (start, stop) in zip(EVENTS, ends, strict=True)
    ]
