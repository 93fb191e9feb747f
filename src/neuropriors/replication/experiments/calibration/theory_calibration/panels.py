"""The rates of each finding, and the accuracy of the reported power."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import (
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    ORANGE,
    PALE,
    PURPLE,
    footnote,
    legend_above,
)
from neuropriors.replication.core.tables import Tables

FINDINGS = {
    "as predicted": GREEN,
    "unresolved": PALE,
    "more mixed": COLOURS["mixed"],
    "more modular": COLOURS["modular"],
    "other signs": PURPLE,
}
MARKERS = (BLUE, "s"), (ORANGE, "^"), (PURPLE, "D"), (GREEN, "o")


def x15(figure: SubFigure, tables: Tables) -> None:
    verdicts, tasks = tables["verdicts"], tables["tasks"]
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=[5, 4]).flat
    above, below = right.subfigures(2, squeeze=False, height_ratios=[1, 3]).flat
    whole = tasks.assign(design="full", population="optimal", finding=tasks.full_finding)
    _findings(left.subplots(), pd.concat([whole, tasks, verdicts], ignore_index=True))
    _tasks(above.subplots(), tasks)
    _power(below.subplots(), tables["power"])
    footnote(
        figure,
        f"Simulated. At least {verdicts.seed.nunique()} experiments a bar or point. Bars: "
        f"{verdicts.neurons.max()} neurons, or {verdicts.neurons.min()} if few, and "
        f"{verdicts.trials.max()} trials a condition. The grey band is within 0.1 of equality.",
    )


def _findings(axes: Axes, table: pd.DataFrame) -> None:
    table = table.sort_values("design", kind="stable")
    kinds = table.design + ": " + table.population
    rates = pd.crosstab(kinds, table.finding, normalize="index")
    rates = rates.reindex(index=kinds.unique(), columns=list(FINDINGS), fill_value=0)
    starts = rates.cumsum(axis=1) - rates
    for finding, colour in FINDINGS.items():
        axes.barh(rates.index, rates[finding], left=starts[finding], color=colour, label=finding)
    axes.set(xlabel="share of experiments", xlim=(0, 1), ylim=(len(rates) - 0.4, -0.6))
    legend_above(axes)


def _tasks(axes: Axes, tasks: pd.DataFrame) -> None:
    both = (tasks[["full_finding", "finding"]] == "as predicted").all(axis=1) & tasks.differ
    rates = both.groupby(tasks.design + tasks.population.str.removeprefix("optimal")).mean()
    axes.bar_label(axes.barh(rates.index, rates, color=GREEN), fmt="%.2f", padding=2, fontsize=7)
    axes.set(xlabel="both as predicted, and differ", xlim=(0, 1.15), xticks=[0, 0.5, 1])


def _power(axes: Axes, power: pd.DataFrame) -> None:
    axes.fill_between([0, 1], [-0.1, 0.9], [0.1, 1.1], color=PALE, linewidth=0)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    designs = power.groupby("design", sort=False)
    for (design, sizes), (colour, marker) in zip(designs, MARKERS, strict=True):
        axes.plot(sizes.power, sizes.succeeded, marker, color=colour, markersize=5, label=design)
    axes.set(xlabel="reported power", ylabel="share of experiments that succeed", aspect="equal")
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    legend_above(axes)
