"""A picture of each pair of variables: which combinations occur, and what the theory asks."""

from itertools import combinations
from math import ceil, comb, sqrt
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure, SubFigure

from neuropriors.analysis.forecast import Forecast
from neuropriors.analysis.power_plot import draw_power
from neuropriors.arrays import Array
from neuropriors.data.design import Design, Variable
from neuropriors.plotting.ranges import MAX_DOTS, joint_range, range_legend
from neuropriors.plotting.theme import BLACK, RED, footnote
from neuropriors.theory.verdict import Verdict, predict

PANEL_INCHES, POWER_INCHES = 2.6, 4.0
MAX_TICKS = 24


def draw_forecast(found: Forecast) -> Figure:
    """The pairs of variables and, beside them, any power curves."""
    count = comb(len(found.design.variables), 2)
    columns = count if count <= 3 else ceil(sqrt(count))
    rows = ceil(count / columns)
    width, height = max(PANEL_INCHES * columns, 3.8), PANEL_INCHES * rows + 1
    if found.power is None:
        figure = Figure(figsize=(width, height))
        _draw_pairs(figure, found.design, found.verdict, rows, columns)
        return figure
    figure = Figure(figsize=(width + POWER_INCHES, height))
    halves = figure.add_gridspec(1, 2, width_ratios=[width, POWER_INCHES])
    _draw_pairs(figure.add_subfigure(halves[0]), found.design, found.verdict, rows, columns)
    draw_power(figure.add_subfigure(halves[1]), found)
    return figure


def _draw_pairs(
    figure: Figure | SubFigure, design: Design, overall: Verdict, rows: int, columns: int
) -> None:
    """A panel for each pair of variables, with the pair's own verdict."""
    pairs = [Design(pair, design.rows) for pair in combinations(design.variables, 2)]
    count = len(pairs)
    for position, pair in enumerate(pairs, start=1):
        axes = figure.add_subplot(rows, columns, position)
        verdict = (_draw_range if _is_planar(pair) else _draw_conditions)(axes, pair)
        _label(axes.xaxis, pair.variables[0])
        _label(axes.yaxis, pair.variables[1])
        axes.set_title(f"This pair alone: {verdict}" if count > 1 else verdict.capitalize())
    range_legend(figure, columns=4 if count == 1 else 5)
    notes = [f"The whole design is {overall}."] if count > 1 else []
    if any(map(_is_planar, pairs)):
        notes.append("A mixed neuron saves energy if no trial reaches its critical line.")
    if not all(map(_is_planar, pairs)):
        notes.append("A code of several dimensions has no hull or line in the plane.")
    footnote(figure, " ".join(notes))


def _is_planar(pair: Design) -> bool:
    return pair.sources.shape[1] == 2


def _positions(pair: Design) -> Array:
    """Where each condition lies on the axes: at its value, or for a category, its level's place."""
    return np.column_stack(
        [
            cells
            if variable.kind == "categorical" or variable.levels.ndim > 1
            else variable.levels[cells]
            for variable, cells in zip(pair.variables, pair.cells.T, strict=True)
        ]
    ).astype(float)


def _draw_range(axes: Axes, pair: Design) -> str:
    points = _positions(pair)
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


def _draw_conditions(axes: Axes, pair: Design) -> str:
    points = _positions(pair)
    shown = points[:: 1 + len(points) // MAX_DOTS]
    size = float(np.clip(600 / len(shown), 1, 10))
    axes.scatter(shown[:, 0], shown[:, 1], s=size, color=BLACK, linewidths=0, label="samples")
    across, up = (np.unique(column) for column in points.T)
    if len(points) < len(across) * len(up) <= MAX_TICKS**2:
        is_absent = np.ones((len(across), len(up)), dtype=bool)
        is_absent[tuple(pair.cells.T)] = False
        x, y = np.nonzero(is_absent)
        axes.scatter(across[x], up[y], s=12, color=RED, marker="x", linewidths=0.8, label="absent")
    axes.margins(0.1)
    prediction = predict(pair.sources, pair.counts, pair.groups)
    return f"{prediction.verdict}, ratio {prediction.ratio:.3f}"


def _label(axis: Axis, variable: Variable) -> None:
    axis.set_label_text(fill(variable.name, 40, max_lines=2))
    size = len(variable.levels)
    if variable.kind == "categorical":
        ticks = range(0, size, ceil(size / MAX_TICKS))
        labels = [_clipped(variable.label(level)) for level in ticks]
        is_crowded = isinstance(axis, XAxis) and len(labels) * max(map(len, labels)) > 30
        axis.set_ticks(ticks, labels)
        if is_crowded:
            axis.set_ticklabels(labels, rotation=45, ha="right", rotation_mode="anchor")


def _clipped(label: str) -> str:
    return label if len(label) <= 20 else f"{label[:9]}…{label[-10:]}"
