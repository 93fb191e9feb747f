"""What the working-memory panels share."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from neuropriors.plotting.theme import BLACK, COLOURS, GREY, PALE

SAMPLINGS = ("with replacement", "without replacement", "correlated")
MARKERS = "osv"
SERIES_GAP = 0.24


def correlations(axes: Axes, series: Mapping[str, pd.DataFrame], recorded: pd.DataFrame) -> None:
    """Each run's subspace correlation by sampling, a marker a series, and then the recordings'."""
    axes.axhline(0, color=PALE, linewidth=0.8, zorder=0)
    for index, (name, runs) in enumerate(series.items()):
        shift, marker = SERIES_GAP * (index - (len(series) - 1) / 2), MARKERS[index]
        axes.plot([], [], marker, color=GREY, label=name)
        for place, sampling in enumerate(SAMPLINGS):
            values = runs[runs.sampling == sampling].correlation
            x = place + shift + 0.025 * (np.arange(len(values)) - (len(values) - 1) / 2)
            axes.plot(x, values, marker, color=COLOURS[sampling], alpha=0.75, markeredgewidth=0)
    place = len(SAMPLINGS)
    for row in recorded.itertuples():
        axes.plot([place] * 2, [row.low, row.high], color=BLACK)
        axes.plot(place, row.correlation, "o", color=BLACK)
    ticks = [name.replace(" ", "\n") for name in SAMPLINGS]
    ticks.append("recordings\n" + ("(95% interval)" if len(recorded) else "(not supplied)"))
    axes.set_xticks(range(place + 1), ticks)
    axes.set(xlim=(-0.55, place + 0.6), ylabel="subspace correlation")


def recordings_card(axes: Axes, experiment: str) -> None:
    """In place of recordings, how to supply them."""
    text = (
        f"No recordings supplied.\n\nPut {experiment}.csv\nin data_dir and run again.\n"
        "docs/recordings.md\ngives the format."
    )
    frame = {"boxstyle": "round,pad=0.9", "facecolor": "white", "edgecolor": PALE}
    axes.text(0.5, 0.5, text, ha="center", va="center", fontsize=7, color=GREY, bbox=frame)
    axes.set_axis_off()


def tally(runs: pd.DataFrame) -> str:
    """A sentence for a footnote on how many runs missed the solver's tolerances."""
    missed = (~runs.solved).sum()
    if missed:
        return f"{missed} of {len(runs)} runs missed the tolerances; all are kept."
    return f"All {len(runs)} runs met the tolerances."
