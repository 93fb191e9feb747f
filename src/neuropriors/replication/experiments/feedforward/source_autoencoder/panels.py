"""What each kind of dependence does to the source autoencoder."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, COLOURS, GREY, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.shared.curves import mean_curve, quoted, supplied
from neuropriors.replication.experiments.shared.dependence import series


def fig2c(figure: SubFigure, tables: Tables) -> None:
    scores, control, tuning = tables["scores"], tables["unconstrained"], tables["tuning"]
    left, right = figure.subfigures(1, 2, width_ratios=[3, 2], squeeze=False)[0]
    modularity(left.subplots(), scores, control, tables["authors"])
    left.legend(loc="outside lower center", ncols=2)
    latents(right, tuning)
    footnote(
        figure,
        f"Left: a dot a run, and mean and standard error over {scores.seed.nunique()} seeds; "
        f"{(~scores.solved).sum()} of {len(scores)} runs did not reconstruct, and all are kept. "
        "The authors' values are quoted: means for corner, and a box round those for correlated. "
        f"Right: seed {tuning.seed.iloc[0]} on independent sources; bands span the other sources.",
    )


def modularity(
    axes: Axes, scores: pd.DataFrame, control: pd.DataFrame, authors: pd.DataFrame
) -> None:
    for name, label in {"corner": "corner cut", "correlated": "correlated"}.items():
        runs, colour = series(scores, name), COLOURS[name]
        axes.plot(runs.multiinformation, runs.cinfom, ".", color=colour, ms=4, alpha=0.5, mew=0)
        mean_curve(axes, runs, "multiinformation", "cinfom", color=colour, label=label)
    axes.plot(control.multiinformation, control.cinfom, "x", color=GREY, label="no constraints")
    supplied(axes, scores, "cinfom", label="your counts")

    corner, box = series(authors, "corner"), series(authors, "correlated")
    label = "authors: corner"
    quoted(axes, corner.multiinformation, corner.cinfom, color=COLOURS["corner"], label=label)
    low, high = box.cinfom
    outline = axes.fill_between(box.multiinformation, low, high, label="authors: correlated")
    outline.set(facecolor="none", edgecolor=BLACK, linestyle=":", linewidth=0.7)
    axes.set(xlabel="normalised multiinformation", ylabel="CInfoM", ylim=(-0.02, 1.02))
    axes.locator_params(axis="x", nbins=5)


def latents(figure: SubFigure, tuning: pd.DataFrame) -> None:
    """Each latent's tuning curve, in the order of the sources."""
    curves = [curve for _, curve in tuning.groupby(["source", "latent"])]
    grid = figure.subplots(ceil(len(curves) / 2), 2, sharex=True, sharey=True, squeeze=False)
    for axes, curve in zip(grid.flat, curves, strict=False):
        colour = COLOURS["independent"]
        axes.plot(curve.value, curve["mean"], color=colour)
        axes.fill_between(curve.value, curve["min"], curve["max"], color=colour, alpha=0.2, lw=0)
        axes.set_xlabel(f"source {curve.source.iloc[0] + 1}", labelpad=1, fontsize=7)
        axes.set_xticks(np.linspace(0, 1, 3), ["0", "0.5", "1"])
    figure.supylabel("latent activity", fontsize=8)
