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

    Within the distance to a sample's k-th neighbour in its own class lie k samples of that class
    and m of any class. Every sample at exactly that distance counts, so ties need no jitter, and
    without ties this is Ross's estimator as it stands.
    """
    samples = len(ascending)
    ranks = np.argsort(classes, kind="stable")
    values, classes = ascending[ranks], classes[ranks].astype(np.intp)
    sizes = np.bincount(classes)
    ends = sizes.cumsum()[classes]
    radius = _neighbour_distance(values, ends - sizes[classes], ends, neighbours)

    slack = _tie_tolerance(ascending)
    low = ascending.searchsorted(values - radius - slack, side="left")
    high = ascending.searchsorted(values + radius + slack, side="right")
    offset = classes * samples
    keys = offset + ranks
    k, m = keys.searchsorted(offset + high) - keys.searchsorted(offset + low), high - low
    # Inside a clump of equal values a sample counts itself, as it does in N and in its class size,
    # so that a constant neuron has exactly no information.
    itself = radius > slack
    terms = (
        digammas[k - itself] - digammas[sizes[classes]] + digammas[samples] - digammas[m - itself]
    )
    return float(terms.mean())


def _neighbour_distance(values: Array, starts: Array, ends: Array, neighbours: int) -> Array:
    """Distance to the k-th neighbour in a sample's class, which is sorted at [start, end).

    On a line, a sample and its k nearest neighbours fill a window of k + 1 places, so this is the
    least reach over the windows that hold the sample. A smaller class is a single window.
    """
    k = np.minimum(neighbours, ends - starts - 1)
    places, last_start = np.arange(len(values)), ends - 1 - k
    distance = np.full(len(values), np.inf)
    for before in range(neighbours + 1):
        first = np.minimum(np.maximum(places - before, starts), last_start)
        reach = np.maximum(values - values[first], values[first + k] - values)
        np.minimum(distance, reach, out=distance)
    return distance


def _tie_tolerance(ascending: Array) -> float:
    """Distances that differ by less than this are equal.

    Values with ties, such as counts turned into rates and rounded, lie on a lattice only roughly.
    """
    gaps = np.diff(ascending)
    rounding = 4 * np.spacing(max(-ascending[0], ascending[-1]))
    if gaps.all() or not gaps.any():
        return rounding
    return max(rounding, gaps[gaps > 0].min() / 20)
