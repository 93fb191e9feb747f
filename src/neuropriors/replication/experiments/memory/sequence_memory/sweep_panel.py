"""Where the two memories align: across weight costs, and away from the optimum."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, COLOURS, GREY, PALE, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.memory.findings import ALIGNED
from neuropriors.replication.experiments.memory.plots import MARKERS, SAMPLINGS, tally
from neuropriors.replication.experiments.memory.sequence_memory.panels import CODES

MONKEYS_SIZE_RATIO = 1.16  # App. I.4
DODGE = 0.27  # of the step from one weight cost to the next


def x6(figure: SubFigure, tables: Tables) -> None:
    crossed = tables["cross_tuning"][["condition", "seed", "cross_tuning"]]
    runs, theirs = (tables[name].merge(crossed) for name in ("runs", "authors_loss"))
    runs = runs.assign(scaled_energy=runs.energy / np.sqrt(runs.weight_cost))
    grid = figure.subplots(4, 4, sharex="col", width_ratios=[1.2, 1.2, 1.2, 1])
    rows = {
        "correlation": "subspace correlation",
        "cross_tuning": "mean cross-tuning",
        "size_ratio": "size ratio, first / second",
        "scaled_energy": "energy / √(weight cost)",
    }
    for line, (column, label) in zip(grid, rows.items(), strict=True):
        for axes, code in zip(line, CODES, strict=False):
            if axes is not line[0]:
                axes.sharey(line[0])
                axes.tick_params(labelleft=False)
            against_cost(axes, runs[runs.code == code], column)
        line[0].set_ylabel(label)
    for axes, column in zip(grid[:-1, 3], rows, strict=False):
        against_excess(axes, theirs, column)
    for axes, title in zip(grid[0], [*CODES.values(), "the authors' own loss"], strict=True):
        axes.set_title(title[0].upper() + title[1:])
        axes.axhline(ALIGNED, color=GREY, linewidth=0.6, linestyle="--")
    for axes in grid[2]:
        axes.axhline(MONKEYS_SIZE_RATIO, color=GREY, linewidth=0.8, linestyle=":")
    for axes in grid[3, :3]:
        axes.set_xlabel("weight cost")
        axes.tick_params(axis="x", labelsize=6)
    grid[2, 3].set_xlabel("energy above the best run (%)")
    grid[2, 3].tick_params(labelbottom=True)
    key(grid[3, 3])
    spread = runs.groupby("condition").energy.agg(lambda e: e.max() / e.min() - 1).max()
    footnote(
        figure,
        f"A point a run, {runs.seed.nunique()} seeds; stems end at the means. Left three columns: "
        f"exact fit, solved. {tally(runs)} Seeds differ in energy by at most {spread:.2%}. Right: "
        "the authors' loss, ridge readout and number of neurons. Our Adam stops far short of the "
        "minimum; their saved networks are 6 to 7% above it. Cross-tuning is an active neuron's "
        "amplitude for its weaker memory over that for its stronger. "
        f"With the solver: {tally(theirs[theirs.method == 'solver']).lower()}",
    )


def against_cost(axes: Axes, runs: pd.DataFrame, column: str) -> None:
    """The samplings often coincide, so at each weight cost they stand side by side."""
    costs = np.sort(runs.weight_cost.unique())
    step = np.searchsorted(costs, runs.weight_cost)
    runs = runs.assign(x=step + DODGE * (runs.sampling.map(SAMPLINGS.index) - 1))
    reference = step[runs.reference][0]
    axes.axvspan(reference - 0.45, reference + 0.45, color=PALE, alpha=0.6, lw=0, zorder=0)
    for sampling in SAMPLINGS:
        rows, colour = runs[runs.sampling == sampling], COLOURS[sampling]
        axes.vlines(rows.x, 0, rows.groupby("x")[column].transform("mean"), colour, lw=0.7)
        axes.plot(rows.x, rows[column], "o", color=colour, markersize=3, mew=0)
    missed = runs[~runs.solved]
    axes.plot(missed.x, missed[column], "x", color=BLACK, markeredgewidth=0.6)
    labels = [np.format_float_scientific(cost, 2, trim="-", exp_digits=1) for cost in costs]
    axes.set_xticks(range(len(costs)), labels)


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
        axes.plot([], "o", color=COLOURS[sampling], label=sampling)
    axes.plot([], color=PALE, linewidth=6, label="authors' effective cost")
    axes.plot([], "--", color=GREY, linewidth=0.6, label=f"a correlation of {ALIGNED}")
    axes.plot([], ":", color=GREY, linewidth=0.8, label="monkeys (quoted)")
    axes.plot([], "x", color=BLACK, markeredgewidth=0.6, label="missed a tolerance")
    for marker, label in zip(MARKERS[:2], CODES.values(), strict=False):
        axes.plot([], marker, color=GREY, label=f"{label}, solver")
        axes.plot([], marker, color=GREY, fillstyle="none", label=f"{label}, Adam")
    axes.legend(loc="center", labelspacing=0.25, borderpad=0)
    axes.set_axis_off()
