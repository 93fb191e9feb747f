"""Figs. S6 and S7: modularity and class distances against batches."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import SubFigure

from neuropriors.arrays import Array
from neuropriors.plotting.theme import COLOURS, footnote
from neuropriors.replication.core.intervals import estimate
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem.names import ENCODINGS, TITLES

LABELS = {
    "q": "modularity Q of |W|",
    "positive_q": "Q of the positive weights",
    "within": "within-class distance",
    "between": "between-class distance",
}
ALL = ("gem", "sgem")
BARS = 4  # on each curve


def s6a(figure: SubFigure, tables: Tables) -> None:
    against_batches(figure, tables["modularity"], ["q", "positive_q"], ALL)


def s6b(figure: SubFigure, tables: Tables) -> None:
    against_batches(figure, tables["modularity"], ["q"], ("gem",))


def s6c(figure: SubFigure, tables: Tables) -> None:
    against_batches(figure, tables["modularity"], ["q"], ("sgem",))


def s6d(figure: SubFigure, tables: Tables) -> None:
    axes, keys = figure.subplots(), ["kind", "genes", "batches"]
    runs = tables["modularity"].merge(tables["representation"], on=[*keys, "seed", "images"])
    means = runs.groupby(keys)[["accuracy", "q"]].mean().reset_index()
    for (kind, genes), curve in means.groupby(["kind", "genes"]):
        style = genome_style(kind, genes, means.genes)
        axes.plot(100 * curve.accuracy, curve.q, **style)
        top = curve.nlargest(1, "q")
        axes.plot(100 * top.accuracy, top.q, "o", color=style["color"], mec="w", ms=5, zorder=3)
    axes.set(xlabel="test accuracy (%)", ylabel=LABELS["q"], xlim=(0, 100), ylim=(0, None))
    explain(figure, axes, runs, "dots mark each curve's highest Q")


def s7a(figure: SubFigure, tables: Tables) -> None:
    against_batches(figure, tables["representation"], ["within"], ALL)


def s7b(figure: SubFigure, tables: Tables) -> None:
    against_batches(figure, tables["representation"], ["within"], ("gem",))


def s7c(figure: SubFigure, tables: Tables) -> None:
    against_batches(figure, tables["representation"], ["within"], ("sgem",))


def s7d(figure: SubFigure, tables: Tables) -> None:
    against_batches(figure, tables["representation"], ["between"], ALL)


def s7e(figure: SubFigure, tables: Tables) -> None:
    against_batches(figure, tables["representation"], ["between"], ("gem",))


def s7f(figure: SubFigure, tables: Tables) -> None:
    against_batches(figure, tables["representation"], ["between"], ("sgem",))


def against_batches(
    figure: SubFigure, table: pd.DataFrame, columns: list[str], kinds: tuple[str, ...]
) -> None:
    """Each of `columns` for the direct network and the encodings of these kinds."""
    shown = table[table.kind.isin(["direct", *kinds])]
    runs = shown.groupby(["kind", "genes", "seed", "batches"])[columns].mean().reset_index()
    # Bands would hide each other, so the curves take turns to show an interval.
    curves = runs.groupby(["kind", "genes"])
    marked = evenly_spaced(runs.batches.unique(), BARS * len(curves))
    for axes, column in zip(
        figure.subplots(1, len(columns), squeeze=False)[0], columns, strict=True
    ):
        for turn, ((kind, genes), curve) in enumerate(curves):
            style = genome_style(kind, genes, runs.genes)
            axes.plot(curve.groupby("batches")[column].mean(), **style)
            for batches in marked[turn :: len(curves)]:
                found = estimate(curve.loc[curve.batches == batches, column])
                axes.plot([batches] * 2, [found.low, found.high], "_-", c=style["color"], lw=0.8)
        axes.set(xscale="log", xlabel="training batches", ylabel=LABELS[column], ylim=(0, None))
    explain(figure, axes, table, "bars are 95% intervals")


def evenly_spaced(snapshots: Array, most: int) -> Array:
    """Some of the snapshots, as evenly spread on a logarithmic axis as they allow."""
    places = np.log(snapshots)
    wanted = np.linspace(places.min(), places.max(), most)
    return np.unique(snapshots[np.abs(places[:, None] - wanted).argmin(axis=0)])


def genome_style(kind: str, genes: int, all_counts: Iterable[int]) -> dict[str, Any]:
    """A line in the encoding's colour, darker with more genes, and dashed for S-GEM."""
    if kind == "direct":
        return {"label": ENCODINGS[kind], "color": COLOURS[kind]}
    counts = sorted(set(all_counts) - {0})
    lightness = np.linspace(0.45, -0.5, len(counts))[counts.index(genes)]
    colour = np.array(to_rgb(COLOURS[kind]))
    towards = 1 if lightness > 0 else 0
    return {
        "label": f"{ENCODINGS[kind]} {genes}",
        "color": tuple(colour + abs(lightness) * (towards - colour)),
        "linestyle": (0, (3, 1)) if kind == "sgem" else "solid",
    }


def explain(figure: SubFigure, axes: Axes, table: pd.DataFrame, marks: str) -> None:
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1.8)
    seeds = table.seed.nunique()
    runs = f"Mean of {seeds} runs; {marks}" if seeds > 1 else "One run"
    footnote(figure, f"{runs}. Data: {TITLES[table.images.iloc[0]]}.")
