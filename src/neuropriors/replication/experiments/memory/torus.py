"""The 3 x 3 torus on which an agent walks. A cell is (east, north), each from 0 to SIDE - 1."""

import numpy as np

from neuropriors.arrays import Array

SIDE = 3
PLACES = SIDE**2
CELLS = np.argwhere(np.ones((SIDE, SIDE)))  # in the order of `places`
MOVES = np.array([[0, 1], [0, -1], [1, 0], [-1, 0]])  # north, south, east, west


def places(cells: Array) -> Array:
    """Each cell as one number, below PLACES. The edges wrap around.

    >>> places(np.array([[0, 2], [1, 0], [-1, 3]]))
    array([2, 3, 6])
    """
    return cells % SIDE @ np.array([SIDE, 1])


def travelled(moves: Array) -> Array:
    """Walks x steps x 2: the way from the start, before the first move and after each.

    `moves` is walks x moves, and holds rows of MOVES.
    """
    return np.pad(MOVES[moves], ((0, 0), (1, 0), (0, 0))).cumsum(axis=1)
