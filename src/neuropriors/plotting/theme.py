"""One look for every figure, and one colour for each condition."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from os import PathLike
from pathlib import Path
from textwrap import fill
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from neuropriors.errors import InputError

Target = str | PathLike[str] | None  # where to save a figure, if anywhere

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


class UserFigure(Figure):
    """A figure of a user's own data, whose text stays text whenever it is saved."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _user_theme():
            super().savefig(*arguments, **options)


@contextmanager
def drawing(path: Target, size: tuple[float, float], ax: Axes | None = None) -> Iterator[Figure]:
    """A new figure, or that of `ax`, for a user's own data; saved to any `path` once drawn."""
    with _user_theme():
        figure = UserFigure(figsize=size) if ax is None else ax.figure.figure
        yield figure
        _add_fonts(figure)
        try:
            if path is not None:
                figure.savefig(path)
        except OSError as error:
            raise InputError(f"Can't write {path}: {error.strerror}.") from None


def user_axes(draw: Callable[[Axes], None], path: Target, ax: Axes | None) -> Figure:
    """As `drawing`, for one panel: on the user's `ax`, or in a figure of its own."""
    with drawing(path, (3.4, 3), ax) as figure:
        draw(ax or figure.subplots())
    return figure


def shortened(name: str) -> str:
    """A user's name on one line, with room for both its ends."""
    name = " ".join(str(name).split()) or "(none)"
    return name if len(name) <= 24 else f"{name[:11]}…{name[-12:]}"


def legend_above(axes: Axes) -> None:
    """A legend over the panel, with each label once."""
    handles, labels = axes.get_legend_handles_labels()
    if entries := dict(zip(labels, handles, strict=True)):
        place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 2}
        axes.legend(entries.values(), entries, columnspacing=0.8, handletextpad=0.4, **place)


def footnote(figure: Figure | SubFigure, text: str) -> None:
    """Say under a panel what its reader must know: seeds, the meaning of a band, a stand-in."""
    characters = int(18 * figure.bbox.width / figure.dpi)
    figure.supxlabel(fill(text, characters), fontsize=6.5, color="#555555")


@contextmanager
def _user_theme() -> Iterator[None]:
    # A $ in a user's name for a column or level is a dollar, not the start of a formula.
    as_text = mpl.rc_context({"text.parse_math": False, "svg.fonttype": "none"})
    with theme(), as_text, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        yield


def _add_fonts(figure: Figure) -> None:
    """Give text an installed font with any letters that its own lacks, or warn once."""
    for text in figure.findobj(Text):
        if not (letters := text.get_text()).isascii():
            families = [_family_with(letter) for letter in letters if letter.isprintable()]
            text.set_fontfamily([*dict.fromkeys([*text.get_fontfamily(), *filter(None, families)])])
            if None in families:
                _warn_of_boxes()


@cache
def _family_with(letter: str) -> str | None:
    fonts = sorted(fontManager.ttflist, key=lambda font: font.name != STYLE["font.family"])
    for font in fonts:
        is_usable = Path(font.fname).exists() and "Last Resort" not in font.name
        if is_usable and get_font(font.fname).get_char_index(ord(letter)):
            return font.name
    return None


@cache
def _warn_of_boxes() -> None:
    warnings.warn(
        "No installed font has all the letters of your names, so some are drawn as boxes. "
        "Install one that has them, such as Noto Sans, and delete Matplotlib's font cache.",
        stacklevel=1,
    )
