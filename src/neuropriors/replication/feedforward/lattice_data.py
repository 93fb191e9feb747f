"""The training distributions of both autoencoders, and the columns that describe them."""

from collections.abc import Sequence

import numpy as np

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.multiinformation import multiinformation
from neuropriors.replication.core.runs import generator
from neuropriors.replication.feedforward.lattice_settings import Dependence
from neuropriors.replication.lattice import add_correlated, cut_corner, lattice


def distributions(settings: Dependence, levels: Sequence[int]) -> Arrays:
    """`sources` is points x sources; `counts` has a row a `condition` and a column a point."""
    conditions, sources = settings.conditions(), lattice(levels)
    counts = [
        add_correlated(levels, level, settings.correlation, generator(f"data/{name}", 0))
        if name.startswith("correlated")
        else cut_corner(levels, level)
        for name, level in conditions.items()
    ]
    return {
        "sources": sources,
        "condition": np.array(list(conditions)),
        "counts": np.array(counts),
        "multiinformation": np.array([multiinformation(sources, row) for row in counts]),
    }


def training_points(data: Arrays, condition: str) -> Array:
    """The index of each point in a condition's training set, as often as it occurs there."""
    counts = data["counts"][data["condition"].tolist().index(condition)]
    return np.arange(len(counts)).repeat(counts)


def describe(data: Arrays, condition: str) -> dict[str, str | float]:
    """The columns by which `dependence.py` compares conditions."""
    manipulation, level = condition.split("-", maxsplit=1)
    return {
        "condition": condition,
        "manipulation": manipulation,
        "level": float(level),
        "multiinformation": data["multiinformation"][data["condition"] == condition].item(),
    }
