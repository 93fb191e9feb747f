"""Moran's I: how alike the neighbouring cells of a map are."""

from math import isqrt

import numpy as np
from numpy.typing import ArrayLike

from neuropriors.arrays import Array


def morans_i(maps: ArrayLike) -> float:
    """The mean product of neighbours' deviations from their map's mean, over the mean square.

    `maps` is rows x columns, and neighbours share an edge. Leading axes hold further maps, which
    are pooled, so each counts by its variance. I is near 1 for a smooth map, near 0 for noise and
    -1 for a checkerboard. It is NaN if no map varies.

    >>> morans_i([[0, 1], [1, 0]])
    -1.0
    """
    values = np.asarray(maps, dtype=float)
    if not np.ptp(values, axis=(-2, -1)).any():
        return np.nan
    z = values - values.mean(axis=(-2, -1), keepdims=True)
    down, across = z[..., 1:, :] * z[..., :-1, :], z[..., 1:] * z[..., :-1]
    return float((down.sum() + across.sum()) / (down.size + across.size) / np.mean(z**2))


def weight_smoothness(weights: Array) -> dict[str, float]:
    """Moran's I of weights, neurons x inputs, between two layers that lie on square grids.

    `moran_within` compares one neuron's weights from neighbouring inputs, `moran_across`
    neighbouring neurons' weights from one input.
    """
    neuron_side, input_side = map(isqrt, weights.shape)
    return {
        "moran_within": morans_i(weights.reshape(len(weights), input_side, input_side)),
        "moran_across": morans_i(weights.T.reshape(weights.shape[1], neuron_side, neuron_side)),
    }
