"""A design: which combinations of each pair of variables occur, and the power of testing it."""

from collections.abc import Mapping, Sequence
from math import ceil
from textwrap import fill

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import SubFigure

from neuropriors.arrays import Array
from neuropriors.plotting.ranges import joint_range, sample_dots
from neuropriors.plotting.theme import GREY, RED, UNSIGNED, footnote, shortened
from neuropriors.theory.verdict import Prediction

MAX_TICKS = 24


def label_axis(axis: Axis, name: str, levels: Sequence[str] | None) -> None:
    """Name a variable's axis, and any levels that stand at 0, 1, 2 and so on."""
    axis.set_label_text(fill(name, 40, max_lines=2))
    if levels is not None:
        ticks = range(0, len(levels), ceil(len(levels) / MAX_TICKS))
        labels = [shortened(levels[level]) for level in ticks]
        axis.set_ticks(ticks, labels)
        if isinstance(axis, XAxis) and len(labels) * max(map(len, labels)) > 24:
            axis.set_ticklabels(labels, rotation=45, ha="right", rotation_mode="anchor")


def draw_range(axes: Axes, points: Array, counts: Array, prediction: Prediction) -> None:
    """Conditions x 2, with the critical line of the neuron that gains most by mixing them."""
    direction = prediction.witness
    if direction is None:
        # Of the four even mixtures, show the one that comes nearest to saving energy.
        mixtures = [[1, 1], [1, -1], [-1, 1], [-1, -1]] / np.sqrt(prediction.form.diagonal())
        drive = (points - np.average(points, axis=0, weights=counts)) @ mixtures.T
        ratios = np.vecdot(mixtures @ prediction.form, mixtures) / drive.min(axis=0) ** 2
        direction = mixtures[ratios.argmax()]
    joint_range(axes, points, prediction.form, direction, counts)


def draw_conditions(axes: Axes, points: Array) -> None:
    """Conditions x 2 and, if the levels are few, the combinations that are absent."""
    sample_dots(axes, points, points[:0])
    (across, column), (up, row) = (np.unique(each, return_inverse=True) for each in points.T)
    if len(points) < len(across) * len(up) <= MAX_TICKS**2:
        is_absent = np.ones((len(across), len(up)), dtype=bool)
        is_absent[column, row] = False
        x, y = np.nonzero(is_absent)
        axes.scatter(across[x], up[y], s=12, color=RED, marker="x", linewidths=0.8, label="absent")
    axes.margins(0.1)


def draw_power(figure: SubFigure, power: pd.DataFrame, assumptions: Mapping[str, str]) -> None:
    """Power against the number of neurons, with a line for each number of trials."""
    table, axes = power.pivot_table("power", index="neurons", columns="trials"), figure.subplots()
    colours = mpl.colormaps[UNSIGNED](np.linspace(0.85, 0, table.shape[1]))
    for trials, colour in zip(table, colours, strict=True):
        axes.plot(table[trials], "o-", color=colour, label=f"{trials:,}")
    axes.grid(axis="y", color=GREY, alpha=0.2, linewidth=0.5)
    axes.set(xscale="log", xlabel="neurons recorded", ylabel="power", ylim=(-0.03, 1.03))
    axes.set_title(f"Power for {assumptions['design']}")
    axes.set_xticks(table.index, [f"{neurons:,}" for neurons in table.index])
    axes.minorticks_off()
    axes.legend(title="trials a\ncondition", loc="center left", bbox_to_anchor=(1, 0.5))
    footnote(figure, f"From simulated experiments on {assumptions['signal']}.")
