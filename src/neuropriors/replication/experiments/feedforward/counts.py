"""A user's own distribution of sources, from a table of counts."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from neuropriors.arrays import Array, Arrays
from neuropriors.errors import InputError
from neuropriors.io.formats import read_table

MOST_SAMPLES = 100_000  # the autoencoder is scored on every one


def read_counts(path: Path, levels: Mapping[str, int]) -> Array:
    """A count for each point of a lattice, the last source varying fastest.

    The table has a column for each source in `levels`, which numbers its levels from 1, and a
    column `count`. A point with no row has a count of 0, and rows for one point add up.
    """
    names = [*levels, "count"]
    table = read_table(path, names)
    cells = table.numbers(names)
    allowed = [(1, most) for most in levels.values()] + [(0, MOST_SAMPLES)]
    for name, column, (least, most) in zip(names, cells.T, allowed, strict=True):
        if not (valid := (column >= least) & (column <= most) & (column % 1 == 0)).all():
            cell = table.describe_cell(name, int(valid.argmin()))
            raise InputError(f"{cell}. It must be a whole number from {least} to {most:,}.")
    *sources, counts = cells.T.astype(np.int64)
    if counts.sum() > MOST_SAMPLES:
        raise InputError(f"The counts in {path} sum to over {MOST_SAMPLES:,}. Scale them down.")
    for name, source in zip(levels, sources, strict=True):
        if len(set(source[counts > 0])) < 2:
            raise InputError(f"In {path}, {name!r} needs two levels or more with a count above 0.")
    lattice = np.zeros(list(levels.values()), dtype=np.int64)
    np.add.at(lattice, tuple(source - 1 for source in sources), counts)
    return lattice.ravel()


def with_condition(data: Arrays, **own: Any) -> Arrays:
    """An experiment's data with one more condition, `supplied-0`, whose entries are `own`."""
    own |= {"condition": "supplied-0", "manipulation": "supplied", "level": 0}
    return data | {name: np.concatenate([data[name], [entry]]) for name, entry in own.items()}
