"""The task and its range, the networks' modularity, and their neurons' maps."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, BLUE, COLOURS, GREY, PALE, PURPLE, RED, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.memory.plots import first_seed, tally
from neuropriors.replication.experiments.memory.tasks import CELLS, PLACES, SIDE
from neuropriors.replication.experiments.shared.curves import quoted
from neuropriors.replication.experiments.shared.diagrams import arrow, box, dot, label

# From the authors' notebook: one network at each share of fixed rooms.
AUTHORS_SCORES = {0: 0.965, 0.25: 0.955, 0.5: 0.959, 0.75: 0.948, 1: 0.617}
STAR = {"marker": "*", "color": RED, "markeredgecolor": "white", "markeredgewidth": 0.5}


def x12a(figure: SubFigure, tables: Tables) -> None:
    theory, ranges = tables["theory"], tables["ranges"]
    room, *line = figure.subplots(1, 1 + len(theory))
    draw_task(room)
    norm = LogNorm(ranges.probability.min(), ranges.probability.max())
    for axes, row in zip(line, theory.itertuples(), strict=True):
        states = ranges[ranges.fixed_share == row.fixed_share]
        matrix = np.full((PLACES, PLACES), np.nan)
        matrix[states.displacement, states.position] = states.probability
        image = axes.imshow(matrix, norm=norm, origin="lower")
        title = f"{row.fixed_share:.0%} fixed\n{row.verdict}, ratio {row.ratio:.3g}"
        axes.set_title(title, color=COLOURS.get(str(row.verdict), GREY))
        axes.set(xlabel="position", xticks=range(0, PLACES, 4), yticks=range(0, PLACES, 4))
    line[0].set_ylabel("displacement")
    figure.colorbar(image, ax=line, label="share of steps", shrink=0.7, pad=0.015)
    footnote(
        figure,
        "Rooms wrap around. White: a pair that never occurs. Titles: the exact theory's verdict on "
        "a static code for the two one-hot sources. With every room fixed, the range falls into "
        f"{theory.blocks.max()} blocks that either source tells apart, and each is judged alone.",
    )


def draw_task(axes: Axes) -> None:
    axes.set(xlim=(-0.6, SIDE - 0.4), ylim=(-0.6, SIDE - 0.4), aspect="equal", title="A room")
    axes.set_axis_off()
    for x, y in CELLS:
        box(axes, (x, y), (1, 1), colour=PALE)
    label(axes, (0, 0), "start", fontsize=6)
    arrow(axes, (0, 0.2), (0, 1.8), colour=BLUE)
    label(axes, (0.1, 1.0), "position", color=BLUE, rotation=90, ha="left", fontsize=6)
    dot(axes, (0, 2), 0.14, BLACK)
    arrow(axes, (0.2, 2), (1.75, 2), colour=PURPLE)
    label(axes, (1, 2.28), "displacement", color=PURPLE, fontsize=6)
    axes.plot(2, 2, markersize=10, **STAR)  # type: ignore[arg-type]
    label(axes, (1.9, 1.3), "reward", color=RED, fontsize=6)


def x12b(figure: SubFigure, tables: Tables) -> None:
    runs, theory = tables["runs"], tables["theory"]
    solved, unsolved = runs[runs.solved], runs[~runs.solved]
    both = figure.subplots(1, 2, sharey=True)
    scores = {
        "paper_score": ("Places as numbers (the authors')", theory.modular_paper_score),
        "conditional_score": ("Categorical and conditional", np.ones(len(theory))),
    }
    for axes, (column, (title, modular)) in zip(both, scores.items(), strict=True):
        axes.plot(solved.groupby("fixed_share")[column].mean(), color=BLUE, label="our networks")
        axes.plot(solved.fixed_share, solved[column], "o", color=BLUE, alpha=0.5, mew=0)
        axes.plot(unsolved.fixed_share, unsolved[column], "x", color=BLACK, mew=0.6)
        axes.plot(theory.fixed_share, modular, "_", color=RED, ms=11, label="a modular code")
        axes.set(title=title, xlabel="share of fixed rooms", xticks=list(AUTHORS_SCORES))
    quoted(both[0], *zip(*AUTHORS_SCORES.items(), strict=True), color=BLACK, label="quoted")
    both[0].set(ylabel="modularity score", ylim=(0, 1.05))
    both[0].legend(loc="lower left")
    footnote(
        figure,
        f"A point for each of {runs.seed.nunique()} seeds; lines join the means. {tally(runs)} "
        "The authors' values are quoted from their notebook, one network each. The modular code "
        "has a neuron for each position and for each displacement.",
    )


def x12c(figure: SubFigure, tables: Tables) -> None:
    neurons, maps = first_seed(tables["neurons"]), first_seed(tables["maps"])
    grid = figure.subplots(2, 3, subplot_kw={"xticks": [], "yticks": []})
    for column, (kind, share, neuron) in zip(grid.T, examples(neurons), strict=False):
        own = maps[(maps.fixed_share == share) & (maps.neuron == neuron)]
        for axes, (room, cells) in zip(column, own.groupby("room"), strict=True):
            activity = cells.sort_values("position").activity.to_numpy() / own.activity.max()
            image = axes.imshow(activity.reshape(SIDE, SIDE).T, vmin=0, vmax=1, origin="lower")
            x, y = CELLS[room]
            axes.plot(x, y, markersize=10, **STAR)
            if axes in grid[:, 0]:
                axes.set_ylabel(f"reward at ({x}, {y})")
        column[0].set_title(f"{share:.0%} fixed:\n{kind}")
    if grid[0, 0].images:
        figure.colorbar(image, ax=grid, label="activity / its peak", shrink=0.7)
    footnote(
        figure,
        "Activity at each position, for the first seed; the star is the reward. Shown are the "
        "active neurons most tuned to position, to displacement, and to the weaker of the two. "
        + tally(tables["runs"]),
    )


def examples(neurons: pd.DataFrame) -> list[tuple[str, float, int]]:
    """The kind, share of fixed rooms and number of each neuron that x12c shows."""
    least = neurons.fixed_share.min()
    weaker = neurons[["position_share", "displacement_share"]].min(axis=1)
    active = neurons.assign(weaker_share=weaker).query("active")
    wanted = [
        ("position", least, "position_share"),
        ("displacement", least, "displacement_share"),
        ("mixed", 1.0, "weaker_share"),
    ]
    return [
        (kind, share, neuron)
        for kind, share, column in wanted
        for neuron in active[active.fixed_share == share].nlargest(1, column).neuron
    ]
