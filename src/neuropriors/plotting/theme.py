"""One look for every figure, and one colour for each condition."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from os import PathLike
from textwrap import fill
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure, SubFigure
from matplotlib.rcsetup import cycler

from neuropriors.errors import InputError

# Okabe and Ito's palette, which people with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
BLACK, GREY, PALE = "#222222", "#777777", "#DDDDDD"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, RED, SKY, GREY)

# Orange always means a missing corner, and green correlation with the range left whole.
COLOURS = {
    "independent": BLUE,
    "corner": ORANGE,
    "correlated": GREEN,
    "diagonal": PURPLE,
    "with replacement": BLUE,
    "without replacement": ORANGE,
    "irrational": BLUE,
    "rational": GREEN,
    "harmonic": ORANGE,
    "modular": BLUE,
    "mixed": RED,
    "untuned": GREY,
    "direct": BLACK,
    "random_basis": SKY,
    "gem": PURPLE,
    "sgem": RED,
}

SIGNED = "RdBu_r"  # red is positive, blue negative
UNSIGNED = "viridis"

STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 8,
    "axes.titlesize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=PALETTE),
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "image.cmap": UNSIGNED,
    "image.interpolation": "nearest",
    "figure.constrained_layout.use": True,
    "savefig.dpi": 170,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}


def theme() -> AbstractContextManager[None]:
    """The context in which to draw and save a figure."""
    return mpl.rc_context(STYLE)


def user_figure(draw: Callable[[], Figure], path: str | PathLike[str] | None) -> Figure:
    """Draw a figure of a user's own data in the theme, and save it to any `path`."""
    # A $ in a user's name for a column or level is a dollar, not the start of a formula.
    with theme(), mpl.rc_context({"text.parse_math": False}):
        figure = draw()
        try:
            if path is not None:
                figure.savefig(path)
        except OSError as error:
            raise InputError(f"Can't write {path}: {error.strerror}.") from None
    return figure


def footnote(figure: Figure | SubFigure, text: str) -> None:
    """Say under a panel what its reader must know: seeds, the meaning of a band, a stand-in."""
    characters = int(18 * figure.bbox.width / figure.dpi)
    figure.supxlabel(fill(text, characters), fontsize=6.5, color="#555555")
