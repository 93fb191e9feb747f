"""Neurons' weights and tuning as tidy rows, and back again as pictures."""

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.replication.core.runs import Run
from neuropriors.replication.experiments.shared.what_where_task import LEVELS


def map_rows(run: Run, neurons: Array, **kinds: Array) -> pd.DataFrame:
    """A row for each cell of each kind of 9 x 9 map; a kind's values are `neurons` x 81.

    `place` is a neuron's position in `neurons`, which is the order in which it is drawn.
    """
    shape = len(kinds), len(neurons), LEVELS, LEVELS
    kind, place, row, column = np.indices(shape).reshape(4, -1)
    return pd.DataFrame(
        {
            "condition": run.condition,
            "seed": run.seed,
            "neuron": neurons[place],
            "place": place,
            "kind": np.array(list(kinds))[kind],
            "row": row,
            "column": column,
            "value": np.ravel(list(kinds.values())),
        }
    )


def pictures(rows: pd.DataFrame, kind: str) -> Array:
    """One run's maps of one kind: neurons x 9 x 9."""
    ordered = rows[rows.kind == kind].sort_values(["place", "row", "column"])
    return ordered.value.to_numpy().reshape(-1, LEVELS, LEVELS)
