"""Figs. S6 and S7: modularity and class distances over training."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import COLOURS, footnote
from neuropriors.replication.core.intervals import estimate
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem import ENCODINGS, TITLES

LABELS = {
    "q": "Q of the absolute weights",
    "positive_q": "Q of the positive weights",
    "within": "within-class distance",
    "between": "between-class distance",
    "batches": "training batches",
    "accuracy": "test accuracy",
}
Q = "q", "positive_q"


def panel(
    columns: Sequence[str], kinds: Sequence[str], figure: SubFigure, tables: Tables, x: str = ""
) -> None:
    """A row for each column, against batches or `x`, of these kinds beside the direct network.

    GEM has its first initialisation, unless it is alone or `x` is given: then each has a column.
    """
    rows = tables["representation"]
    if "modularity" in tables:
        keys = ["condition", "seed", "batches"]
        rows = rows.merge(tables["modularity"].groupby(keys, as_index=False)[list(Q)].mean())
    initialisations = rows.initialisation[rows.kind == "gem"].unique()
    shown = initialisations if x or kinds == ["gem"] else initialisations[:1]
    parts = figure.add_gridspec(2, height_ratios=[1, 100])
    cells = parts[1].subgridspec(len(columns), len(shown))
    grid = cells.subplots(squeeze=False, sharex=True, sharey="row")
    rows = rows[rows.kind.isin(["direct", *kinds])]
    for stack, initialisation in zip(grid.T, shown, strict=True):
        own = rows[rows.initialisation.isin(["", initialisation])]
        for axes, column in zip(stack, columns, strict=True):
            for (kind, genes), runs in own.groupby(["kind", "genes"]):
                curve(axes, runs, x or "batches", column, style(kind, genes, rows.genes))
            axes.set(xlabel=LABELS[x or "batches"], ylabel=LABELS[column])
            axes.set_xscale("linear" if x else "log")
            axes.label_outer()
        stack[0].set_title(f"GEM's start: {initialisation}" if "gem" in kinds else "")
    for axes in grid[:, 0]:
        axes.set_ylim(bottom=0)
    legend = {"ncols": 3 if len(shown) == 1 else 5, "columnspacing": 0.7, "handlelength": 1.4}
    key = figure.add_subplot(parts[0])  # a figure's own legend would lie on its heading
    key.legend(*grid[0, 0].get_legend_handles_labels(), loc="center", **legend)
    key.set_axis_off()
    unsolved = rows[~rows.solved].groupby(["condition", "seed"]).ngroups
    footnote(
        figure,
        f"Means of {rows.seed.nunique()} runs, with 95% bands; the legend counts genes. "
        + (f"Dotted: the {unsolved} runs that did not learn. " if unsolved else "")
        + f"Data: {TITLES[rows.images.iloc[0]]}.",
    )


def curve(axes: Axes, runs: pd.DataFrame, x: str, y: str, line: dict[str, Any]) -> None:
    """One condition's mean at each snapshot in its band, and each unsolved run alone."""
    snapshots = runs[runs.solved].groupby("batches")
    places, found = snapshots[x].mean(), [estimate(values) for _, values in snapshots[y]]
    axes.plot(places, [each.mean for each in found], **line)
    low, high = [each.low for each in found], [each.high for each in found]
    axes.fill_between(places, low, high, color=line["color"], alpha=0.2, linewidth=0)
    for _, run in runs[~runs.solved].groupby("seed"):
        axes.plot(run[x], run[y], ":", color=line["color"], linewidth=0.6)


def style(kind: str, genes: int, all_counts: pd.Series) -> dict[str, Any]:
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


KINDS = ["gem", "sgem"], ["gem"], ["sgem"]
s6a, s6b, s6c = (partial(panel, Q, kinds) for kinds in KINDS)
s6d = partial(panel, Q, ["gem", "sgem"], x="accuracy")
s7a, s7b, s7c = (partial(panel, ["within"], kinds) for kinds in KINDS)
s7d, s7e, s7f = (partial(panel, ["between"], kinds) for kinds in KINDS)
