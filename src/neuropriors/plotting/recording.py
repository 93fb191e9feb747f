"""A recording as it was read: its variables above its activity, in the order of the samples."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from neuropriors.arrays import Array
from neuropriors.plotting.theme import BLACK, GREY, SIGNED, Target, drawing, shortened

MAX_COLUMNS = 6
MAX_LABELS = 8
PIXELS = 400, 900  # the most neurons and samples to draw; more are averaged
LIMIT = 2.5  # of the colour scale, in standard deviations


def draw_recording(
    variables: pd.DataFrame, parts: Sequence[tuple[Array, Array, Array]], sample: str, path: Target
) -> Figure:
    """Draw each variable's columns, and each neuron's standardised activity.

    A part holds the positions of some samples and of some neurons, and the activity of those.
    `sample` is what a sample is called.
    """
    shown = variables.iloc[:, :MAX_COLUMNS]
    with drawing(path, (7, 3.2 + 0.75 * shown.shape[1])) as figure:
        *above, below = figure.subplots(
            shown.shape[1] + 1, sharex=True, height_ratios=[1] * shown.shape[1] + [4]
        )
        for axes, (name, values) in zip(above, shown.items(), strict=True):
            _draw_column(axes, values)
            axes.set_ylabel(shortened(name), rotation=0, ha="right")
            for rows, _, _ in parts[1:] if len(parts) <= 100 else []:
                axes.axvline(rows[0] - 0.5, color=GREY, linewidth=0.4)
        neurons = sum(len(columns) for _, columns, _ in parts)
        image = below.imshow(
            _image(parts, neurons, len(variables)),
            aspect="auto",
            cmap=SIGNED,
            vmin=-LIMIT,
            vmax=LIMIT,
            extent=(-0.5, len(variables) - 0.5, neurons - 0.5, -0.5),
        )
        below.set(xlabel=f"{sample}, in the order read", ylabel="neuron", facecolor="#BBBBBB")
        below.yaxis.set_major_locator(MaxNLocator(integer=True))
        figure.colorbar(image, ax=below, label="activity (z-score; grey: not recorded)", aspect=30)
    return figure


def _draw_column(axes: Axes, values: pd.Series) -> None:
    if values.dtype.kind not in "iuf":
        values, labels = pd.factorize(values.astype(str), sort=True)
        ticks = range(0, len(labels), ceil(len(labels) / MAX_LABELS))
        axes.set_yticks(ticks, [shortened(labels[tick]) for tick in ticks])
    size = float(np.clip(60 / np.sqrt(len(values)), 0.4, 3))
    axes.plot(np.asarray(values), ".", color=BLACK, markersize=size, mew=0, rasterized=True)
    axes.margins(y=0.15)


def _image(parts: Sequence[tuple[Array, Array, Array]], neurons: int, samples: int) -> Array:
    """Neurons x samples: the mean standardised activity in each pixel, or NaN if it has none."""
    height, width = min(neurons, PIXELS[0]), min(samples, PIXELS[1])
    total, count = np.zeros((2, height, width))
    for rows, columns, activity in parts:
        across = rows * width // samples
        for column, values in zip(columns, activity.T, strict=True):
            is_seen = ~np.isnan(values)
            if len(seen := values[is_seen]):
                scores = (seen - seen.mean()) / (seen.std() or 1)
                total[column * height // neurons] += np.bincount(across[is_seen], scores, width)
                count[column * height // neurons] += np.bincount(across[is_seen], minlength=width)
    return np.divide(total, count, out=np.full_like(total, np.nan), where=count > 0)
