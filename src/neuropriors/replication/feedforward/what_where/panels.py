"""The three manipulations, and what each does to modularity."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, COLOURS, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.dependence import series
from neuropriors.replication.plotting.curves import mean_curve, quoted

MANIPULATIONS = {"corner": "corner cut", "diagonal": "diagonal removed", "correlated": "correlated"}
SCORES = {"paper_score": "As the paper computes it", "conditional_score": "Truly conditioned"}


def fig2a(figure: SubFigure, tables: Tables) -> None:
    for axes, (name, label) in zip(figure.subplots(1, 3), MANIPULATIONS.items(), strict=True):
        cells = tables["distributions"]
        cells = cells[cells.manipulation == name]
        levels = cells.level.unique()
        distribution(axes, cells[cells.level == levels[(len(levels) - 1) // 2]])
        axes.set(title=label, xlabel="where", xticks=[1, 5, 9], yticks=[1, 5, 9])
    figure.axes[0].set_ylabel("what")
    footnote(figure, "Crosses are left out of training; a number counts a stimulus's copies.")


def fig2b(figure: SubFigure, tables: Tables) -> None:
    scores, authors = tables["scores"], tables["authors"]
    both = figure.subplots(1, 2, sharey=True)
    for axes, (score, title) in zip(both, SCORES.items(), strict=True):
        for name, label in MANIPULATIONS.items():
            ours, theirs, colour = series(scores, name), series(authors, name), COLOURS[name]
            mean_curve(axes, ours, "multiinformation", score, color=colour, marker=".", label=label)
            quoted(axes, theirs.multiinformation, theirs[score], color=colour)
        axes.set(title=title, xlabel="normalised multiinformation")
    quoted(both[1], [], [], color=BLACK, label="authors' networks (quoted)")
    both[0].set(ylabel="linear CInfoM", ylim=(min(both[0].get_ylim()[0], 0.4), 1.02))
    both[1].legend(loc="lower left")
    footnote(
        figure,
        f"Mean and standard error over {scores.seed.nunique()} seeds. "
        f"{scores.solved.sum()} of {len(scores)} runs solved the task; none is left out.",
    )


def fig12(figure: SubFigure, tables: Tables) -> None:
    rows = [series(tables["distributions"], name) for name in MANIPULATIONS]
    grid = figure.subplots(3, max(row.condition.nunique() for row in rows), squeeze=False)
    for line, row, label in zip(grid, rows, MANIPULATIONS.values(), strict=True):
        conditions = [cells for _, cells in row.groupby("condition", sort=False)]
        for axes, cells in zip(line, conditions, strict=False):
            distribution(axes, cells)
            axes.set_title(f"NI {cells.multiinformation.iloc[0]:.3f}", fontsize=7)
        for axes in line[len(conditions) :]:
            axes.set_axis_off()
        line[0].set_ylabel(label)
    footnote(
        figure,
        "In each grid, where runs from left to right and what from top to bottom. Crosses are left "
        "out; a number counts copies. NI: normalised multiinformation.",
    )


def distribution(axes: Axes, cells: pd.DataFrame) -> None:
    """One condition's counts on the what-where grid."""
    colour = COLOURS[cells.manipulation.iloc[0]]
    counts = cells.pivot(index="what", columns="where", values="count")
    edges = np.arange(len(counts) + 1) + 0.5
    shades = LinearSegmentedColormap.from_list("counts", ["white", colour])
    axes.pcolormesh(edges, edges, counts, cmap=shades, vmin=0, vmax=2, edgecolor="white", lw=0.3)
    absent, repeated = cells[cells["count"] == 0], cells[cells["count"] > 1]
    axes.plot(absent["where"], absent["what"], "x", color=BLACK, markersize=2.5, mew=0.5)
    for where, what, count in repeated[["where", "what", "count"]].to_numpy():
        axes.text(where, what, count, color="white", fontsize=6, ha="center", va="center_baseline")
    axes.set(aspect="equal", ylim=edges[[-1, 0]], xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
