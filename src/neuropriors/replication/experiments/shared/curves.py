"""Curves over seeds, and the papers' own values beside them."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike


def mean_curve(axes: Axes, runs: pd.DataFrame, x: str, y: str, **style: Any) -> None:
    """Draw the mean of `y` over the runs at each `x`, in a band of its standard error."""
    summary = runs.groupby(x)[y].agg(["mean", "sem"])
    mean, half = summary["mean"], summary["sem"]
    (line,) = axes.plot(summary.index, mean, **style)
    axes.fill_between(
        summary.index, mean - half, mean + half, color=line.get_color(), alpha=0.2, linewidth=0
    )


def unsolved(axes: Axes, runs: pd.DataFrame, x: str, y: str, **style: Any) -> None:
    """Mark each run that did not learn its task, and so is in no curve: always with a cross."""
    if len(missed := runs[~runs.solved]):
        axes.plot(missed[x], missed[y], "x", markeredgewidth=0.7, **style)


def unsolved_note(*tables: pd.DataFrame) -> str:
    """A footnote's sentence on the crosses."""
    solved = [learned for runs in tables if len(runs) for learned in runs.solved]
    if all(solved):
        return f"All {len(solved)} runs learned their task."
    return f"Crosses did not learn their task: {solved.count(False)} of {len(solved)} runs."


def quoted(axes: Axes, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
    """Mark values that are quoted from a paper or its authors: always as open diamonds."""
    axes.plot(x, y, linestyle="none", marker="D", fillstyle="none", markeredgewidth=0.8, **style)


def supplied(axes: Axes, runs: pd.DataFrame, score: str, **style: Any) -> None:
    """Mark each run on a user's own table of counts, if there is one, with a star."""
    if len(own := runs[runs.manipulation == "supplied"]):
        axes.plot(own.multiinformation, own[score], "k*", markersize=7, mew=0.5, **style)
