"""Small discrete designs on which to test the range theory, and joint ranges as table rows."""

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.replication.experiments.shared.lattice import lattice

MOST_LEVELS = {2: 6, 3: 4, 4: 3}
DIAGONAL = np.array([1.0, 1.0])  # the neuron whose critical line cuts off a corner


def random_design(sources: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Standardised points x sources, and their probabilities: a lattice with cells left out.

    One corner always goes, because a design with every corner is modular for a trivial reason.
    """
    while True:
        points = lattice(random.integers(2, MOST_LEVELS[sources] + 1, sources).tolist())
        kept = random.random(len(points)) < random.uniform(0.5, 1)
        kept[random.choice(np.flatnonzero((points % 1 == 0).all(axis=1)))] = False
        points = points[kept]
        if len(points) > sources and np.linalg.matrix_rank(points - points[0]) == sources:
            counts = random.integers(1, 5, len(points))
            probability = counts / counts.sum()
            centred = points - probability @ points
            return centred / np.sqrt(probability @ centred**2), probability


def range_rows(pair: Array, form: Array, direction: Array) -> pd.DataFrame:
    """A row for each sample. Each also holds F, and the neuron whose critical line is drawn."""
    return pd.DataFrame(pair, columns=["x", "y"]).assign(
        form_xx=form[0, 0],
        form_xy=form[0, 1],
        form_yy=form[1, 1],
        neuron_x=direction[0],
        neuron_y=direction[1],
    )


def range_arrays(rows: pd.DataFrame) -> tuple[Array, Array, Array]:
    """The arguments that `range_rows` was given."""
    first = rows.iloc[0]
    return (
        rows[["x", "y"]].to_numpy(),
        np.array([[first.form_xx, first.form_xy], [first.form_xy, first.form_yy]]),
        np.array([first.neuron_x, first.neuron_y]),
    )
