"""What noise does to principal angles, and to the subspace correlation."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, BLUE, GREY, PURPLE, RED, footnote
from neuropriors.replication.core.tables import Tables

ESTIMATES = {
    "first_angle": ("first angle", BLUE),
    "second_angle": ("second angle", RED),
    "mean_angle": ("their mean", GREY),
}


def fig13(figure: SubFigure, tables: Tables) -> None:
    draws = tables["noisy_planes"]
    angle_histograms(figure.subplots(), draws, 72)
    footnote(figure, conditions(draws))


def fig14(figure: SubFigure, tables: Tables) -> None:
    draws = tables["noisy_planes"]
    left, right = figure.subplots(1, 2, width_ratios=[3, 2])
    angle_histograms(left, draws, 85)
    correlations(right, draws)
    footnote(figure, conditions(draws))


def angle_histograms(axes: Axes, draws: pd.DataFrame, angle: int) -> None:
    draws = draws[draws.angle == angle]
    for column, (label, colour) in ESTIMATES.items():
        counts, edges = np.histogram(draws[column], bins=36, range=(0, 90))
        axes.stairs(counts, edges, fill=True, color=colour, alpha=0.15)
        axes.stairs(counts, edges, color=colour, label=f"{label}: {draws[column].mean():.1f}°")
        top = axes.get_xaxis_transform()
        axes.plot(draws[column].mean(), 0.98, "v", color=colour, markersize=5, transform=top)
    axes.axvline(angle, color=BLACK, linestyle="--", linewidth=1, label=f"truth: {angle}°")
    axes.margins(y=0.12)
    axes.set(xlabel="estimated angle (degrees)", ylabel="draws", xlim=(0, 90))
    axes.set_xticks(range(0, 91, 15))
    axes.legend(loc="upper left")


def correlations(axes: Axes, draws: pd.DataFrame) -> None:
    by_angle = draws.groupby("angle")
    places = np.arange(by_angle.ngroups)
    violins = axes.violinplot([some.correlation for _, some in by_angle], places, showextrema=False)
    for body in violins["bodies"]:  # type: ignore[attr-defined]
        body.set(facecolor=PURPLE, alpha=0.3)
    exact, ends = by_angle.exact_correlation.mean(), (places - 0.35, places + 0.35)
    axes.hlines(exact, *ends, color=BLACK, linestyle="--", linewidth=1, label="without noise")
    axes.plot(places, by_angle.correlation.mean(), "o", color=PURPLE, label="with noise")
    axes.set_xticks(places, [str(angle) for angle in by_angle.groups])
    axes.set(xlabel="true angle (degrees)", ylabel="subspace correlation", ylim=(-1, 1.15))
    axes.legend(loc="upper right", ncols=2, columnspacing=1, handletextpad=0.4)


def conditions(draws: pd.DataFrame) -> str:
    return (
        f"Simulated: {draws.seed.nunique():,} draws of noise, of variance "
        f"{draws.noise_variance.iloc[0]:g} an entry, on unit vectors in "
        f"{draws.neurons.iloc[0]} neurons. Markers are averages."
    )
