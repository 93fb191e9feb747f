"""How far apart a network holds the samples of one class, and those of different classes."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import pdist

from neuropriors.arrays import Array


@dataclass(frozen=True)
class ClassDistances:
    """Mean Euclidean distances over pairs of samples, in the units of the activity."""

    within: float
    between: float


def principal_axes(samples: Array, count: int) -> tuple[Array, Array]:
    """The `count` largest variances, largest first, and their directions (features x count)."""
    covariance = np.atleast_2d(np.cov(samples, rowvar=False))
    top = max(len(covariance) - count, 0), len(covariance) - 1
    variances, directions = eigh(covariance, subset_by_index=top)
    return variances[::-1], directions[:, ::-1]


def z_scored(activity: Array) -> Array:
    """Each neuron with mean 0 and variance 1 over the samples. A constant one is 0 throughout."""
    centred = activity - activity.mean(axis=0)
    return centred / np.where(np.ptp(activity, axis=0) == 0, np.inf, centred.std(axis=0))


def class_distances(activity: Array, labels: Array, components: int) -> ClassDistances:
    """Distances in the top principal components of `activity`, which is samples x neurons.

    >>> class_distances(np.array([[0.0], [1.0], [10.0], [11.0]]), np.array([0, 0, 1, 1]), 1)
    ClassDistances(within=1.0, between=10.0)
    """
    if not np.isfinite(activity).all():
        return ClassDistances(np.nan, np.nan)
    scores = activity @ principal_axes(activity, components)[1]
    everyone = pdist(scores)
    within = np.concatenate([pdist(scores[labels == label]) for label in np.unique(labels)])
    between = (everyone.sum() - within.sum()) / (len(everyone) - len(within))
    return ClassDistances(float(within.mean()), float(between))
