"""What each kind of dependence, and the size of the first weights, do to the source autoencoder."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, BLUE, COLOURS, GREY, RED, SKY, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.shared import curves
from neuropriors.replication.experiments.shared.dependence import series

LABELS = {"independent": "independent", "corner": "corner cut", "correlated": "correlated"}
DODGE = 0.22  # between the conditions of one start


def fig2c(figure: SubFigure, tables: Tables) -> None:
    scores, starts = tables["scores"], tables["starts"]
    left, right = figure.subfigures(1, 2, width_ratios=[7, 4], squeeze=False)[0]
    sweep, by_start = left.subplots(1, 2, sharey=True, width_ratios=[4, 3])
    against_dependence(sweep, scores, tables["unconstrained"], tables["authors"])
    matching = scores.condition.isin([*starts.condition, "independent-0"])
    against_start(by_start, [scores[matching], *by_scale(starts)])
    latents(right, [*by_scale(tables["tuning"]), *by_scale(tables["start_tuning"])])
    footnote(
        figure,
        f"A dot is a run; lines and bars are medians over {scores.seed.nunique()} seeds. "
        f"{curves.unsolved_note(scores, starts)} Right: the network of least loss on independent "
        "sources.",
    )


def by_scale(table: pd.DataFrame) -> list[pd.DataFrame]:
    return [own for _, own in table.groupby("initial_scale", dropna=False)]


def scale_of(runs: pd.DataFrame) -> str:
    return f"{runs.initial_scale.iloc[0]:g}".replace("nan", "unknown")


def dots(axes: Axes, runs: pd.DataFrame, x: str, colour: str) -> pd.Series:
    """Draw every run, and return the median of the solved ones at each `x`."""
    solved = runs[runs.solved]
    axes.plot(solved[x], solved.cinfom, ".", color=colour, markersize=4, alpha=0.45, mew=0)
    curves.unsolved(axes, runs, x, "cinfom", color=colour)
    return solved.groupby(x).cinfom.median()


def against_dependence(
    axes: Axes, scores: pd.DataFrame, control: pd.DataFrame, authors: pd.DataFrame
) -> None:
    for name in "corner", "correlated":
        medians = dots(axes, series(scores, name), "multiinformation", COLOURS[name])
        axes.plot(medians, color=COLOURS[name], label=LABELS[name])
    axes.plot(
        control.multiinformation, control.cinfom, "s", ms=2.5, color=GREY, label="no constraints"
    )
    curves.supplied(axes, scores, "cinfom", label="your counts")

    corner, box = series(authors, "corner"), series(authors, "correlated")
    label = "authors: corner cut"
    curves.quoted(
        axes, corner.multiinformation, corner.cinfom, color=COLOURS["corner"], label=label
    )
    outline = axes.fill_between(box.multiinformation, *box.cinfom, label="authors: all correlated")
    outline.set(facecolor="none", edgecolor=BLACK, linewidth=0.7, zorder=3)
    axes.set(xlabel="normalised multiinformation", ylabel="CInfoM", ylim=(-0.02, 1.03))
    axes.set_title(f"From initial weights of scale {scale_of(scores)}")
    axes.locator_params(axis="x", nbins=5)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.22), ncols=2, columnspacing=1)


def against_start(axes: Axes, starts: list[pd.DataFrame]) -> None:
    runs = pd.concat(own.assign(start=place) for place, own in enumerate(starts))
    for offset, (name, label) in enumerate(LABELS.items(), start=-1):
        own = runs[runs.manipulation == name].eval(f"place = start + {offset * DODGE}")
        medians = dots(axes, own, "place", COLOURS[name])
        axes.plot(medians, "_", color=COLOURS[name], markersize=11, mew=1.5, label=label)
    losses = [own.loss[own.manipulation == "independent"].median() for own in starts]
    ticks = [f"{scale_of(own)}\n({loss:.4f})" for own, loss in zip(starts, losses, strict=True)]
    axes.set_xticks(range(len(starts)), ticks)
    axes.set(xlim=(-0.5, len(starts) - 0.5), title="From larger ones too")
    axes.set_xlabel("initial scale (median loss if independent)")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.3), ncols=2, columnspacing=1)


def latents(figure: SubFigure, examples: list[pd.DataFrame]) -> None:
    """A row for each start and a column for each source, with the latents that it fits best."""
    grid = figure.subplots(max(len(examples), 1), 3, sharex=True, sharey="row", squeeze=False)
    for row, tuning in zip(grid, examples, strict=False):
        for axes in row:
            axes.set_prop_cycle(color=[BLUE, RED, SKY, BLACK])
        for (source, _), curve in tuning.groupby(["source", "latent"]):
            (line,) = row[source].plot(curve.value, curve["mean"], linewidth=1)
            band = curve.value, curve["min"], curve["max"]
            row[source].fill_between(*band, color=line.get_color(), alpha=0.2, linewidth=0)
        row[0].set_ylabel(f"scale {scale_of(tuning)}")
    for source, axes in enumerate(grid[-1], start=1):
        axes.set_xlabel(f"source {source}")
        axes.set_xticks(np.linspace(0, 1, 3), ["0", "0.5", "1"])
    grid[0, 1].set_title("Activity of each latent")
