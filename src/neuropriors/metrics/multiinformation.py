"""How statistically dependent the sources are (Eq. 110)."""

import numpy as np
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import check_row_order
from neuropriors.metrics.samples import joint_classes, level_codes, named_columns, probabilities


def multiinformation(sources: ArrayLike, weights: ArrayLike | None = None) -> float:
    """How far discrete sources are from independent: 1 - H(s) / sum_i H(s_i) (Eq. 110).

    Parameters
    ----------
    sources : array-like of shape (samples, sources)
        Each distinct value is a level, so bin continuous sources first.
    weights : array-like of shape (samples,), optional
        How often each sample occurs.

    Returns
    -------
    float
        0 for independent sources, and below 1.

    Examples
    --------
    >>> multiinformation([[0, 0], [0, 1], [1, 0], [1, 1]])
    0.0
    >>> multiinformation([[0, 0], [1, 1]])
    0.5
    """
    check_row_order(sources=sources, weights=weights)
    codes = level_codes(named_columns(sources, "sources", "source"))
    p = probabilities(weights, len(codes))
    marginals = sum(entropy(column, p) for column in codes.T)
    if marginals == 0:
        raise InputError("Every source takes only one value, so their dependence is undefined.")
    return max(0.0, 1 - entropy(joint_classes(codes), p) / marginals)


def entropy(classes: Array, weights: Array | None = None) -> float:
    """Plug-in entropy, in nats, of classes numbered from 0."""
    totals = np.bincount(classes, weights)
    p = totals[totals > 0] / totals.sum()
    return float(-p @ np.log(p))
