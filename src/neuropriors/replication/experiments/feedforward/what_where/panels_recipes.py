"""How modularity depends on the energy cost, and on the way that the loss is minimised."""

from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D

from neuropriors.plotting.theme import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    YELLOW,
    footnote,
)
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.feedforward.what_where.authors import ACTIVE_NEURONS
from neuropriors.replication.experiments.shared.curves import mean_curve

SCHEDULE_COLOURS = (BLACK, PURPLE, SKY, BLUE, YELLOW)
COST_COLOURS = (RED, GREEN, ORANGE)
SCHEDULE_LABELS = {"annealed": "cosine rate, falling cost", "cosine": "cosine rate"}
BATCH_MARKERS = "ovs^P<X>"


def x5(figure: SubFigure, tables: Tables) -> None:
    drawn, shuffled, authors = tables["recipes"], tables["minibatch_recipes"], tables["authors"]
    authors = authors.set_index(authors.manipulation + "-" + authors.level.astype(str))
    drawn = drawn.assign(
        recipe=[SCHEDULE_LABELS.get(name, name.replace(" ", " rate ")) for name in drawn.schedule]
    )
    shuffled = shuffled.assign(
        recipe=shuffled.energy_cost.map("minibatch recipe, cost {:g}".format)
    )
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
            against_batch(axes, own, measure, colours)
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
    axes.set(
        xlabel=f"final {measure}, % above the\nbest modular network's", ylabel="conditional score"
    )


def against_batch(axes: Axes, runs: pd.DataFrame, measure: str, colours: dict[str, str]) -> None:
    for recipe, own in runs.groupby("recipe"):
        mean_curve(axes, own, "position", measure, color=colours[recipe], marker=".")
    axes.set(xlabel="batch size", ylabel=measure.replace("_", " "))
