"""The genes' and the rules' maps, a sample of cells, and what each rule selects."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, generator
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem.gene_tiling import Measure, rules


def tiling(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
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
    levels = rules.expression(x, y, settings.offset, settings.width)
    families = {
        "gene": levels,
        "and": {name: rules.chance(rule, levels) for name, rule in rules.AND_RULES.items()},
        "or": {name: rules.chance(rule, levels) for name, rule in rules.OR_RULES.items()},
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
    levels = rules.expression(x, y, settings.offset, settings.width)
    expressed = {gene: random.random(len(x)) < level for gene, level in levels.items()}
    return pd.DataFrame({"x": x, "y": y, **expressed})


def regions(settings: Measure, width: float) -> pd.DataFrame:
    """Where each rule's region lies: the places with at least half of its highest probability."""
    x, y = sheet(settings.resolution)
    levels = rules.expression(x, y, settings.offset, width)
    stated = [*rules.TILES, *rules.STATED_SHAPES]
    rows = []
    for (name, rule), target in zip(
        (rules.AND_RULES | rules.OR_RULES).items(), stated, strict=True
    ):
        probability = rules.chance(rule, levels)
        region = probability >= probability.max() / 2
        centre = x[region].mean(), y[region].mean()
        if name in rules.AND_RULES:
            family, found = "and", rules.tile_of(*centre)
            wanted = np.vectorize(rules.tile_of)(x, y) == target
        else:
            shapes = rules.shapes(x, y)
            family, found = "or", max(shapes, key=lambda shape: overlap(region, shapes[shape]))
            wanted = shapes[target]
        rows.append((family, name, target, found, *centre, overlap(region, wanted)))
    columns = ["family", "rule", "stated", "found", "centre_x", "centre_y", "overlap"]
    return pd.DataFrame(rows, columns=columns).assign(width=width, drawn=width == settings.width)


def overlap(first: Array, second: Array) -> float:
    """Intersection over union."""
    return float((first & second).sum() / (first | second).sum())
