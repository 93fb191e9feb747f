"""Four genes, the wiring rules written in them, and what each rule selects.

A cell expresses each gene independently, with a probability that is a Gaussian of its place. A rule
is a Boolean function of a cell's genes, so its map is the chance that a cell there satisfies it.
"""

from collections.abc import Callable
from itertools import compress, product

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import generator
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem.gene_tiling import Measure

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


def tile_of(x: Array, y: Array) -> Array:
    """The index in `TILES` of the tile in which each place lies."""
    row, column = np.digitize([-y, x], [-1 / 3, 1 / 3])
    return 3 * row + column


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


def tiling(settings: Measure) -> Tables:
    """Every table of the experiment."""
    widths = sorted({settings.width, *settings.other_widths})
    return {
        "maps": maps(settings),
        "cells": cells(settings),
        "regions": pd.concat([regions(settings, width) for width in widths], ignore_index=True),
    }


def sheet(resolution: int) -> tuple[Array, Array]:
    """The x and y of the centres of equal squares that cover the sheet."""
    axis = (2 * np.arange(resolution) + 1 - resolution) / resolution
    x, y = np.meshgrid(axis, axis)
    return x.ravel(), y.ravel()


def maps(settings: Measure) -> pd.DataFrame:
    x, y = sheet(settings.resolution)
    levels = expression(x, y, settings.offset, settings.width)
    families = {
        "gene": levels,
        "and": {name: chance(rule, levels) for name, rule in AND_RULES.items()},
        "or": {name: chance(rule, levels) for name, rule in OR_RULES.items()},
    }
    each = (
        pd.DataFrame({"family": family, "map": name, "x": x, "y": y, "probability": values})
        for family, members in families.items()
        for name, values in members.items()
    )
    return pd.concat(each, ignore_index=True)


def cells(settings: Measure) -> pd.DataFrame:
    """Cells packed evenly over the sheet, each with the genes that it happens to express."""
    x, y = sheet(settings.cells_per_side)
    random = generator("cells", seed=0)
    levels = expression(x, y, settings.offset, settings.width)
    expressed = {gene: random.random(len(x)) < level for gene, level in levels.items()}
    return pd.DataFrame({"x": x, "y": y, **expressed})


def regions(settings: Measure, width: float) -> pd.DataFrame:
    """Where each rule's region lies: the places with at least half of its highest probability."""
    x, y = sheet(settings.resolution)
    levels = expression(x, y, settings.offset, width)
    stated = [*TILES, *STATED_SHAPES]
    rows = []
    for (name, rule), target in zip((AND_RULES | OR_RULES).items(), stated, strict=True):
        probability = chance(rule, levels)
        region = probability >= probability.max() / 2
        centre = x[region].mean(), y[region].mean()
        if name in AND_RULES:
            family, found = "and", TILES[int(tile_of(*centre))]
            wanted = tile_of(x, y) == TILES.index(target)
        else:
            rivals = shapes(x, y)
            family, found = "or", max(rivals, key=lambda shape: overlap(region, rivals[shape]))
            wanted = rivals[target]
        rows.append((family, name, target, found, *centre, overlap(region, wanted)))
    columns = ["family", "rule", "stated", "found", "centre_x", "centre_y", "overlap"]
    return pd.DataFrame(rows, columns=columns).assign(width=width, drawn=width == settings.width)


def overlap(first: Array, second: Array) -> float:
    """Intersection over union."""
    return float((first & second).sum() / (first | second).sum())
