"""Panels x7 and x8: what a genome saves, and whether GEM finds principal components."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLUE, COLOURS, GREY, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem import ENCODINGS, TITLES
from neuropriors.replication.experiments.shared.curves import mean_curve, unsolved

SPANS = {
    "trained": ("trained genes", COLOURS["gem"]),
    "change": ("learned change alone", BLUE),
    "initial": ("untrained genes", GREY),
}


def x7(figure: SubFigure, tables: Tables) -> None:
    runs = tables["accuracy"].query("final").assign(percent=lambda rows: 100 * rows.accuracy)
    pair = figure.subplots(1, 2, sharex=True, sharey=True)
    for layers, (axes, title) in enumerate(zip(pair, ("one layer", "two layers"), strict=True), 1):
        for kind, name in ENCODINGS.items():
            sweep = runs[(runs.layers == layers) & (runs.kind == kind)]
            curve(axes, sweep, "parameters", "percent", name, COLOURS[kind])
        axes.set(title=title, xscale="log", xlabel="learned parameters", ylim=(0, 100))
        axes.grid(axis="y", linewidth=0.3)
    pair[0].set_ylabel("test accuracy (%)")
    pair[0].legend(loc="lower right")
    explain(figure, runs)


def x8(figure: SubFigure, tables: Tables) -> None:
    runs = tables["pca"]
    titles = {
        "held": "variance within the genes' span",
        "recovered": "variance recovered by regression",
    }
    left, right = figure.subplots(1, 2, sharey=True)
    for axes, (column, title) in zip((left, right), titles.items(), strict=True):
        for genes, (label, colour) in SPANS.items():
            curve(axes, runs[runs.genes == genes], "size", column, label, colour)
        axes.set(title=title, xlabel="genes", xlim=(0, None), ylim=(0, 1))
    left.axhline(0.5, color=GREY, linestyle=":", linewidth=0.9, label="our threshold")
    left.set_ylabel("share of what as many PCs hold")
    left.legend(loc="upper left")
    explain(figure, runs)


def curve(axes: Axes, runs: pd.DataFrame, x: str, y: str, label: str, colour: str) -> None:
    mean_curve(axes, runs[runs.solved], x, y, marker="o", color=colour, label=label)
    unsolved(axes, runs, x, y, color=colour)


def explain(figure: SubFigure, runs: pd.DataFrame) -> None:
    footnote(
        figure,
        f"Means of {runs.seed.nunique()} runs; bands are standard errors, and any cross is a run "
        f"that stayed near chance. Data: {TITLES[runs.images.iloc[0]]}.",
    )
