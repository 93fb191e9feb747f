"""The stimuli, and a training distribution for each condition."""

from pathlib import Path

import numpy as np

from neuropriors.arrays import Arrays
from neuropriors.replication import what_where_task as task
from neuropriors.replication.feedforward.what_where.settings import Data


def make(settings: Data, data_dir: Path) -> Arrays:
    """`condition` names each row of `counts`, which is conditions x stimuli."""
    counts = (
        {"independent-0": task.corner(0)}
        | {f"corner-{depth}": task.corner(depth) for depth in settings.corner_depths}
        | {f"diagonal-{cells}": task.diagonal(cells) for cells in settings.diagonal_cells}
        | {f"correlated-{n}": task.correlated(n) for n in settings.correlated_copies}
    )
    return {
        "images": task.images(),
        "sources": task.sources(),
        "condition": np.array(list(counts)),
        "counts": np.array([grid.ravel() for grid in counts.values()]),
    }
