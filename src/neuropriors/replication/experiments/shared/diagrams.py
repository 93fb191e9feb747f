"""Boxes, arrows and screens, for diagrams of tasks and networks.

Coordinates are in the units of `canvas`, which are the same along both axes.
"""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import SubFigure
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch, Patch

from neuropriors.plotting.theme import BLACK, GREY

Point = tuple[float, float]

SCREEN_PITCH = 1.3  # between the centres of screens of side 1


def canvas(figure: SubFigure, width: float, height: float) -> Axes:
    """Bare axes from (0, 0) to (width, height), on which circles stay round."""
    axes = figure.add_subplot(xlim=(0, width), ylim=(0, height), aspect="equal")
    axes.set_axis_off()
    return axes


def label(axes: Axes, centre: Point, text: str, **style: Any) -> None:
    """Small text, centred on a point."""
    axes.text(*centre, text, **{"ha": "center", "va": "center", "fontsize": 7, **style})


def box(axes: Axes, centre: Point, size: Point, text: str = "", colour: str = GREY) -> Patch:
    """A rounded box of `size` (width, height), tinted with `colour`, with `text` inside."""
    corner = centre[0] - size[0] / 2, centre[1] - size[1] / 2
    style = f"round,pad=0,rounding_size={0.1 * min(size)}"
    patch = FancyBboxPatch(corner, *size, style, fc=to_rgba(colour, 0.12), ec=colour, lw=0.8)
    label(axes, centre, text)
    return axes.add_patch(patch)


def dot(axes: Axes, centre: Point, radius: float, colour: str, filled: bool = True) -> Patch:
    """A disc or a ring: a neuron, an item or the place for one."""
    return axes.add_patch(Circle(centre, radius, fc=colour, ec=colour, lw=0.6, fill=filled))


def arrow(axes: Axes, start: Point, end: Point, bend: float = 0, colour: str = BLACK) -> None:
    """An arrow, which bows to its right by the share `bend` of its length, halved."""
    style: dict[str, Any] = {"mutation_scale": 7, "shrinkA": 0, "shrinkB": 0, "linewidth": 0.9}
    path = f"arc3,rad={bend}"
    axes.add_patch(
        FancyArrowPatch(start, end, arrowstyle="-|>", connectionstyle=path, color=colour, **style)
    )


def screens(figure: SubFigure, captions: Sequence[str]) -> tuple[Axes, list[Point]]:
    """A trial as a row of captioned screens of side 1 over an arrow of time, and their centres."""
    width = SCREEN_PITCH * len(captions)
    axes = canvas(figure, width, 2)
    centres = [(SCREEN_PITCH * (step + 0.5), 1.0) for step in range(len(captions))]
    for centre, caption in zip(centres, captions, strict=True):
        box(axes, centre, (1, 1))
        label(axes, (centre[0], 1.6), caption, va="bottom")
    arrow(axes, (0.15, 0.32), (width - 0.15, 0.32))
    label(axes, (width / 2, 0.14), "Time")
    return axes, centres
