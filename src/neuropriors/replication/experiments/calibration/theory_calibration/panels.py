"""The rates of each verdict, and the accuracy of the reported power."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLUE, GREEN, GREY, ORANGE, PALE, PURPLE, RED, footnote
from neuropriors.replication.core.tables import Tables

VERDICTS = {"agrees": GREEN, "underpowered": PALE, "disagrees": RED}
DESIGNS = {"triangle": (ORANGE, "^"), "band": (PURPLE, "D"), "full": (BLUE, "s")}
ABOVE: dict[str, Any] = {
    "loc": "lower center",
    "bbox_to_anchor": (0.5, 1),
    "ncols": 3,
    "columnspacing": 1,
}


def x15(figure: SubFigure, tables: Tables) -> None:
    verdicts = tables["verdicts"]
    left, right = figure.subplots(1, 2)
    _rates(left, verdicts)
    _power(right, tables["power"])
    footnote(
        figure,
        f"Simulated. {verdicts.seed.nunique()} experiments a bar or point. Bars: "
        f"{verdicts.neurons.max()} neurons, or {verdicts.neurons.min()} if few, and "
        f"{verdicts.trials.max()} trials a condition. The grey band is within 0.1 of equality.",
    )


def _rates(axes: Axes, verdicts: pd.DataFrame) -> None:
    kinds = verdicts.design + ": " + verdicts.population
    rates = pd.crosstab(kinds, verdicts.agreement, normalize="index")
    rates = rates.reindex(index=kinds.unique(), columns=list(VERDICTS), fill_value=0)
    starts = rates.cumsum(axis=1) - rates
    for verdict, colour in VERDICTS.items():
        axes.barh(rates.index, rates[verdict], left=starts[verdict], color=colour, label=verdict)
    axes.set(xlabel="share of experiments", xlim=(0, 1), ylim=(len(rates) - 0.4, -0.6))
    axes.legend(**ABOVE)


def _power(axes: Axes, power: pd.DataFrame) -> None:
    axes.fill_between([0, 1], [-0.1, 0.9], [0.1, 1.1], color=PALE, linewidth=0)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    for design, sizes in power.groupby("design", sort=False):
        colour, marker = DESIGNS[str(design)]
        axes.plot(sizes.power, sizes.succeeded, marker, color=colour, markersize=5, label=design)
    axes.set(xlabel="reported power", ylabel="share of experiments that succeed", aspect="equal")
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    axes.legend(**ABOVE)
