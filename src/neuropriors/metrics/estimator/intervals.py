"""The uncertainty of a statistic of summed neurons: over neurons, shared noise, and sessions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array
from scipy.special import expit, logit, ndtri, stdtrit

from neuropriors.arrays import Array
from neuropriors.metrics.estimator.tuning import Tuning

ALPHA = 0.05
SMALL = 1e-6
Statistic = Callable[[Array], Array]  # of sums over neurons, with any leading axes


@dataclass(frozen=True, eq=False)
class Estimate:
    """A statistic between 0 and 1, and what each independent unit adds to its error."""

    value: float  # not yet clipped to the scale
    neurons: Array  # their labels
    by_neuron: Array
    noise: Array  # neurons x folds
    clusters: Array  # the labels of the animals or, in one animal, of the sessions
    by_cluster: Array
    freedom: float  # between the clusters
    unseen: float  # the share that one more typical neuron would have

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        """The wider of the intervals over neurons and over clusters.

        Each limit over neurons adds one more at its end of the scale, as Agresti and Coull do for
        a proportion, so a few neurons give a wide interval even if they agree.
        """
        value = float(np.clip(self.value, 0, 1))
        variance = (self.by_neuron**2).sum() + shared_variance(self.noise)
        pulls = self.unseen * (np.array([0, 1]) - value)
        spread = np.sqrt((1 - self.unseen) * variance + pulls**2 / (1 + self.unseen))
        low, high = self.value + pulls + ndtri([alpha / 2, 1 - alpha / 2]) * spread
        # An estimate beyond the scale is chance, and no evidence that the truth is at its end.
        low, high = min(low, value + pulls[0] - spread[0]), max(high, value + pulls[1] + spread[1])
        # Student's t with few clusters would pass both ends, so it is taken on the logit scale.
        margin = stdtrit(self.freedom, 1 - alpha / 2) * np.linalg.norm(self.by_cluster)
        centre = np.clip(value, 0.2, 0.8)
        ends = expit(logit(centre) + np.array([-margin, margin]) / (centre * (1 - centre)))
        ends += value - centre
        return float(max(min(low, ends[0]), 0)), float(min(max(high, ends[1]), 1))


def jackknife(
    statistic: Statistic, values: Array, noise: Array, mass: Array, tuning: Tuning
) -> Estimate:
    """`statistic` of the sum of `values`, which have the neurons on their first axis.

    `noise` is what each fold adds to each value, and `mass` is how much each neuron counts.
    """
    total = values.sum(axis=0)
    value, step = float(statistic(total)), SMALL * np.abs(total).max()
    nudges = step * np.eye(total.size).reshape(-1, *total.shape)
    gradient = (statistic(total + nudges) - statistic(total - nudges)) / (2 * step)
    clusters = tuning.animals if len(set(tuning.animals)) > 1 else tuning.sessions
    labels, member = np.unique(clusters, return_inverse=True)
    by_cluster, masses = np.zeros(len(labels)), np.maximum(np.bincount(member, mass), 0)
    if len(labels) > 1:
        sums = sums_by(member, values, len(labels))
        with np.errstate(divide="ignore", invalid="ignore"):
            left = np.clip(np.nan_to_num(statistic(total - sums), nan=value), -1, 2)
        by_cluster = (left.mean() - left) * np.sqrt(1 - 1 / len(labels))
    return Estimate(
        value,
        tuning.neurons,
        by_neuron=values.reshape(len(values), -1) @ gradient,
        noise=noise.reshape(*noise.shape[:2], -1) @ gradient,
        clusters=labels,
        by_cluster=by_cluster,
        freedom=max(effective_count(masses) - 1, 1),
        unseen=1 / (effective_count(mass) + 1),
    )


def effective_count(mass: Array) -> float:
    """As many equal units as would give a mean of the same precision (Kish)."""
    return max(float(mass.sum() ** 2 / max((mass**2).sum(), 1e-300)), 1)


def noise_variance(noise: Array) -> float:
    """Of a sum over neurons, from neurons x folds of what each adds to its error."""
    return float((noise**2).sum()) + shared_variance(noise)


def shared_variance(noise: Array) -> float:
    """What correlations between the neurons' noise add to the variance of their sum."""
    return max(float((noise.sum(axis=0) ** 2).sum() - (noise**2).sum()), 0)


def sums_by(groups: Array, values: Array, count: int) -> Array:
    """The sum of the rows of `values` in each of `count` numbered groups."""
    rows = len(groups)
    members = csc_array((np.ones(rows), groups, np.arange(rows + 1)), shape=(count, rows))
    return (members @ values.reshape(rows, -1)).reshape(count, *values.shape[1:])


def simes(p_values: ArrayLike) -> Array:
    """The p-value that every null hypothesis along the first axis is true (Simes, 1986)."""
    ascending = np.sort(p_values, axis=0).T
    return (ascending * ascending.shape[-1] / np.arange(1, ascending.shape[-1] + 1)).min(axis=-1)
