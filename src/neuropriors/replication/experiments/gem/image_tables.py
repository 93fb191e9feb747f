"""Square pictures, such as digits or each neuron's weights, as tidy rows and back."""

from math import isqrt

import numpy as np
import pandas as pd

from neuropriors.arrays import Array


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
