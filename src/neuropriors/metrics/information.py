"""Mutual information between one neuron's activity and discrete classes, in nats."""

from collections.abc import Sequence

import numpy as np
from scipy.special import digamma

from neuropriors.arrays import Array
from neuropriors.metrics.multiinformation import entropy
from neuropriors.metrics.samples import joint_classes


def counted_information(activity: Array, labellings: Sequence[Array]) -> Array:
    """Labellings x neurons: the plug-in estimate, for activity that takes a few values."""
    information = np.empty((len(labellings), activity.shape[1]))
    for neuron, values in enumerate(activity.T):
        levels = np.unique(values, return_inverse=True)[1]
        for index, classes in enumerate(labellings):
            both = joint_classes(np.column_stack([levels, classes]))
            information[index, neuron] = entropy(levels) + entropy(classes) - entropy(both)
    return information


def ross_information(activity: Array, labellings: Sequence[Array], neighbours: int) -> Array:
    """Labellings x neurons: the nearest-neighbour estimate of Ross (2014), which can be negative.

    A labelling gives each sample a class, numbered from 0. A sample that is alone in its class has
    no neighbour and is left out.
    """
    information = np.empty((len(labellings), activity.shape[1]))
    digammas = digamma(np.arange(len(activity) + 1))
    # NumPy's stable sort of small integers is a radix sort.
    labellings = [classes.astype(np.min_scalar_type(classes.max())) for classes in labellings]
    repeated = [np.bincount(classes)[classes] > 1 for classes in labellings]
    for neuron, values in enumerate(activity.T):
        order = np.argsort(values)
        for index, classes in enumerate(labellings):
            kept = order[repeated[index][order]]
            information[index, neuron] = _ross(values[kept], classes[kept], neighbours, digammas)
    return information


def _ross(ascending: Array, classes: Array, neighbours: int, digammas: Array) -> float:
    """psi(N) - <psi(class size)> + <psi(k)> - <psi(m)>, for values in ascending order.

    A sample's k-th neighbour in its own class is its m-th neighbour in any class.
    """
    samples = len(ascending)
    ranks = np.argsort(classes, kind="stable")
    values, classes = ascending[ranks], classes[ranks].astype(np.intp)
    class_sizes = np.bincount(classes)
    sizes, ends = class_sizes[classes], class_sizes.cumsum()[classes]
    k = np.minimum(neighbours, sizes - 1)
    radius = _neighbour_distance(values, ends - sizes, ends, k)

    rounding = 4 * np.spacing(max(-ascending[0], ascending[-1]))
    gaps = np.diff(ascending)
    if (gaps > rounding).all():
        low, high = _within(ascending, values, radius + rounding)
        psi_m = digammas[high - low - 1]
    else:
        # Counts that were turned into rates and rounded lie on their lattice only roughly.
        slack = max(rounding, gaps[gaps > rounding].min(initial=np.ptp(ascending)) / 20)
        psi_m = _psi_m_with_ties(ascending, ranks, classes, k, radius, slack)
    return float((digammas[k] - digammas[sizes] + digammas[samples] - psi_m).mean())


def _psi_m_with_ties(
    ascending: Array, ranks: Array, classes: Array, k: Array, radius: Array, slack: float
) -> Array:
    """The mean of psi(m) over all orders of the samples that lie at exactly the radius.

    Jitter would pick one order at random. The mean has the same expectation and needs no seed.
    """
    values, offsets = ascending[ranks], classes * len(ranks)
    keys = offsets + ranks
    is_new = np.append(True, (np.diff(values) != 0) | (np.diff(classes) != 0))
    values, offsets, k, radius = (each[is_new] for each in (values, offsets, k, radius))

    def others_within(reach: Array) -> Array:
        """Samples of the same class, and of any class."""
        low, high = _within(ascending, values, reach)
        same = keys.searchsorted(offsets + high) - keys.searchsorted(offsets + low)
        return np.maximum([same - 1, high - low - 1], 0)

    same_inside, inside = counts = others_within(radius - slack)
    same_tied, tied = others_within(radius + slack) - counts
    # The neighbour's place among the tied samples is negative hypergeometric.
    share = (k - same_inside) / (same_tied + 1)
    mean = inside + share * (tied + 1)
    variance = share * (1 - share) * (tied + 1) * (tied - same_tied) / (same_tied + 2)
    # psi(m) is close to log(m - 1/2), whose mean follows from a gamma law with these moments.
    shape = (mean - 0.5) ** 2 / np.maximum(variance, 1e-20)
    approximate = digamma(mean) + digamma(shape) - np.log(shape)
    exact = digamma(k) + digamma(tied + 1) - digamma(same_tied + 1)
    return np.where(inside == 0, exact, approximate)[is_new.cumsum() - 1]


def _within(ascending: Array, centres: Array, reach: Array) -> tuple[Array, Array]:
    """The slice of `ascending` that lies within reach of each centre."""
    return ascending.searchsorted(centres - reach), ascending.searchsorted(centres + reach, "right")


def _neighbour_distance(values: Array, starts: Array, ends: Array, k: Array) -> Array:
    """Distance to the k-th neighbour in a sample's class, which is sorted at [start, end).

    On a line, a sample and its k nearest neighbours fill a window of k + 1 places, so this is the
    least reach over the windows that hold the sample. A smaller class is a single window.
    """
    places, last_start = np.arange(len(values)), ends - 1 - k
    distance = np.full(len(values), np.inf)
    for before in range(k.max() + 1):
        first = np.minimum(np.maximum(places - before, starts), last_start)
        reach = np.maximum(values - values[first], values[first + k] - values)
        np.minimum(distance, reach, out=distance)
    return distance
