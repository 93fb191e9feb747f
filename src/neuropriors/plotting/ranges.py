"""The joint range of two sources, and what the theory asks of it."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from scipy.spatial import ConvexHull

from neuropriors.arrays import Array
from neuropriors.plotting.theme import BLACK, BLUE, GREY, RED

MAX_DOTS = 3000


def joint_range(
    axes: Axes,
    pair: Array,
    form: Array,
    direction: Array | None = None,
    weights: Array | None = None,
) -> None:
    """Draw samples x 2 with their hull, the ellipse x'F^-1 x = 1 and a neuron's critical line.

    `form` is F and `direction` is a neuron's weights w, both in the units of `pair`, as in a
    prediction's `form` and `witness`. The line is w.x = -sqrt(w'Fw), about the mean. The neuron
    saves energy if no sample reaches that line. An indefinite F has no ellipse.
    """
    mean = np.average(pair, axis=0, weights=weights)
    pair = pair if weights is None else pair[weights > 0]
    corners = pair[ConvexHull((pair - mean) / np.ptp(pair, axis=0)).vertices]
    axes.fill(*corners.T, facecolor=(GREY, 0.15), edgecolor=GREY, linewidth=0.8, label="hull")
    sample_dots(axes, pair, corners)

    if np.linalg.det(form) > 1e-12 * form.diagonal().prod():
        turn = np.linspace(0, 2 * np.pi, 200)
        ellipse = mean[:, None] + np.linalg.cholesky(form) @ [np.cos(turn), np.sin(turn)]
        axes.plot(*ellipse, color=BLUE, linewidth=1, label="ellipse")
    axes.margins(0.1)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())

    if direction is not None:
        touching = mean - form @ direction / np.sqrt(direction @ form @ direction)
        along = np.array([direction[1], -direction[0]])
        along = along / np.abs(along / np.ptp(pair, axis=0)).max()
        ends = touching + 10 * np.outer([-1, 1], along)
        axes.plot(*ends.T, color=RED, linestyle="--", linewidth=1.1, label="critical line")


def range_legend(figure: Figure | SubFigure, columns: int = 4, below: bool = False) -> None:
    """One legend for all the plots in a figure. Under a title, there is room for it only below."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    figure.legend(
        entries.values(),
        entries,
        loc="outside lower center" if below else "outside upper center",
        ncols=columns,
    )


def sample_dots(axes: Axes, pair: Array, corners: Array) -> None:
    """The distinct samples; of very many, an even selection and the hull's corners."""
    dots = np.unique(pair @ [1, 1j])
    dots = np.concatenate([dots[:: 1 + len(dots) // MAX_DOTS], corners @ [1, 1j]])
    size = float(np.clip(600 / len(dots), 1, 10))
    axes.scatter(dots.real, dots.imag, s=size, color=BLACK, linewidths=0, zorder=3, label="samples")
