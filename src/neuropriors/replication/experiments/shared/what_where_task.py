"""The what-where task (App. F): one of nine shapes at one of nine places in a 9 x 9 image.

A stimulus is a cell of a grid whose rows are `what` and whose columns are `where`. Arrays list the
81 stimuli row by row, and a training distribution is a count for each cell.
"""

import numpy as np

from neuropriors.arrays import Array

LEVELS = 9
WHAT, WHERE = np.indices((LEVELS, LEVELS))

ONE_PIXEL_SHAPES = np.eye(LEVELS).reshape(LEVELS, 3, 3)

# T, L, J, X, Z, S, r, C and t in five pixels each. They are linearly independent, so that a
# network without a nonlinearity can tell them apart too.
LETTER_ROWS = (
    "### #.. ..# #.# ##. .## ### .## .#.",
    ".#. #.. ..# .#. .#. .#. #.. #.. ###",
    ".#. ### ### #.# .## ##. #.. .## .#.",
)
LETTER_SHAPES = np.array(
    [[[pixel == "#" for pixel in part] for part in row.split()] for row in LETTER_ROWS], float
).swapaxes(0, 1)


def sources() -> Array:
    """What and where of each stimulus, centred: from -4 to 4."""
    return np.column_stack([WHAT.ravel(), WHERE.ravel()]) - (LEVELS - 1) / 2


def one_hot_sources() -> Array:
    """What and then where of each stimulus, each as nine indicators."""
    return np.hstack([np.eye(LEVELS)[levels.ravel()] for levels in (WHAT, WHERE)])


def images(shapes: Array = ONE_PIXEL_SHAPES) -> Array:
    """Each 3 x 3 shape in each 3 x 3 block of the image: stimuli x pixels."""
    blocks = np.eye(LEVELS).reshape(LEVELS, 3, 3)
    return np.array([np.kron(block, shape).ravel() for shape in shapes for block in blocks])


def corner(depth: int) -> Array:
    """Counts without a triangle of side `depth`, at the largest what and the smallest where."""
    return (depth <= LEVELS - 1 - WHAT + WHERE).astype(int)


def diagonal(cells: int) -> Array:
    """Counts without an odd number of cells: along one diagonal from the centre, then the other."""
    from_centre = np.abs(WHAT - LEVELS // 2)
    main = (WHAT == WHERE) & (from_centre <= cells // 2)
    other = (WHAT + WHERE == LEVELS - 1) & (from_centre <= (cells - LEVELS) // 2)
    return (~(main | other)).astype(int)


def correlated(copies: int) -> Array:
    """Counts with each cell of the diagonal repeated, which leaves the range whole."""
    return np.where(WHAT == WHERE, copies, 1)
