"""The score over time: a panel a group, over the number of neurons that it rests on."""

from math import ceil, sqrt

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neuropriors.plotting.theme import BLACK, COLOURS, GREY, PALE, footnote

MAX_NUMBERED = 12  # windows whose counts fit side by side as numerals


def draw_time_course(table: pd.DataFrame) -> Figure:
    """`table` is a time course's frame. Groups with the most neurons used come first."""
    order = table.groupby(["start"]).cumcount()  # a group's label need not differ from the first's
    everyone, *groups = [rows for _, rows in table.groupby(order)]
    groups.sort(key=lambda rows: -rows["neurons_used"].sum())
    silent = [_name(rows) for rows in groups if rows["score"].isna().all()]
    panels = [everyone, *(rows for rows in groups if rows["score"].notna().any())]
    columns = len(panels) if len(panels) <= 3 else ceil(sqrt(len(panels)))
    height = ceil(len(panels) / columns)
    figure = Figure(figsize=(max(2.4 * columns, 4.2), 2.1 * height + 0.9))
    grid = figure.add_gridspec(2 * height, columns, height_ratios=[3, 1] * height)
    for position, rows in enumerate(panels):
        row, column = divmod(position, columns)
        scores = figure.add_subplot(grid[2 * row, column])
        counts = figure.add_subplot(grid[2 * row + 1, column], sharex=scores)
        _scores(scores, rows)
        _counts(counts, rows)
        if column == 0:
            scores.set_ylabel("tuning modularity")
            counts.set_ylabel("neurons\nused")
        if position + columns >= len(panels):
            counts.set_xlabel("time from the event (s)")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    note = "Each window is tested on its own, and has no point if it gets no score."
    footnote(figure, note + f" No window has a score in {', '.join(silent)}." * bool(silent))
    return figure


def _scores(axes: Axes, rows: pd.DataFrame) -> None:
    middle = (rows["start"] + rows["stop"]) / 2
    for name in "modular", "mixed":
        axes.hlines(
            rows[name], rows["start"], rows["stop"], COLOURS[name], lw=0.9, label=f"if {name}"
        )
    axes.vlines(middle, rows["low"], rows["high"], BLACK, lw=0.9)
    axes.plot(middle, rows["score"], "o-", color=BLACK, lw=0.6, label="score and 95% interval")
    axes.set(xlim=(rows["start"].min(), rows["stop"].max()), ylim=(-0.05, 1.05), yticks=[0, 0.5, 1])
    axes.set_title(f"{_name(rows)} ({rows['neurons_total'].max():,} recorded)")
    axes.tick_params(labelbottom=False)


def _counts(axes: Axes, rows: pd.DataFrame) -> None:
    widths, used = rows["stop"] - rows["start"], rows["neurons_used"]
    is_numbered = len(rows) <= MAX_NUMBERED
    bars = axes.bar(
        rows["start"] + widths / 2, used, 0.9 * widths, color=PALE if is_numbered else GREY
    )
    axes.set_ylim(0, max(used.max(), 1) * (1.6 if is_numbered else 1.05))
    axes.set_yticks([] if is_numbered else [0, max(used.max(), 1)])
    if is_numbered:
        axes.bar_label(bars, fontsize=6, padding=1)


def _name(rows: pd.DataFrame) -> str:
    name = " ".join(rows["group"].iloc[0].split()) or "(none)"
    return name if len(name) <= 24 else f"{name[:23]}…"
