"""The stimuli, and a training distribution for each condition."""

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import label_arrays
from neuropriors.replication.experiments.feedforward.what_where import Data
from neuropriors.replication.experiments.shared import what_where_task as task


def make(settings: Data) -> Arrays:
    """`counts` is conditions x stimuli. A `condition` is a `manipulation` at a `level`."""
    manipulations = [
        ("independent", task.corner, [0]),
        ("corner", task.corner, settings.corner_depths),
        ("diagonal", task.diagonal, settings.diagonal_cells),
        ("correlated", task.correlated, settings.correlated_copies),
    ]
    conditions = {
        f"{name}-{level}": {"manipulation": name, "level": level, "counts": grid(level).ravel()}
        for name, grid, levels in manipulations
        for level in levels
    }
    return {"images": task.images(), "sources": task.sources()} | label_arrays(conditions)
