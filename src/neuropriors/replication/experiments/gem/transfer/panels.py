"""Test accuracy of the seven arms under each protocol, and the units that survive training."""

from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, BLUE, COLOURS, GREY, ORANGE, PALE, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem import TITLES
from neuropriors.replication.experiments.gem.transfer import ARMS, MODEL_OF, OTHER_TASK
from neuropriors.replication.experiments.shared.curves import mean_curve, unsolved
from neuropriors.replication.experiments.shared.diagrams import Point, arrow, box, canvas, label

LEARNS, FROZEN = ORANGE, BLUE
FIRST, SECOND = 2.7, 9.3  # the centres of the two tasks' columns
MODEL_COLOURS = {"mlp": COLOURS["direct"], "sgem": COLOURS["sgem"], "untrained": GREY}
MODEL_NAMES = {"mlp": "MLP", "sgem": "S-GEM"}
SCORES = {"accuracy": "test accuracy (%)", "best_check": "accuracy at the best check (%)"}


def violins(axes: Axes, runs: pd.DataFrame, score: str) -> None:
    """One task's arms under one protocol, with the mean of each one's solved runs at the right."""
    for row, arm in enumerate(ARMS):
        own = runs[runs.condition == arm].assign(percent=lambda rows: 100 * rows[score], row=row)
        percent, colour = own.percent[own.solved], MODEL_COLOURS[MODEL_OF[arm]]
        if percent.nunique() > 1:
            axes.violinplot(percent, [row], orientation="horizontal", widths=0.8, showextrema=False)
            axes.collections[-1].set_facecolor(colour)
        axes.plot(percent, [row] * len(percent), ".", color=colour)
        unsolved(axes, own, "percent", "row", color=colour)
        axes.hlines(row, *percent.quantile([0.25, 0.75]), color=BLACK, linewidth=1.5, zorder=3)
        mean = percent.mean()
        axes.plot(mean, row, "o", color="white", markeredgecolor=BLACK, zorder=4)
        axes.text(1.01, row, f"{mean:.1f}", transform=axes.get_yaxis_transform(), va="center")
    axes.text(1.01, 1, "mean", transform=axes.transAxes, va="bottom", color=GREY)
    axes.set_yticks(range(len(ARMS)), list(ARMS.values()))
    axes.set(xlabel=SCORES[score], ylim=(len(ARMS) - 0.5, -0.5))
    axes.grid(axis="x", color=PALE, linewidth=0.5)
    axes.set_axisbelow(True)


def key(runs: pd.DataFrame) -> str:
    return (
        f"Dots are {runs.seed.nunique()} seeds, and any cross stayed near chance. A white circle "
        "and its line are the mean and the quartiles."
    )


def authors_panel(task: str, figure: SubFigure, tables: Tables) -> None:
    usual, more = tables["scores"].query("protocol == 'authors'"), tables["more_genes"]
    by_genes = {
        more.usual_genes.iloc[0]: usual,
        more.genes.iloc[0]: pd.concat([usual[usual.condition.map(MODEL_OF) == "mlp"], more]),
    }
    grid = figure.subplots(1, len(by_genes), sharex=True, sharey=True, squeeze=False)
    for axes, (genes, both) in zip(grid.flat, by_genes.items(), strict=True):
        runs = both[both.task == task]
        violins(axes, runs, "best_check")
        final = 100 * runs[runs.solved].groupby("condition").accuracy.mean().reindex(ARMS)
        axes.plot(final, range(len(ARMS)), "|", color=BLUE, markersize=11, mew=1.5, zorder=5)
        axes.set_title(f"S-GEM with {genes} genes")
    titles = usual.groupby("task").images.first().map(TITLES)
    source, target = titles[OTHER_TASK[task]], titles[task]
    footnote(
        figure,
        f"From {source} to {target}. {key(usual)} A blue bar is the mean of the other reading: the "
        "final network on the whole test set.",
    )


s2d = partial(authors_panel, "digits")
s2e = partial(authors_panel, "shapes")


def x9(figure: SubFigure, tables: Tables) -> None:
    runs = tables["scores"].query("protocol == 'controlled'")
    *by_task, live = figure.subplots(1, 3, gridspec_kw={"wspace": 0.08})
    for axes, task in zip(by_task, OTHER_TASK, strict=True):
        own = runs[runs.task == task]
        violins(axes, own, "accuracy")
        axes.set_title(f"On {TITLES[own.images.iloc[0]]}".replace(" (", "\n("))
    by_task[1].tick_params(left=False, labelleft=False)

    for (model, task), tried in tables["tuning"].groupby(["condition", "task"]):
        mean_curve(
            live,
            tried,
            "rate",
            "live_units",
            color=MODEL_COLOURS[model],
            linestyle="-" if task == "digits" else "--",
            marker="o",
            label=f"{MODEL_NAMES[model]} from {task}",
        )
    hidden = runs.hidden_units.iloc[0]
    live.set(xscale="log", xlabel="learning rate on the first task", ylim=(0, 1.02 * hidden))
    live.set(ylabel=f"live hidden units, of {hidden}", title="Units left for the other task")
    live.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2, handlelength=3.5)
    footnote(
        figure,
        f"{key(runs)} Bands are standard errors. A live unit is active on more than 1% of "
        "the other task's test images.",
    )


def network(axes: Axes, centre: Point, title: str, first: str, second: str, moved: bool) -> None:
    """Three layers of neurons joined by two matrices, of which the first freezes once `moved`."""
    x, y = centre
    for offset, height in (-2.3, 1.1), (0, 1.1), (2.3, 0.5):
        box(axes, (x + offset, y), (0.22, height), colour=GREY)
    box(axes, (x - 1.15, y), (1.85, 0.62), first, FROZEN if moved else LEARNS)
    box(axes, (x + 1.15, y), (1.85, 0.62), second, LEARNS)
    label(axes, (x, y + 0.8), title)


def s2c(figure: SubFigure, tables: Tables) -> None:
    axes = canvas(figure, 12, 7)
    label(axes, (FIRST, 6.8), "First task", fontweight="bold")
    label(axes, (SECOND, 6.8), "Second task", fontweight="bold")
    first, second = "$X_0 O X_1^T$", "$X_1 O X_2^T$"
    network(axes, (FIRST, 5.2), "MLP", "$W_1$", "$W_2$", moved=False)
    network(axes, (FIRST, 1.95), "S-GEM", first, second, moved=False)
    network(axes, (SECOND, 5.2), "MLP transfer", "$W_1$", "$W_2$", moved=True)
    network(axes, (SECOND, 3.05), "Learning transfer", first, "new $W_2$", moved=True)
    network(axes, (SECOND, 0.85), "Evolutionary transfer", first, "only $X_2$", moved=True)
    for start, end in (5.2, 5.2), (2.15, 3.05), (1.75, 0.85):
        arrow(axes, (FIRST + 2.6, start), (SECOND - 2.6, end))
    footnote(
        figure,
        "Orange weights learn, and blue ones are frozen. Grey bars are the input, hidden and "
        "output neurons. The untrained controls skip the first task.",
    )
