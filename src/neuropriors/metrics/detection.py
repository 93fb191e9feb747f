"""Which neurons are detectably tuned, at a false discovery rate that holds for any noise."""

import numpy as np

from neuropriors.arrays import Array
from neuropriors.metrics.responses import f_test, standardised, with_progress

# Pure noise lets some neuron through, and so gets a score, in this share of populations.
FALSE_DISCOVERY_RATE = 0.01


def tuning_threshold(
    activity: Array, of_trial: Array, p_values: Array, tested: Array, progress: bool
) -> float:
    """The p value up to which the `tested` neurons count as tuned; negative if none does.

    Benjamini and Hochberg's rule trusts the F test far into its tail, where sparse spikes and
    outliers break it. So the rate must also hold against the p values of shuffled trials.
    """
    ascending = np.sort(p_values[tested])
    allowed = FALSE_DISCOVERY_RATE * np.arange(1, len(ascending) + 1)
    passes = ascending * len(ascending) <= allowed
    if not passes.any():
        return -1.0
    # With many discoveries, many false ones are allowed, and few shuffles count them well enough.
    shuffles = int(np.clip(10_000 / passes.sum(), 10, 200))
    null = _shuffled_p_values(activity, of_trial, np.flatnonzero(tested), shuffles, progress)
    passes &= (1 + null.searchsorted(ascending, side="right")) / shuffles <= allowed
    if not passes.any():
        return -1.0
    last = np.flatnonzero(passes)[-1]
    # The widest threshold that admits the same neurons, so that simulated ones are judged alike.
    following = np.append(ascending, 1)[last + 1]
    return float(max(ascending[last], min(allowed[last] / len(ascending), following / 2)))


def _shuffled_p_values(
    activity: Array, of_trial: Array, neurons: Array, shuffles: int, progress: bool
) -> Array:
    """The p values of all `neurons` on shuffles of their own trials, in ascending order."""
    rng = np.random.default_rng(0)
    orders = rng.permuted(np.tile(np.arange(len(activity), dtype=np.int32), (shuffles, 1)), axis=1)
    null = []
    for neuron in with_progress(neurons, "Testing for tuning", progress):
        values = standardised(activity[:, [neuron]])[:, 0]
        present = ~np.isnan(values)
        sizes = np.bincount(of_trial[present])
        sizes, trials = np.sort(sizes[sizes > 0]), int(present.sum())
        own_orders = orders if present.all() else orders[orders < trials].reshape(shuffles, -1)
        # Sorted first, so that the order of the rows has no say.
        shuffled = rng.permutation(np.sort(values[present])).take(own_orders)
        sums = np.add.reduceat(shuffled, sizes.cumsum() - sizes, axis=1)
        null.append(f_test((sums**2 / sizes).sum(axis=1) / trials, len(sizes), trials))
    return np.sort(null, axis=None)
