"""Power against the number of neurons, with a curve for each number of trials."""

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import SubFigure

from neuropriors.analysis.forecast import Forecast
from neuropriors.analysis.power import ENOUGH_POWER, EXPERIMENTS
from neuropriors.plotting.theme import GREY, UNSIGNED, footnote


def draw_power(figure: SubFigure, found: Forecast) -> None:
    """The curves of a forecast that has `power`."""
    table = pd.DataFrame(found.power).pivot_table("power", index="neurons", columns="trials")
    assumed, axes = found.power_assumptions or {}, figure.subplots()
    colours = mpl.colormaps[UNSIGNED](np.linspace(0.85, 0, table.shape[1]))
    for trials, colour in zip(table, colours, strict=True):
        axes.plot(table[trials], "o-", color=colour, label=f"{trials:,}")
    axes.axhline(ENOUGH_POWER, color=GREY, linewidth=0.6, linestyle="--")
    axes.set(xscale="log", xlabel="neurons recorded", ylabel="power", ylim=(-0.03, 1.03))
    axes.set_title(f"Telling the predicted code from a {assumed['alternative']} one")
    axes.set_xticks(table.index, [f"{neurons:,}" for neurons in table.index])
    axes.minorticks_off()
    axes.legend(title="trials a\ncondition", loc="center left", bbox_to_anchor=(1, 0.5))
    footnote(figure, f"Up to {EXPERIMENTS} simulated experiments a point, on {assumed['signal']}.")
