"""What the family's tables share: a run's first columns, pictures as rows, and Moran's I."""

from math import isqrt
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import about


def describe(run: Run, data: Arrays, *numbers: str) -> dict[str, Any]:
    """The columns that say which run a row is of, and the run's stored `numbers`."""
    stored = {name: run.arrays[name].item() for name in numbers}
    return {"images": data["name"].item(), **about(run), "failed": run.failed, **stored}


def drawn_runs(runs: list[Run]) -> list[Run]:
    """Each condition's first run that did not diverge, or its first if all did."""
    firsts: dict[str, Run] = {}
    for run in sorted(runs, key=lambda run: run.failed):
        firsts.setdefault(run.condition, run)
    return [*firsts.values()]


def counted(runs: pd.DataFrame) -> str:
    """How many runs a mean is over, for a footnote.

    >>> counted(pd.DataFrame({"failed": [True, False, False]}))
    'n = 2, without 1 that diverged'
    """
    lost = runs.failed.sum()
    return f"n = {len(runs) - lost}" + (f", without {lost} that diverged" if lost else "")


def image_table(images: Array, **labels: object) -> pd.DataFrame:
    """A row for each `image` and `pixel` of an images x pixels array, with its `value`."""
    image, pixel = np.indices(images.shape, dtype=np.int32).reshape(2, -1)
    return pd.DataFrame({**labels, "image": image, "pixel": pixel, "value": images.ravel()})


def images_of(table: pd.DataFrame, **labels: object) -> Array:
    """The pictures with these labels, images x side x side.

    >>> images_of(image_table(np.arange(4)[None], layer="hidden"), layer="hidden").tolist()
    [[[0, 1], [2, 3]]]
    """
    chosen = table[np.all([table[name] == value for name, value in labels.items()], axis=0)]
    flat = chosen.pivot(index="image", columns="pixel", values="value").to_numpy()
    side = isqrt(flat.shape[1])
    return flat.reshape(-1, side, side)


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
