"""What a code's readout and recurrence cost in squared weights (Apps. A.2.1 and B)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag

from neuropriors.arrays import Array


def readout_cost(encoder: Array) -> float:
    """The squared norm of the least readout of neurons x sources (Eqs. 13 and 14)."""
    return float(np.sum(np.linalg.pinv(encoder) ** 2))


def recurrent_cost(encoder: Array, turns: ArrayLike) -> float:
    """The squared norm of the least recurrent weights that keep a code oscillating (Eq. 77).

    The encoder's columns are each frequency's cosine and sine vectors, and `turns` is each
    frequency's angle a step. The cost is at least the number of columns.
    """
    rotations = [[[np.cos(a), -np.sin(a)], [np.sin(a), np.cos(a)]] for a in np.ravel(turns)]
    return float(np.sum((encoder @ block_diag(*rotations) @ np.linalg.pinv(encoder)) ** 2))
