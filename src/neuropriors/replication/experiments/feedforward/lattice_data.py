"""The training distributions of both autoencoders, and the columns that describe them."""

from collections.abc import Sequence

import numpy as np

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.multiinformation import multiinformation
from neuropriors.replication.core.runs import generator, label_arrays
from neuropriors.replication.experiments.feedforward import Dependence
from neuropriors.replication.experiments.shared.lattice import add_correlated, cut_corner, lattice


def distributions(settings: Dependence, levels: Sequence[int]) -> Arrays:
    """`sources` is points x sources; `counts` has a row a `condition` and a column a point."""
    conditions, sources = settings.conditions(), lattice(levels)
    counts = [
        add_correlated(levels, own["level"], settings.correlation, generator(f"data/{name}", 0))
        if own["manipulation"] == "correlated"
        else cut_corner(levels, own["level"])
        for name, own in conditions.items()
    ]
    return {
        "sources": sources,
        **label_arrays(conditions),
        "counts": np.array(counts),
        "multiinformation": np.array([multiinformation(sources, row) for row in counts]),
    }


def training_points(data: Arrays, condition: str) -> Array:
    """The index of each point in a condition's training set, as often as it occurs there."""
    counts = data["counts"][data["condition"].tolist().index(condition)]
    return np.arange(len(counts), dtype=np.uint32).repeat(counts)


def described(data: Arrays) -> Arrays:
    """The columns by which `dependence.py` compares conditions."""
    return {name: data[name] for name in ("condition", "manipulation", "level", "multiinformation")}
