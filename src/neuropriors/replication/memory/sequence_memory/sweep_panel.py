"""Where the two memories align: across weight costs, and away from the optimum."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, COLOURS, GREY, PALE, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.memory.findings import ALIGNED
from neuropriors.replication.memory.plots import MARKERS, SAMPLINGS, tally
from neuropriors.replication.memory.sequence_memory.panels import CODES

MONKEYS_SIZE_RATIO = 1.16  # App. I.4


def x6(figure: SubFigure, tables: Tables) -> None:
    crossed = tables["cross_tuning"][["condition", "seed", "cross_tuning"]]
    runs, theirs = (tables[name].merge(crossed) for name in ("runs", "authors_loss"))
    runs = runs.assign(scaled_energy=runs.energy / np.sqrt(runs.weight_cost))
    grid = figure.subplots(4, 4, sharex="col")
    rows = {
        "correlation": "subspace correlation",
        "cross_tuning": "mean cross-tuning",
        "size_ratio": "size ratio, first / second",
        "scaled_energy": "energy / √(weight cost)",
    }
    for line, (column, label) in zip(grid, rows.items(), strict=True):
        for axes, code in zip(line, CODES, strict=False):
            against_cost(axes, runs[runs.code == code], column)
            if axes is not line[0]:
                axes.sharey(line[0])
        line[0].set_ylabel(label)
    for axes, column in zip(grid[:-1, 3], rows, strict=False):
        against_excess(axes, theirs, column)
    for axes, title in zip(grid[0], [*CODES.values(), "the authors' own loss"], strict=True):
        axes.set_title(title[0].upper() + title[1:])
        axes.axhline(ALIGNED, color=GREY, linewidth=0.6, linestyle="--")
    for axes in grid[2]:
        axes.axhline(MONKEYS_SIZE_RATIO, color=GREY, linewidth=0.8, linestyle=":")
    for axes in grid[3, :3]:
        axes.set(xscale="log", xlabel="weight cost")
    grid[2, 3].set_xlabel("energy above the best run (%)")
    grid[2, 3].tick_params(labelbottom=True)
    key(grid[3, 3])
    spread = runs.groupby("condition").energy.agg(lambda e: e.max() / e.min() - 1).max()
    footnote(
        figure,
        f"A point a run, {runs.seed.nunique()} seeds; lines join the means. Left three columns: "
        f"exact fit, solved. {tally(runs)} Seeds differ in energy by at most {spread:.2%}. Right: "
        "the authors' loss, ridge readout and number of neurons. Our Adam stops far short of the "
        "minimum; their saved networks are 6 to 7% above it. Cross-tuning is an active neuron's "
        "amplitude for its weaker memory over that for its stronger. "
        f"With the solver: {tally(theirs[theirs.method == 'solver']).lower()}",
    )


def against_cost(axes: Axes, runs: pd.DataFrame, column: str) -> None:
    axes.axvline(runs[runs.reference].weight_cost.iloc[0], color=PALE, linewidth=3, zorder=0)
    # The samplings often coincide, so each is drawn thinner than the one beneath it.
    for sampling, width in zip(SAMPLINGS, (2.6, 1.6, 0.6), strict=True):
        rows, colour = runs[runs.sampling == sampling], COLOURS[sampling]
        axes.plot(rows.groupby("weight_cost")[column].mean(), color=colour, linewidth=width)
        axes.plot(
            rows.weight_cost, rows[column], "o", color=colour, markersize=1 + 1.5 * width, mew=0
        )
    missed = runs[~runs.solved]
    axes.plot(missed.weight_cost, missed[column], "x", color=BLACK, markeredgewidth=0.6)


def against_excess(axes: Axes, runs: pd.DataFrame, column: str) -> None:
    for (code, sampling, method), rows in runs.groupby(["code", "sampling", "method"]):
        marker, fill = MARKERS[list(CODES).index(code)], "full" if method == "solver" else "none"
        colour = COLOURS[sampling]
        axes.plot(100 * rows.excess, rows[column], marker, color=colour, fillstyle=fill, mew=0.7)
    missed = runs[~runs.solved & (runs.method == "solver")]
    axes.plot(100 * missed.excess, missed[column], "x", color=BLACK, markeredgewidth=0.6)
    axes.set_xscale("symlog", linthresh=1)
    axes.xaxis.set_major_formatter("{x:g}")


def key(axes: Axes) -> None:
    for sampling in SAMPLINGS:
        axes.plot([], color=COLOURS[sampling], label=sampling)
    axes.plot([], color=PALE, linewidth=3, label="authors' effective cost")
    axes.plot([], "--", color=GREY, linewidth=0.6, label=f"a correlation of {ALIGNED}")
    axes.plot([], ":", color=GREY, linewidth=0.8, label="monkeys (quoted)")
    axes.plot([], "x", color=BLACK, markeredgewidth=0.6, label="missed a tolerance")
    for marker, label in zip(MARKERS[:2], CODES.values(), strict=False):
        axes.plot([], marker, color=GREY, label=f"{label}, solver")
        axes.plot([], marker, color=GREY, fillstyle="none", label=f"{label}, Adam")
    axes.legend(loc="center", labelspacing=0.25, borderpad=0)
    axes.set_axis_off()
