"""Modularity as one ratio over all neurons (Eq. 117)."""

from neuropriors.arrays import Array


def pooled_selectivity(matrix: Array) -> float:
    """The share of a nonnegative sources x neurons matrix that is each neuron's largest entry.

    It is rescaled from chance to [0, 1]. Eq. 108 counts every active neuron alike; this counts each
    by the size of its entries. A matrix of zeros scores 0.

    >>> import numpy as np
    >>> pooled_selectivity(np.array([[6.0, 1.0], [0.0, 1.0]]))
    0.75
    """
    if not matrix.any():
        return 0.0
    chance = 1 / len(matrix)
    return float((matrix.max(axis=0).sum() / matrix.sum() - chance) / (1 - chance))
