"""Populations' scores beside what chance and the theory give, from a measurement's table."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from neuropriors.plotting.theme import BLACK, GREEN, GREY, RED, legend_above, shortened

SCALE = "modularity (0 evenly mixed, 1 modular)"
SCORE, ROTATED = "score, 95% interval", "rotated at random"
# With an edge, so that a range of no width shows as a line.
OPTIMAL: dict[str, Any] = {"facecolor": (GREEN, 0.25), "edgecolor": GREEN, "label": "optimal code"}


def draw_scores(axes: Axes, table: pd.DataFrame, with_findings: bool = False) -> None:
    """A line for each row, named with its tuned neurons or its finding."""
    rows = np.arange(len(table))
    if (known := table["expected_low"].notna().to_numpy()).any():
        low, high = table.loc[known, ["expected_low", "expected_high"]].to_numpy().T
        axes.barh(rows[known], high - low, 0.6, low, **OPTIMAL)
    axes.plot(table["rotated"], rows, "|", color=RED, markersize=10, mew=1.5, label=ROTATED)
    axes.hlines(rows, table["low"], table["high"], BLACK)
    axes.plot(table["score"], rows, "o", color=BLACK, markersize=4.5, label=SCORE)
    for row in rows[table["score"].isna()]:
        axes.text(0.02, row, "no score", color=GREY, va="center")
    details = table["finding"].fillna("no prediction") if with_findings else _counts(table)
    axes.set_yticks(rows, _names(table) + " (" + details + ")")
    spare = max(4 - len(rows), 0) / 2
    axes.set(xlabel=SCALE, xlim=(-0.03, 1.03), ylim=(len(rows) - 0.4 + spare, -0.6 - spare))
    legend_above(axes)


def draw_time_course(axes: Axes, table: pd.DataFrame) -> None:
    """One population's rows, a window each."""
    middle = (table["start"] + table["stop"]) / 2
    if table["expected_low"].notna().any():
        low, high = table["expected_low"], table["expected_high"]
        axes.bar(middle, high - low, table["stop"] - table["start"], low, **OPTIMAL)
    axes.plot(middle, table["rotated"], "_-", color=RED, lw=0.8, label=ROTATED)
    axes.vlines(middle, table["low"], table["high"], BLACK, lw=0.9)
    axes.plot(middle, table["score"], "o-", color=BLACK, lw=0.6, label=SCORE)
    axes.set(xlim=(table["start"].min(), table["stop"].max()), ylim=(-0.05, 1.05))
    axes.set(xlabel="time from the event (s)", ylabel="modularity", yticks=[0, 0.5, 1])
    ends = table["neurons_used"].agg(["min", "max"]).unique()
    tuned = " to ".join(f"{count:,}" for count in ends)
    axes.set_title(f"{_names(table).iloc[0]}\n{tuned} of {table['neurons_total'].max():,} tuned")


def _names(table: pd.DataFrame) -> pd.Series:
    names = table["group"].map(shortened)
    return table["task"].map(shortened) + ": " + names if "task" in table else names


def _counts(table: pd.DataFrame) -> pd.Series:
    used, total = (table[key].map("{:,}".format) for key in ("neurons_used", "neurons_total"))
    return used + " of " + total + " tuned"
