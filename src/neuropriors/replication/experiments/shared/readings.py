"""Panel x11, which belongs to no experiment: every claim against each reading of its paper."""

import re
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch, Rectangle

from neuropriors.plotting.theme import BLUE, GREY, RED, YELLOW, footnote
from neuropriors.replication.core.tables import Tables

FILLS = {"holds": BLUE, "fails": RED, "inconclusive": YELLOW, "untested": GREY}
TINT = 0.35  # pale enough to write on
CHARACTERS_ACROSS = 133


def x11(figure: SubFigure, tables: Tables) -> None:
    readings = tables["readings"].query("reading != ''")
    claims = tables["claims"].set_index("claim").loc[readings.claim.unique()]
    axes = figure.subplots()
    axes.spines[:].set_visible(False)
    axes.set(xticks=[], yticks=[], xlim=(0, 1))
    if claims.empty:
        axes.text(0.5, 0.5, "No claim of these experiments has an open setting.", ha="center")
        return
    for row, claim in enumerate(claims.index):
        own = readings[readings.claim == claim]
        for place, found in enumerate(own.itertuples()):
            cell(axes, row, place, len(own), found)
    axes.set_ylim(len(claims) - 0.5, -0.5)
    axes.set_yticks(range(len(claims)), claims.index)
    outcomes = claims.verdict.mask(claims.depends_on != "", "depends on " + claims.depends_on)
    right = axes.secondary_yaxis("right")
    right.set_yticks(range(len(claims)), [fill(outcome, 22) for outcome in outcomes])
    right.spines[:].set_visible(False)
    for side in axes, right:
        side.tick_params(length=0)
    handles = [Patch(color=colour, alpha=TINT, lw=0, label=name) for name, colour in FILLS.items()]
    axes.legend(handles=handles, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(FILLS))
    footnote(
        figure,
        "In brackets, the value that decided the cell; readings.parquet names it and gives its "
        "interval. A pale cell does not count, since the authors' setting is known to be another.",
    )


def cell(axes: Axes, row: int, place: int, cells: int, found: Any) -> None:
    """One of the `cells` that share a claim's row. `found` is a row of the table of readings."""
    box = Rectangle((place / cells, row - 0.5), 1 / cells, 1, edgecolor="white", linewidth=2)
    box.set_facecolor((FILLS[found.verdict], TINT if found.counts else TINT / 3))
    axes.add_patch(box)
    # In a crowded row, a setting is named only if its value is a number.
    reading = re.sub(r"\w[\w ]*: (?=\D)", "", found.reading) if cells > 2 else found.reading
    value = f" ({found.value:.3g})" if np.isfinite(found.value) else ""
    wrapped = fill(reading, CHARACTERS_ACROSS // cells, break_on_hyphens=False)
    words = f"{wrapped}\n{found.verdict}{value}"
    axes.text((place + 0.5) / cells, row, words, ha="center", va="center", fontsize=6)
