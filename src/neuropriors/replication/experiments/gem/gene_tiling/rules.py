"""Four genes, the wiring rules written in them, and the shapes that the rules should select.

A cell expresses each gene independently, with a probability that is a Gaussian of its place. A rule
is a Boolean function of a cell's genes, so its map is the chance that a cell there satisfies it.
"""

from collections.abc import Callable
from itertools import compress, product

import numpy as np

from neuropriors.arrays import Array, Arrays

# The signs of each gene's centre (x, y), with y upwards.
GENES = {"blue": (-1, 1), "red": (1, 1), "green": (-1, -1), "yellow": (1, -1)}

Rule = Callable[[set[str]], bool]


def only(*genes: str) -> Rule:
    """The "and" rule: all of these genes and none of the others."""
    return lambda expressed: expressed == set(genes)


# In the order of their tiles, row by row from the top left.
AND_RULES = {
    "only blue": only("blue"),
    "blue and red": only("blue", "red"),
    "only red": only("red"),
    "blue and green": only("blue", "green"),
    "all four": only(*GENES),
    "red and yellow": only("red", "yellow"),
    "only green": only("green"),
    "green and yellow": only("green", "yellow"),
    "only yellow": only("yellow"),
}
TILES = [
    f"{row} {column}"
    for row in ("top", "middle", "bottom")
    for column in ("left", "centre", "right")
]

OR_RULES: dict[str, Rule] = {
    "blue or green": lambda genes: bool(genes & {"blue", "green"}),
    "blue or yellow": lambda genes: bool(genes & {"blue", "yellow"}),
    "blue, red or green, not yellow": lambda genes: bool(genes) and "yellow" not in genes,
}
STATED_SHAPES = ["left side", "falling diagonal", "upper left triangle"]


def expression(x: Array, y: Array, offset: float, width: float) -> Arrays:
    """Each gene's exp(-|place - centre|² / 2σ²), the supplement's formula in section A."""
    return {
        gene: np.exp(-((x - offset * right) ** 2 + (y - offset * up) ** 2) / (2 * width**2))
        for gene, (right, up) in GENES.items()
    }


def chance(rule: Rule, levels: Arrays) -> Array:
    """The probability that a cell satisfies `rule`: a sum over the 16 kinds of cell."""
    stacked = np.stack(list(levels.values()), axis=-1)
    kinds = [
        on for on in product([False, True], repeat=len(levels)) if rule(set(compress(levels, on)))
    ]
    return np.sum([np.where(on, stacked, 1 - stacked).prod(axis=-1) for on in kinds], axis=0)


def tile_of(x: float, y: float) -> str:
    """The tile of the 3 x 3 tiling in which a place lies."""
    row, column = np.digitize([-y, x], [-1 / 3, 1 / 3])
    return TILES[3 * row + column]


def shapes(x: Array, y: Array) -> Arrays:
    """The three stated shapes in every orientation. Each covers half of the sheet."""
    band = 2 - np.sqrt(2)
    return {
        "left side": x < 0,
        "right side": x > 0,
        "top side": y > 0,
        "bottom side": y < 0,
        "falling diagonal": np.abs(x + y) < band,
        "rising diagonal": np.abs(x - y) < band,
        "upper left triangle": y > x,
        "lower right triangle": y < x,
        "upper right triangle": y > -x,
        "lower left triangle": y < -x,
    }
