"""Single neurons: their variances, their weights, and their tuning curves or rate maps."""

from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from neuropriors.arrays import Array
from neuropriors.plotting.theme import BLACK, BLUE, GREEN, GREY, RED, legend_above, shortened

MAX_POINTS = 12  # of a tuning curve as recorded
MANY_DOTS = 2000  # are drawn as an image in a vector file


def draw_variances(axes: Axes, table: pd.DataFrame, is_tuned: Array, named: Sequence[int]) -> None:
    """`table` has the share of each neuron's variance that each of two variables explains.

    Modular neurons lie along the axes, and evenly mixed ones on the diagonal. Those at the `named`
    positions get a letter each.
    """
    points = 100 * table.to_numpy()
    low, high = np.nanmin(points, initial=0), np.nanmax(points, initial=1)
    limits = low - 0.04 * high, 1.06 * high
    axes.plot([0, high], [0, high], color=GREY, linewidth=0.5, linestyle=":")
    _dots(axes, points[~is_tuned & ~np.isnan(points[:, 0])], "#BBBBBB", "not tuned")
    _dots(axes, points[is_tuned], BLUE, "tuned")
    for letter, (x, y) in zip(ascii_lowercase, np.nan_to_num(points[list(named)]), strict=False):
        axes.plot(x, y, "o", color=BLACK, markersize=4.5, fillstyle="none", mew=0.7)
        axes.annotate(letter, (x, y), (0, 4), textcoords="offset points", ha="center")
    across, up = (f"{shortened(name)} (% of variance)" for name in table)
    axes.set(xlabel=across, ylabel=up, xlim=limits, ylim=limits, aspect="equal")
    legend_above(axes)


def draw_weights(axes: Axes, table: pd.DataFrame, predicted: Array, classes: Array | None) -> None:
    """Neurons' weights on two variables, over the `predicted` directions.

    `classes` is 1 for a neuron that is mixed with predicted signs, -1 with others, and otherwise 0.
    """
    points = table.to_numpy()
    reach = 1.1 * np.abs(points).max(initial=0.1)
    for end in predicted:
        if (length := np.linalg.norm(end)) > 0.1:
            ray = np.outer(end * 2 * reach / length, [0, 1])
            axes.plot(*ray, color=GREEN, alpha=0.3, linewidth=3, label="optimal code")
    if classes is None:
        _dots(axes, points, BLACK, "neurons")
    else:
        _dots(axes, points[classes == 0], GREY, "not clearly mixed")
        _dots(axes, points[classes > 0], BLUE, "predicted signs")
        _dots(axes, points[classes < 0], RED, "other signs")
    x, y = (f"weight on {shortened(name)} (s.d. per s.d.)" for name in table)
    axes.set(xlabel=x, ylabel=y, xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    legend_above(axes)


def draw_tuning_curve(axes: Axes, fitted: pd.Series, recorded: pd.Series) -> None:
    """A curve, and the activity on each sample. Both are indexed by the variable's value."""
    recorded = recorded.dropna().astype(float)
    values = recorded.index.to_numpy()
    if is_continuous := len(set(values)) > MAX_POINTS and not np.isin(values, fitted.index).all():
        bins = pd.Series(values).groupby(pd.cut(values, MAX_POINTS), observed=True)
        values = bins.transform("mean").to_numpy()
    # The curve is fitted for all sessions' values, and says nothing where this one has few.
    ends = recorded.index.to_series().quantile([0.005, 0.995] if is_continuous else [0, 1])
    fitted = fitted[fitted.index.to_series().between(*ends)]
    means = recorded.groupby(values).agg(["mean", "sem"])
    axes.errorbar(means.index, means["mean"], means["sem"], fmt=".", color=GREY, elinewidth=0.6)
    axes.plot(fitted, color=BLUE)
    if recorded.min() >= 0:  # from 0, so that noise is not stretched to look like tuning
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])


def draw_rate_map(axes: Axes, places: pd.DataFrame, rates: Array, unit: str) -> None:
    """Rates over the first two columns of `places`. NaN is left blank."""
    x, y = places.columns[:2]
    table = pd.Series(rates).groupby([places[y], places[x]]).mean().unstack()
    lowest = np.nanmin(rates, initial=0)
    if table.size <= 2 * len(places):
        shown = axes.pcolormesh(table.columns, table.index, table, vmin=lowest, rasterized=True)
    else:
        shown = axes.scatter(places[x], places[y], 6, rates, vmin=lowest)  # type: ignore[assignment]
    spans = np.ptp(places[[x, y]].to_numpy(), axis=0)
    axes.set(xlabel=shortened(x), ylabel=shortened(y))
    axes.set_box_aspect(float(np.clip(spans[1] / spans[0], 0.5, 1.5)))
    axes.figure.colorbar(shown, cax=axes.inset_axes((1.04, 0, 0.05, 1)), label=unit)


def _dots(axes: Axes, points: Array, colour: str, label: str) -> None:
    if count := len(points):
        label, is_many = f"{label} ({count:,})", count > MANY_DOTS
        axes.plot(*points.T, "o", color=colour, ms=2.8, mew=0, label=label, rasterized=is_many)
