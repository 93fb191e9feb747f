"""The three manipulations, and what they and the way of training do to modularity."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D

from neuropriors.plotting import theme
from neuropriors.plotting.theme import BLACK, COLOURS, GREY, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.shared import curves
from neuropriors.replication.experiments.shared.dependence import series

MANIPULATIONS = {"corner": "corner cut", "diagonal": "diagonal removed", "correlated": "correlated"}
SCORES = {"paper_score": "As the paper computes it", "conditional_score": "Truly conditioned"}
FULL_BATCH: dict[str, Any] = {"linestyle": "--", "linewidth": 0.8}

SCHEDULE_COLOURS = (BLACK, theme.PURPLE, theme.SKY, theme.BLUE, theme.YELLOW)
COST_COLOURS = (theme.RED, theme.GREEN, theme.ORANGE)
SCHEDULE_LABELS = {"annealed": "cosine rate, falling cost", "cosine": "cosine rate"}
BATCH_MARKERS = "ovs^P<X>"
ACTIVE_NEURONS = 4  # in the authors' networks: two half-range ReLUs a source


def fig2a(figure: SubFigure, tables: Tables) -> None:
    stimuli, grid = tables["distributions"], figure.subplots(2, 3)
    for column, (name, label) in zip(grid.T, MANIPULATIONS.items(), strict=True):
        cells = stimuli[stimuli.manipulation == name]
        levels = np.unique(cells.level)
        for axes, level in zip(column, levels[[(len(levels) - 1) // 2, -1]], strict=True):
            distribution(axes, cells[cells.level == level])
            axes.set(xlabel="where", ylabel="what", xticks=[1, 5, 9], yticks=[1, 5, 9])
            axes.label_outer(remove_inner_ticks=True)
        column[0].set_title(label)
    footnote(figure, "Crosses are left out of training; a number counts a stimulus's copies.")


def fig2b(figure: SubFigure, tables: Tables) -> None:
    minibatch, full_batch = tables["minibatch_scores"], tables["scores"]
    both = figure.subplots(1, 2, sharey=True)
    for axes, (score, title) in zip(both, SCORES.items(), strict=True):
        for name, label in MANIPULATIONS.items():
            columns, colour = ("multiinformation", score), COLOURS[name]
            solid = {"marker": ".", "label": label}
            for runs, style in (full_batch, FULL_BATCH), (minibatch, solid):
                own = series(runs, name)
                curves.mean_curve(axes, own[own.solved], *columns, color=colour, **style)
                curves.unsolved(axes, own, *columns, color=colour)
            theirs = series(tables["authors"], name)
            curves.quoted(axes, theirs.multiinformation, theirs[score], color=colour)
        curves.supplied(axes, minibatch, score, label="your counts")
        curves.supplied(axes, full_batch, score, label="yours, full batch", fillstyle="none")
        axes.set(title=title, xlabel="normalised multiinformation")
    both[0].set(ylabel="linear CInfoM", ylim=(min(both[0].get_ylim()[0], 0.4), 1.02))

    recipe = f"batches of {minibatch.batch.iloc[0]}, cost {minibatch.energy_cost.iloc[0]:g}"
    both[1].plot([], [], color=BLACK, marker=".", label=recipe)
    both[1].plot([], [], color=BLACK, **FULL_BATCH, label="full batch (least energy)")
    curves.quoted(both[1], [], [], color=BLACK, label="authors' networks (quoted)")
    both[0].legend(loc="lower left")
    both[1].legend(handles=both[1].lines[-3:], loc="lower left")
    footnote(
        figure,
        f"Mean and standard error over {minibatch.seed.nunique()} seeds. "
        f"{curves.unsolved_note(minibatch, full_batch)} A cost of 0.5 is inferred from the "
        "authors' saved networks, and the batch size is our guess.",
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


def x5(figure: SubFigure, tables: Tables) -> None:
    drawn, shuffled, authors = tables["recipes"], tables["minibatch_recipes"], tables["authors"]
    authors = authors.set_index(authors.manipulation + "-" + authors.level.astype(str))
    schedules = [SCHEDULE_LABELS.get(name, name.replace(" ", " rate ")) for name in drawn.schedule]
    costs = shuffled.energy_cost.map("minibatch recipe, cost {:g}".format)
    drawn, shuffled = drawn.assign(recipe=schedules), shuffled.assign(recipe=costs)
    colours = dict(zip(drawn.recipe.unique(), cycle(SCHEDULE_COLOURS)))
    colours |= zip(shuffled.recipe.unique()[::-1], cycle(COST_COLOURS))
    runs = pd.concat([drawn, shuffled])
    runs["position"], batches = pd.factorize(runs.batch)
    markers = dict(zip(batches[::-1], cycle(BATCH_MARKERS)))

    rows = figure.subplots(2, 4, width_ratios=[3, 3, 2, 2], sharex="col", sharey="col")
    for row, (grid, own) in zip(rows, runs.groupby("grid", sort=False), strict=True):
        against_best(row[0], drawn[drawn.grid == grid], "energy", colours, markers)
        against_best(row[1], shuffled[shuffled.grid == grid], "loss", colours, markers)
        removed = authors.level[grid]
        row[0].set_title(f"{removed} diagonal cells removed" if removed else "Full grid")
        theirs = {
            "conditional_score": authors.conditional_score[grid],
            "active_neurons": ACTIVE_NEURONS,
        }
        for axes, (measure, value) in zip(row[2:], theirs.items(), strict=True):
            for recipe, some in own.groupby("recipe"):
                curves.mean_curve(axes, some, "position", measure, c=colours[recipe], marker=".")
            axes.set(xlabel="batch size", ylabel=measure.replace("_", " "))
            axes.axhline(value, color=GREY, linestyle=":", linewidth=1)
            axes.set_xticks(range(len(batches)), batches)
    for axes in rows[0]:
        axes.tick_params(labelbottom=True)

    handles = [Line2D([], [], color=colour, label=name) for name, colour in colours.items()]
    handles.append(Line2D([], [], color=GREY, linestyle=":", label="authors' networks (quoted)"))
    handles.append(Line2D([], [], color=GREY, linestyle="--", label="best modular network"))
    handles += [
        Line2D([], [], color=GREY, linestyle="none", marker=marker, label=f"batch: {batch}")
        for batch, marker in markers.items()
    ]
    figure.legend(handles=handles, loc="outside right center")
    footnote(
        figure,
        f"A point is a run; hollow if it did not solve the task ({(~runs.solved).sum()} of "
        f"{len(runs)}). Lines: mean and standard error over {runs.seed.nunique()} seeds. Every run "
        "takes the same number of steps. The minibatch recipe shuffles each epoch; the others draw "
        "with replacement, and end at the paper's cost.",
    )


def against_best(
    axes: Axes, runs: pd.DataFrame, measure: str, colours: dict[str, str], markers: dict[str, str]
) -> None:
    for (recipe, batch, solved), own in runs.groupby(["recipe", "batch", "solved"]):
        axes.plot(
            100 * (own[measure] / own[f"modular_{measure}"] - 1),
            own.conditional_score,
            markers[batch],
            color=colours[recipe],
            fillstyle="full" if solved else "none",
            markeredgewidth=0.6,
            alpha=0.8,
        )
    axes.axvline(0, color=GREY, linestyle="--", linewidth=0.8)
    axes.set_xscale("symlog", linthresh=0.1, linscale=0.7)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel(f"final {measure}, % above the\nbest modular network's")
    axes.set_ylabel("conditional score")
