"""How modularity depends on the way that one loss is minimised."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D

from neuropriors.plotting.theme import BLACK, BLUE, GREY, PURPLE, RED, SKY, YELLOW, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.feedforward.what_where.authors import ACTIVE_NEURONS
from neuropriors.replication.plotting.curves import mean_curve

SCHEDULE_COLOURS = (BLACK, PURPLE, SKY, BLUE, RED, YELLOW)
SCHEDULE_LABELS = {"annealed": "cosine rate, falling cost (Fig. 2b)", "cosine": "cosine rate"}
BATCH_MARKERS = "ovs^P<X>"


def x5(figure: SubFigure, tables: Tables) -> None:
    runs, authors = tables["recipes"], tables["authors"]
    authors = authors.set_index(authors.manipulation + "-" + authors.level.astype(str))
    position, batches = pd.factorize(runs.batch)
    colours = dict(zip(runs.schedule.unique(), SCHEDULE_COLOURS * len(runs), strict=False))
    markers = dict(zip(batches[::-1], BATCH_MARKERS * len(runs), strict=False))
    grids = runs.assign(position=position).groupby("grid", sort=False)

    rows = figure.subplots(2, 3, width_ratios=[3, 2, 2], sharex="col", sharey="col")
    for (left, middle, right), (grid, own) in zip(rows, grids, strict=True):
        against_energy(left, own, colours, markers)
        removed = authors.level[grid]
        left.set_title(f"{removed} diagonal cells removed" if removed else "Full grid")
        against_batch(middle, own, "conditional_score", colours)
        against_batch(right, own, "active_neurons", colours)
        for axes, theirs in ((middle, authors.conditional_score[grid]), (right, ACTIVE_NEURONS)):
            axes.axhline(theirs, color=GREY, linestyle=":", linewidth=1)
            axes.set_xticks(range(len(batches)), batches)
    for axes in rows[0]:
        axes.tick_params(labelbottom=True)

    handles = [
        Line2D([], [], color=colour, label=SCHEDULE_LABELS.get(name, name.replace(" ", " rate ")))
        for name, colour in colours.items()
    ]
    handles.append(Line2D([], [], color=GREY, linestyle=":", label="authors' networks (quoted)"))
    handles.append(Line2D([], [], color=GREY, linestyle="--", label="best modular network"))
    handles += [
        Line2D([], [], color=GREY, linestyle="none", marker=marker, label=f"batch: {batch}")
        for batch, marker in markers.items()
    ]
    figure.legend(handles=handles, loc="outside right center")
    footnote(
        figure,
        f"Left: a point a run; hollow if it did not solve the task ({(~runs.solved).sum()} of "
        f"{len(runs)}). Middle and right: mean and standard error over {runs.seed.nunique()} "
        "seeds. Every run takes the same number of steps.",
    )


def against_energy(
    axes: Axes, runs: pd.DataFrame, colours: dict[str, str], markers: dict[str, str]
) -> None:
    for (schedule, batch, solved), own in runs.groupby(["schedule", "batch", "solved"]):
        axes.plot(
            100 * (own.energy / own.modular_energy - 1),
            own.conditional_score,
            markers[batch],
            color=colours[schedule],
            fillstyle="full" if solved else "none",
            markeredgewidth=0.6,
            alpha=0.8,
        )
    axes.axvline(0, color=GREY, linestyle="--", linewidth=0.8)
    axes.set_xscale("symlog", linthresh=0.1, linscale=0.7)
    axes.xaxis.set_major_formatter("{x:g}")
    reference = f"best modular network's {runs.modular_energy.iloc[0]:.4f}"
    axes.set(xlabel=f"final energy, % above the\n{reference}", ylabel="conditional score")


def against_batch(axes: Axes, runs: pd.DataFrame, measure: str, colours: dict[str, str]) -> None:
    for schedule, own in runs.groupby("schedule"):
        mean_curve(axes, own, "position", measure, color=colours[schedule], marker=".")
    axes.set(xlabel="batch size", ylabel=measure.replace("_", " "))
