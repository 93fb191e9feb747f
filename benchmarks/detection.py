"""The fit and test of each neuron, against SciPy's permutation test of each neuron."""

from functools import partial

import numpy as np
from scipy import stats

from benchmarks.timing import Timing, seconds
from neuropriors.metrics.estimator import Session, fit_tuning

NEURONS, TRIALS, TUNED = 1_000, 300, 100
SHUFFLES = 5_000  # for p-values that can pass a false discovery rate of 1% among these neurons
SAMPLED = 10  # SciPy takes as long on every neuron, so it is timed on a few


def run() -> list[Timing]:
    rng = np.random.default_rng(0)
    sources = rng.integers(4, size=(TRIALS, 2))
    rates = np.full((TRIALS, NEURONS), 0.1)
    rates[:, :TUNED] += np.outer(sources[:, 0] == 3, rng.uniform(0.1, 0.6, TUNED))
    counts = rng.poisson(rates).astype(float)

    def ours():
        return fit_tuning(Session(counts, dict(zip("ab", sources.T, strict=True)))).p_values

    condition = sources @ [4, 1]
    membership = np.eye(16)[condition] / np.sqrt(np.bincount(condition))

    def between_conditions(values, axis):
        """Orders shuffles as F does, and is the cheapest statistic to give SciPy."""
        return ((values @ membership) ** 2).sum(axis=axis)

    test = partial(stats.permutation_test, permutation_type="pairings", alternative="greater")

    def baseline():
        for neuron in counts.T[:: NEURONS // SAMPLED]:
            test([neuron], between_conditions, n_resamples=SHUFFLES, batch=500, rng=0)

    note = f"{NEURONS} sparse neurons, {TRIALS} trials, {SHUFFLES} shuffles"
    scipy_s = seconds(baseline) * NEURONS / SAMPLED
    return [Timing("detection", seconds(ours), scipy_s, note=note)]
