"""The test for tuning, against SciPy's permutation test of each neuron."""

from functools import partial

import numpy as np
from scipy import stats

from benchmarks.timing import Timing, seconds
from neuropriors.metrics.population import read_population

NEURONS, TRIALS, TUNED = 1_000, 300, 100
SAMPLED = 10  # SciPy takes as long on every neuron, so it is timed on a few


def run() -> list[Timing]:
    rng = np.random.default_rng(0)
    sources = rng.integers(4, size=(TRIALS, 2))
    rates = np.full((TRIALS, NEURONS), 0.1)
    rates[:, :TUNED] += np.outer(sources[:, 0] == 3, rng.uniform(0.1, 0.6, TUNED))
    counts = rng.poisson(rates).astype(float)

    def ours():
        return read_population(counts, sources).tested(seed=0).p_values

    shuffles = round(1 / np.nanmin(ours())) - 1
    condition = sources @ [4, 1]
    membership = np.eye(16)[condition] / np.sqrt(np.bincount(condition))

    def between_conditions(values, axis):
        """Orders shuffles as F does, and is the cheapest statistic to give SciPy."""
        return ((values @ membership) ** 2).sum(axis=axis)

    test = partial(stats.permutation_test, permutation_type="pairings", alternative="greater")

    def baseline():
        for neuron in counts.T[:: NEURONS // SAMPLED]:
            test([neuron], between_conditions, n_resamples=shuffles, batch=500, rng=0)

    note = f"{NEURONS} sparse neurons, {TRIALS} trials, p down to 1/{shuffles + 1}"
    scipy_s = seconds(baseline) * NEURONS / SAMPLED
    return [Timing("detection", seconds(ours), scipy_s, target=30, note=note)]
