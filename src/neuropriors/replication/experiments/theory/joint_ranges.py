"""A pair's joint range as rows of a table, from which a panel can draw it."""

import numpy as np
import pandas as pd

from neuropriors.arrays import Array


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
