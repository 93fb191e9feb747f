"""The share of a noise-free neuron's variance that categorical factors explain, added together."""

import numpy as np

from neuropriors.arrays import Array
from neuropriors.metrics.modularity import ROUNDING, Modularity, active_neurons


def explained(activity: Array, factors: Array, weights: Array) -> Array:
    """Each neuron's R^2 on a sum of one term a factor; 0 for a constant neuron.

    `activity` is samples x neurons, and `factors` is samples x factors, of levels 0, 1, ...

    >>> cells = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    >>> explained(np.array([[0], [0], [0], [1]]), cells, np.ones(4)).round(3)
    array([0.667])
    """
    root = np.sqrt(weights)[:, None]
    shifted = activity - activity[0]
    centred = root * (shifted - np.average(shifted, axis=0, weights=weights))
    design = root * np.hstack([np.eye(factor.max() + 1)[factor] for factor in factors.T])
    fitted = design @ np.linalg.lstsq(design, centred)[0]
    variance = (centred**2).sum(axis=0)
    return (fitted**2).sum(axis=0) / np.where(variance > 0, variance, 1)


def uniquely_explained(activity: Array, factors: Array, weights: Array) -> Array:
    """Factors x neurons: the share of variance that each factor explains beyond the others.

    A neuron gets no credit for a factor that is merely correlated with its own.
    """
    others = [np.delete(factors, index, axis=1) for index in range(factors.shape[1])]
    without = np.array([explained(activity, rest, weights) for rest in others])
    return np.maximum(explained(activity, factors, weights) - without, 0)


def conditional_modularity(
    activity: Array, factors: Array, weights: Array, names: tuple[str, ...]
) -> Modularity:
    """Linear CInfoM on the factors' one-hot codes, truly conditioned."""
    matrix = uniquely_explained(activity, factors, weights)
    matrix[matrix < ROUNDING] = 0
    neurons = tuple(map(str, range(activity.shape[1])))
    return Modularity(matrix, active_neurons(activity), names, neurons)
