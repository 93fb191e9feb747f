"""What the working-memory panels share."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from neuropriors.plotting.theme import BLACK, COLOURS, GREY, PALE
from neuropriors.replication.experiments.memory import SAMPLINGS

MARKERS = "osv"
SERIES_GAP = 0.24


def correlations(axes: Axes, series: Mapping[str, pd.DataFrame], recorded: pd.DataFrame) -> None:
    """Each run's subspace correlation by sampling, a marker a series, and then any recordings'."""
    axes.axhline(0, color=PALE, linewidth=0.8, zorder=0)
    for index, (name, runs) in enumerate(series.items()):
        shift, marker = SERIES_GAP * (index - (len(series) - 1) / 2), MARKERS[index]
        axes.plot([], [], marker, color=GREY, label=name)
        for place, sampling in enumerate(SAMPLINGS):
            rows = runs[runs.sampling == sampling]
            x = place + shift + 0.025 * (np.arange(len(rows)) - (len(rows) - 1) / 2)
            axes.plot(x, rows.correlation, marker, color=COLOURS[sampling], alpha=0.75, mew=0)
            axes.plot(x[missed(rows)], rows.correlation[missed(rows)], "x", color=BLACK, mew=0.6)
    places = len(SAMPLINGS) + 0.8 * np.arange(len(recorded))
    if len(recorded):
        axes.plot(places + 0.2, recorded.plain_correlation, "+", color=GREY, label="with noise")
    if (known := recorded.low.notna()).any():  # a point alone would pass for a narrow interval
        axes.vlines(places, recorded.low, recorded.high, color=BLACK)
        points = recorded.correlation.where(known)
        axes.plot(places, points, "o", color=BLACK, label="noise removed, 95% CI")
    names = [name.replace(" ", "\n") for name in (*SAMPLINGS, *recorded.recording)]
    axes.set_xticks([*range(len(SAMPLINGS)), *places], names)
    axes.set(xlim=(-0.55, axes.get_xticks()[-1] + 0.55), ylabel="subspace correlation")


def first_seed(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of each condition's first seed. A run that diverged has none, so it is passed over.

    >>> first_seed(pd.DataFrame({"condition": ["a", "a", "b"], "seed": [0, 1, 1]})).seed.tolist()
    [0, 1]
    """
    return table[table.seed == table.groupby("condition").seed.transform("min")]


def missed(runs: pd.DataFrame) -> pd.Series:
    """Which runs missed one of the solver's tolerances."""
    return ~(runs.solved & runs.converged)


def tally(runs: pd.DataFrame) -> str:
    """A sentence for a footnote on how many runs missed a tolerance."""
    if missed(runs).any():
        return f"{missed(runs).sum()} of {len(runs)} runs missed a tolerance."
    return f"All {len(runs)} runs met the tolerances."
