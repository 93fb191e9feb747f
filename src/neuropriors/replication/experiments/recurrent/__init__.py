"""The range paper's recurrent networks (Section 4), and the score that both use."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the Snakefile loads this module, and has no use for NumPy
    from neuropriors.arrays import Array


def pooled_selectivity(matrix: "Array") -> float:
    """The share of a nonnegative sources x neurons matrix that is each neuron's largest entry.

    This is Eq. 117, rescaled from chance to [0, 1]. Eq. 108 counts every active neuron alike; this
    counts each by the size of its entries. A matrix of zeros scores 0.

    >>> import numpy as np
    >>> pooled_selectivity(np.array([[6.0, 1.0], [0.0, 1.0]]))
    0.75
    """
    if not matrix.any():
        return 0.0
    chance = 1 / len(matrix)
    return float((matrix.max(axis=0).sum() / matrix.sum() - chance) / (1 - chance))
