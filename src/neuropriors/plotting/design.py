"""A design: which combinations of each pair of variables occur, and the power of testing it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from textwrap import fill

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure, SubFigure

from neuropriors.arrays import Array
from neuropriors.plotting.ranges import MAX_DOTS, joint_range, range_legend
from neuropriors.plotting.theme import BLACK, GREY, RED, UNSIGNED, UserFigure, footnote, shortened
from neuropriors.theory.verdict import predict

PANEL_INCHES, POWER_INCHES = 2.6, 4.0
MAX_TICKS = 24


@dataclass(frozen=True, eq=False)
class Pair:
    """Two variables, with a row for each of their conditions."""

    points: pd.DataFrame  # where it lies on the two axes, which the columns name
    labels: Sequence[Sequence[str] | None]  # of each axis's levels, unless they are numbers
    counts: Array
    sources: Array
    groups: list[list[int]]

    @property
    def is_planar(self) -> bool:
        return self.sources.shape[1] == 2


def draw_design(
    pairs: Sequence[Pair],
    verdict: str,
    power: pd.DataFrame | None,
    assumptions: Mapping[str, str] | None,
) -> Figure:
    """A panel for each pair, with the pair's own verdict; and beside them, any power curves."""
    columns = len(pairs) if len(pairs) <= 3 else ceil(sqrt(len(pairs)))
    rows = ceil(len(pairs) / columns)
    widths = [max(PANEL_INCHES * columns, 3.8), *([] if power is None else [POWER_INCHES])]
    figure = UserFigure(figsize=(sum(widths), PANEL_INCHES * rows + 1))
    left, *right = figure.subfigures(1, len(widths), squeeze=False, width_ratios=widths)[0]
    for position, pair in enumerate(pairs, start=1):
        axes = left.add_subplot(rows, columns, position)
        own = (_draw_range if pair.is_planar else _draw_conditions)(axes, pair)
        for axis, name, labels in zip(
            (axes.xaxis, axes.yaxis), pair.points, pair.labels, strict=True
        ):
            label_axis(axis, str(name), labels)
        axes.set_title(f"This pair alone: {own}" if len(pairs) > 1 else own.capitalize())
    range_legend(left, columns=4 if len(pairs) == 1 else 5)
    notes = [f"The whole design is {verdict}."] if len(pairs) > 1 else []
    if any(pair.is_planar for pair in pairs):
        notes.append("A mixed neuron saves energy if no trial reaches its critical line.")
    if not all(pair.is_planar for pair in pairs):
        notes.append("A code of several dimensions has no hull or line in the plane.")
    footnote(left, " ".join(notes))
    if power is not None and assumptions is not None:
        _draw_power(right[0], power, assumptions)
    return figure


def label_axis(axis: Axis, name: str, levels: Sequence[str] | None) -> None:
    """Name a variable's axis, and any levels that stand at 0, 1, 2 and so on."""
    axis.set_label_text(fill(name, 40, max_lines=2))
    if levels is not None:
        ticks = range(0, len(levels), ceil(len(levels) / MAX_TICKS))
        labels = [shortened(levels[level]) for level in ticks]
        axis.set_ticks(ticks, labels)
        if isinstance(axis, XAxis) and len(labels) * max(map(len, labels)) > 24:
            axis.set_ticklabels(labels, rotation=45, ha="right", rotation_mode="anchor")


def _draw_range(axes: Axes, pair: Pair) -> str:
    points = pair.points.to_numpy()
    prediction = predict(points, pair.counts)
    direction = prediction.witness
    if direction is None:
        # Of the four even mixtures, show the one that comes nearest to saving energy.
        mixtures = [[1, 1], [1, -1], [-1, 1], [-1, -1]] / np.sqrt(prediction.form.diagonal())
        drive = (points - np.average(points, axis=0, weights=pair.counts)) @ mixtures.T
        ratios = np.vecdot(mixtures @ prediction.form, mixtures) / drive.min(axis=0) ** 2
        direction = mixtures[ratios.argmax()]
    joint_range(axes, points, prediction.form, direction, pair.counts)
    return f"{prediction.verdict}, ratio {prediction.ratio:.3f}"


def _draw_conditions(axes: Axes, pair: Pair) -> str:
    points = pair.points.to_numpy()
    shown = points[:: 1 + len(points) // MAX_DOTS]
    size = float(np.clip(600 / len(shown), 1, 10))
    axes.scatter(shown[:, 0], shown[:, 1], s=size, color=BLACK, linewidths=0, label="samples")
    (across, column), (up, row) = (np.unique(each, return_inverse=True) for each in points.T)
    if len(points) < len(across) * len(up) <= MAX_TICKS**2:
        is_absent = np.ones((len(across), len(up)), dtype=bool)
        is_absent[column, row] = False
        x, y = np.nonzero(is_absent)
        axes.scatter(across[x], up[y], s=12, color=RED, marker="x", linewidths=0.8, label="absent")
    axes.margins(0.1)
    prediction = predict(pair.sources, pair.counts, pair.groups)
    return f"{prediction.verdict}, ratio {prediction.ratio:.3f}"


def _draw_power(figure: SubFigure, power: pd.DataFrame, assumptions: Mapping[str, str]) -> None:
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
