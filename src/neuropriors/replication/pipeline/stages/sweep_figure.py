"""Draw an experiment's main score against the settings that a sweep varies."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from neuropriors.plotting.theme import BLACK, COLOURS, PALETTE, RED, footnote, theme
from neuropriors.replication.core.manifest import Score
from neuropriors.replication.experiments.shared.curves import mean_curve
from neuropriors.replication.pipeline.parquet import read_parquet
from neuropriors.replication.pipeline.stages import Context
from neuropriors.replication.pipeline.stages.draw import save

COLUMNS, MOST_TICKS = 3, 8
UNSOLVED = "has unsolved runs"


def sweep_figure(context: Context, score: dict[str, Any], **words: Any) -> None:
    with theme(), rc_context({"text.parse_math": False}):  # a value may be a user's file name
        save(plot(read_parquet(*context.inputs["tables"]), Score(**score), **words), context)


def plot(table: pd.DataFrame, score: Score, varied: list[str], title: str, caveat: str) -> Figure:
    """The setting with most values runs along x, and the next has a plot for each of its own."""
    runs = table.query(score.where) if score.where else table
    solved = runs.get("solved", ~runs.get("failed", pd.Series(False, runs.index)))
    line = runs[list(score.by)].astype(str).agg(", ".join, axis=1) if score.by else ""
    runs = runs.assign(line=line, solved=solved, seed=runs.get("seed", 0))
    along, *others = sorted(varied, key=lambda name: -runs[name].nunique(dropna=False))
    runs["x"], ticks = positions(runs[along])
    facets = list(runs.groupby(others[0], sort=False, dropna=False)) if others else [("", runs)]
    rows, columns = -(-len(facets) // COLUMNS), min(len(facets), COLUMNS)
    figure = Figure(figsize=(2.2 + 3.2 * columns, 0.9 + 2.4 * rows))
    grid = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    styles = line_styles(list(runs.line.unique()))
    for axes, (value, some) in zip(grid, facets, strict=False):
        curves(axes, some, score.column, styles)
        axes.set(xlabel=along, title=f"{others[0]} = {value}" if others else "")
        mark_values(axes, ticks)
    for axes in grid[::columns]:
        axes.set_ylabel(score.label)
    for axes in grid[len(facets) :]:
        axes.set_axis_off()
    handles = {line.get_label(): line for axes in grid for line in axes.get_lines()}
    if named := [handles[name] for name in [*styles, UNSOLVED] if name and name in handles]:
        figure.legend(handles=named, loc="outside right center")
    figure.suptitle(title, x=0.01, ha="left", fontsize=9, fontweight="bold")
    figure.text(0.99, 0.99, caveat.replace(": ", ":\n"), ha="right", va="top", size=6.5, color=RED)
    words = note(runs, others[1:], "solved" in table)
    means = runs.groupby(varied, dropna=False)[score.column].mean()
    if means.count() > 1 and means.nunique() == 1:
        words += f" The score in {score.table} is the same at every point; see the other tables."
    footnote(figure, words)
    return figure


def positions(values: pd.Series) -> tuple[pd.Series, dict[float, str]]:
    """Where each row stands on the x axis, and the label at each place."""
    if pd.api.types.is_any_real_numeric_dtype(values) and values.notna().all():
        return values, {value: f"{value:g}" for value in sorted(values.unique())}
    codes, names = pd.factorize(values.fillna("null").astype(str))
    return pd.Series(codes, values.index), dict(enumerate(names))


def mark_values(axes: Axes, ticks: dict[float, str]) -> None:
    if min(ticks) > 0 and max(ticks) >= 20 * min(ticks):
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
    shown = list(ticks)[:: -(-len(ticks) // MOST_TICKS)]
    turned = 30 * (sum(len(ticks[place]) for place in shown) > 40)
    axes.set_xticks(shown, [ticks[place] for place in shown], rotation=turned)


def line_styles(names: list[str]) -> dict[str, dict[str, Any]]:
    """A condition keeps the colour that it has in the panels."""
    spare = [colour for colour in PALETTE if colour not in map(COLOURS.get, names)] or [BLACK]
    others = cycle({"color": c, "linestyle": dash} for dash in ("-", "--", ":") for c in spare)
    return {name: {"color": COLOURS[name]} if name in COLOURS else next(others) for name in names}


def curves(axes: Axes, runs: pd.DataFrame, column: str, styles: dict[str, dict[str, Any]]) -> None:
    """A seed's runs are averaged first, so that the band is over seeds."""
    for name, line in runs.groupby("line", sort=False):
        seeds = line.groupby(["x", "seed"], as_index=False)[column].mean()
        mean_curve(axes, seeds, "x", column, marker="o", label=name, **styles[name])
        doubtful = seeds[seeds.x.isin(line.x[~line.solved])].groupby("x")[column].mean()
        if doubtful.notna().any():
            axes.plot(doubtful, "x", color=BLACK, ms=6, mew=0.7, label=UNSOLVED)
    if not np.isfinite(runs[column]).any():
        axes.text(0.5, 0.5, "No run has a score.", transform=axes.transAxes, ha="center", color=RED)


def note(runs: pd.DataFrame, pooled: list[str], has_task: bool) -> str:
    seeds = "–".join(map(str, runs.groupby("x").seed.nunique().agg(["min", "max"]).unique()))
    words = "Mean over each line's conditions" + "".join(f", and over {name}" for name in pooled)
    words += "." if seeds == "1" else f"; standard error over {seeds} seeds."
    if has_task:
        words += f" {runs.solved.sum()} of {len(runs)} runs solved their task."
    if diverged := runs.get("failed", pd.Series([False])).sum():
        words += f" {diverged} diverged, and have no score."
    return words
