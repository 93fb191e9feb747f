"""Which neurons are tuned: a sequential permutation test of each against its own trials."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from tqdm import tqdm

from neuropriors.arrays import Array
from neuropriors.metrics.cohorts import Cohort

# Pure noise lets some neuron through, and so gets a score, in this share of populations.
FALSE_DISCOVERY_RATE = 0.01
# A neuron is shuffled until this many shuffles match it (Besag and Clifford's rule), ...
EXCEEDANCES = 10
# ... or until this many would be expected to match a neuron that was just significant.
RESOLUTION = 5
FIRST_SHUFFLES = 50
TIE = 1e-4  # statistics this close are equal but for rounding
CHUNK = 200_000  # numbers in a temporary array, which then stays in the cache


def permutation_p_values(
    cohorts: Sequence[Cohort], tested: Array, inflation: Array, seed: int, progress: bool = False
) -> Array:
    """The p value of each `tested` neuron, and NaN for the others.

    `inflation` is the factor by which drift raises the variance of each neuron's means. The fewer
    neurons are tuned, the smaller the p value that they need, so the shuffles go on for longer
    but on fewer neurons: the work stays in proportion to the size of the recording.
    """
    observed = np.zeros(len(tested))
    for cohort in cohorts:
        by_condition = np.argsort(cohort.of_trial)[None]
        observed[cohort.neurons] = statistic(
            cohort.activity, by_condition, cohort.responses.trials, inflation[cohort.neurons]
        )[0]
    matched = np.zeros(len(tested), dtype=int)
    running, p_values, done = tested.copy(), np.where(tested, 1, np.nan), 0
    bar = tqdm(
        desc="Testing for tuning", unit=" shuffles", delay=2, leave=False, disable=not progress
    )
    while running.any():
        found = max(discoveries(p_values).sum(), 1)
        needed = round(RESOLUTION * tested.sum() / (FALSE_DISCOVERY_RATE * found))
        if done >= needed:
            break
        count = max(FIRST_SHUFFLES, min(done, needed - done))
        for cohort in cohorts:
            if (own := running[cohort.neurons]).any():
                neurons, rng = cohort.neurons[own], np.random.default_rng([seed, done])
                matched[neurons] += _exceedances(cohort, own, observed[neurons], count, rng)
        done += count
        p_values[running] = (1 + matched[running]) / (1 + done)
        running &= matched < EXCEEDANCES
        bar.update(count)
    bar.close()
    return p_values


def discoveries(p_values: Array, rate: float = FALSE_DISCOVERY_RATE) -> Array:
    """The p values that pass Benjamini and Hochberg's rule. NaN is a test that was not made."""
    ascending = np.sort(p_values[~np.isnan(p_values)])
    passing = ascending[ascending * len(ascending) <= rate * np.arange(1, len(ascending) + 1)]
    return p_values <= passing.max(initial=-1)


def statistic(
    activity: Array, orders: Array, trials: Array, inflation: Array | None = None
) -> Array:
    """Orders x neurons: how alike the trials of a condition are, in standardised `activity`.

    Each order lists the rows of the first condition, then those of the second, and so on. A
    condition adds the products of its distinct trials, whose mean is 0 however noisy it is. They
    are divided by its own sum of squares where that is above the average, so that neither a noisy
    condition nor one large value passes for tuning, as each does in an F test.
    """
    ends = np.append(0, np.tile(trials, len(orders)).cumsum())
    sums = csr_array((np.ones(orders.size, activity.dtype), orders.ravel(), ends))
    shape = len(orders), len(trials), activity.shape[1]
    products, squares = (sums @ activity).reshape(shape), (sums @ activity**2).reshape(shape)
    products *= products if inflation is None else products / inflation
    products -= squares
    products /= np.maximum(squares, trials[:, None].astype(squares.dtype), out=squares)
    return products.sum(axis=1)


def _exceedances(
    cohort: Cohort, own: Array, observed: Array, shuffles: int, rng: np.random.Generator
) -> Array:
    """How many shuffles of each of the cohort's `own` neurons reach its `observed` statistic."""
    # Sorted first, so that the order of the rows has no say.
    activity = np.ascontiguousarray(np.sort(cohort.activity[:, own], axis=0))
    trials, rows = cohort.responses.trials, np.arange(len(activity))
    step = max(10, CHUNK // max(len(rows), len(trials) * activity.shape[1]))
    matched = np.zeros(len(observed), dtype=int)
    for start in range(0, shuffles, step):
        orders = rng.permuted(np.tile(rows, (min(step, shuffles - start), 1)), axis=1)
        matched += (statistic(activity, orders, trials) >= observed - TIE).sum(axis=0)
    return matched
