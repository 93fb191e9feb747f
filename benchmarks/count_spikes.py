"""Loading a sorter's spikes into windows round each trial, against NumPy and pynapple."""

import tracemalloc
from time import process_time

import numpy as np
import pandas as pd
import pynapple as nap

from benchmarks.timing import Timing, seconds
from neuropriors import load
from neuropriors.arrays import Array

UNITS, TRIALS, SECONDS, STEP = 1_000, 1_000, 3_000, 0.05
EDGES = STEP * np.arange(21)
EVENTS = np.linspace(1, SECONDS - 2, TRIALS).round(3)
TABLE = pd.DataFrame({"a": np.arange(TRIALS) % 2, "b": np.arange(TRIALS) % 3, "onset": EVENTS})


def run() -> list[Timing]:
    return [*timed("count-spikes", 10**7, 5), *timed("count-spikes-10x", 10**8, 1)]


def timed(name: str, spikes: int, timed_units: int) -> list[Timing]:
    """From a time and a cluster for each spike, as a sorter stores them."""
    rng = np.random.default_rng(0)
    times = rng.exponential(SECONDS / spikes, spikes)
    np.cumsum(times, out=times)
    clusters = rng.integers(UNITS, size=spikes, dtype=np.int32)

    def ours() -> Array:
        options = {"align": "onset", "window": (0, EDGES[-1]), "step": STEP}
        recording = load(TABLE, ["a", "b"], spikes={"time": times, "unit": clusters}, **options)
        return recording.parts[0].activity

    ours_s = seconds(ours, repeats=1 if spikes > 10**7 else 3)
    tracemalloc.start()
    counts = ours()
    peak_mb = (tracemalloc.get_traced_memory()[1] + times.nbytes + clusters.nbytes) / 2**20
    tracemalloc.stop()

    # NumPy gets each unit's spikes for nothing. It is timed on a few units, and scaled.
    trains = [times[clusters == unit] for unit in range(timed_units)]
    started = process_time()
    theirs = [[np.histogram(train, event + EDGES)[0] for event in EVENTS] for train in trains]
    baseline_s = (process_time() - started) * UNITS / timed_units
    assert np.mean(theirs != counts[1:, :, :timed_units].T) < 1e-4  # a spike within 1 ns of an edge
    timings = [Timing(name, ours_s, baseline_s, peak_mb, "inputs included")]
    if spikes <= 10**7:
        by_pynapple(times[:10_000], clusters[:10_000] % 2)  # compiles
        started = process_time()
        binned = by_pynapple(times, clusters)
        timings.append(Timing(f"{name}-pynapple", ours_s, process_time() - started))
        assert np.mean(binned != counts[1:].swapaxes(0, 1)) < 1e-4
    return timings


def by_pynapple(times: Array, clusters: Array) -> Array:
    """Trials x steps x units."""
    group = nap.Tsd(times, clusters).to_tsgroup()
    trials = nap.IntervalSet(EVENTS, EVENTS + EDGES[-1])
    return group.count(STEP, trials).values.reshape(TRIALS, len(EDGES) - 1, -1)
