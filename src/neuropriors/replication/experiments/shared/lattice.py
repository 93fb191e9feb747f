"""Sources on a regular lattice, and the two ways to make them dependent (range paper, App. G).

A distribution is a count for each lattice point, in the order of `lattice`.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from neuropriors.arrays import Array

# The central 99% of a standard Gaussian is mapped onto the unit interval.
GAUSSIAN_WIDTH = 2 * NormalDist().inv_cdf(0.995)


def lattice(levels: Sequence[int]) -> Array:
    """Every combination of levels, points x sources, scaled to [0, 1]; the last varies fastest.

    >>> lattice([2, 3])[:4].tolist()
    [[0.0, 0.0], [0.0, 0.5], [0.0, 1.0], [1.0, 0.0]]
    """
    return np.indices(levels).reshape(len(levels), -1).T / (np.array(levels) - 1)


def cut_corner(levels: Sequence[int], depth: float) -> Array:
    """One of each point whose sources sum to at least `depth`, and none of the rest.

    >>> cut_corner([3, 3], 1.0).tolist()
    [0, 0, 1, 0, 1, 1, 1, 1, 1]
    """
    # Points that lie on the cut stay, whichever way their sum was rounded.
    return (lattice(levels).sum(axis=1) >= depth - 1e-9).astype(np.int64)


def add_correlated(
    levels: Sequence[int], share: float, correlation: float, rng: np.random.Generator
) -> Array:
    """One of every point, plus Gaussian draws rounded to the lattice: the range is untouched.

    There are `share` draws for each lattice point, and every pair of their sources has the same
    `correlation`. Draws that fall outside the lattice are discarded.
    """
    size, sources = math.prod(levels), len(levels)
    covariance = correlation + (1 - correlation) * np.eye(sources)
    draws = rng.multivariate_normal(
        np.zeros(sources), covariance, math.floor(share * size), method="cholesky"
    )
    nearest = np.rint((draws / GAUSSIAN_WIDTH + 0.5) * (np.array(levels) - 1)).astype(np.int64)
    inside = ((nearest >= 0) & (nearest < levels)).all(axis=1)
    return 1 + np.bincount(np.ravel_multi_index(tuple(nearest[inside].T), levels), minlength=size)
