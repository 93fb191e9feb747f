"""Many small images, such as each neuron's weights, as one tiled picture."""

from math import ceil, sqrt

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from neuropriors.arrays import Array
from neuropriors.plotting.theme import GREY, PALE, SIGNED, UNSIGNED


def tile(images: Array, columns: int | None = None) -> Array:
    """Lay images (count x height x width) out row by row, with lines of NaN between them.

    >>> tile(np.ones((2, 1, 2)), columns=2)
    array([[ 1.,  1., nan,  1.,  1.]])
    """
    count, height, width = images.shape
    columns = columns or ceil(sqrt(count))
    rows = ceil(count / columns)
    margins = (0, rows * columns - count), (0, 1), (0, 1)
    padded = np.pad(images.astype(float), margins, constant_values=np.nan)
    sheet = padded.reshape(rows, columns, height + 1, width + 1).swapaxes(1, 2)
    return sheet.reshape(rows * (height + 1), -1)[:-1, :-1]


def image_grid(
    axes: Axes, images: Array, columns: int | None = None, cmap: str = UNSIGNED
) -> AxesImage:
    """Draw tiled images on one colour scale. The result can be given to `colorbar`."""
    axes.set(xticks=[], yticks=[], facecolor=PALE)
    axes.spines[:].set_visible(False)
    return axes.imshow(tile(images, columns), cmap=cmap)


def weight_grid(axes: Axes, weights: Array, columns: int | None = None) -> AxesImage:
    """Draw signed weights with white at zero. The largest 0.5% saturate, so that the rest show."""
    picture = image_grid(axes, weights, columns, SIGNED)
    limit = float(np.nanquantile(np.abs(weights), 0.995)) or 1.0
    axes.set_facecolor(GREY)  # pale lines between the tiles are lost among weights near zero
    picture.set_clim(-limit, limit)
    return picture
