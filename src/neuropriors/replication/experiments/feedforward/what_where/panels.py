"""The three manipulations, and what each does to modularity."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, COLOURS, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.shared.curves import mean_curve, quoted, supplied
from neuropriors.replication.experiments.shared.dependence import series

MANIPULATIONS = {"corner": "corner cut", "diagonal": "diagonal removed", "correlated": "correlated"}
SCORES = {"paper_score": "As the paper computes it", "conditional_score": "Truly conditioned"}
FULL_BATCH: dict[str, Any] = {"linestyle": "--", "linewidth": 0.8}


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
    minibatch, full_batch = tables["minibatch_scores"], tables["scores"]
    both = figure.subplots(1, 2, sharey=True)
    for axes, (score, title) in zip(both, SCORES.items(), strict=True):
        for name, label in MANIPULATIONS.items():
            columns, colour = ("multiinformation", score), COLOURS[name]
            mean_curve(axes, series(full_batch, name), *columns, color=colour, **FULL_BATCH)
            mean_curve(
                axes, series(minibatch, name), *columns, color=colour, marker=".", label=label
            )
            theirs = series(tables["authors"], name)
            quoted(axes, theirs.multiinformation, theirs[score], color=colour)
        supplied(axes, minibatch, score, label="your counts")
        supplied(axes, full_batch, score, label="yours, full batch", fillstyle="none")
        axes.set(title=title, xlabel="normalised multiinformation")
    both[0].set(ylabel="linear CInfoM", ylim=(min(both[0].get_ylim()[0], 0.4), 1.02))

    recipe = f"batches of {minibatch.batch.iloc[0]}, cost {minibatch.energy_cost.iloc[0]:g}"
    both[1].plot([], [], color=BLACK, marker=".", label=recipe)
    both[1].plot([], [], color=BLACK, **FULL_BATCH, label="full batch (least energy)")
    quoted(both[1], [], [], color=BLACK, label="authors' networks (quoted)")
    both[0].legend(loc="lower left")
    both[1].legend(handles=both[1].lines[-3:], loc="lower left")
    solved = pd.concat([minibatch.solved, full_batch.solved])
    footnote(
        figure,
        "A cost of 0.5 is inferred from the authors' saved networks, and the batch size is our "
        f"guess. Mean and standard error over {minibatch.seed.nunique()} seeds. {solved.sum()} of "
        f"{len(solved)} runs solved the task; none is left out.",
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
