"""Single neurons: half-planes on independent sources, and mixed ReLUs after a corner cut."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.arrays import Array
from neuropriors.plotting.theme import PALE, SIGNED, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.feedforward.what_where.maps import pictures


def fig8b(figure: SubFigure, tables: Tables) -> None:
    neurons, shown, maps = examples(tables, "independent")
    weights, tuning = pictures(maps, "weights"), pictures(maps, "tuning")
    top, bottom = figure.subplots(2, len(shown), squeeze=False)
    for axes, picture, neuron in zip(top, weights, shown.itertuples(), strict=True):
        axes.imshow(picture / np.abs(picture).max(), cmap=SIGNED, vmin=-1, vmax=1)
        axes.set(title=f"{neuron.half}\nR² = {neuron.half_plane_fit:.3f}", xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
    top[0].set_ylabel("pixel weights")
    figure.colorbar(top[0].images[0], ax=top, label="weight", shrink=0.8, ticks=[-1, 0, 1])
    tuning_row(bottom, tuning / tuning.max(axis=(1, 2), keepdims=True), "what")
    figure.colorbar(bottom[0].images[0], ax=bottom, label="activity", shrink=0.8, ticks=[0, 1])
    for axes in bottom:
        axes.set_xlabel("where")
    footnote(figure, f"{summary(neurons, shown, 'half_plane_fit')} Each map is scaled to its peak.")


def fig5f(figure: SubFigure, tables: Tables) -> None:
    neurons, shown, maps = examples(tables, "corner")
    tuning, theory = pictures(maps, "tuning"), pictures(maps, "theory")
    peak = np.nanmax([tuning, theory], axis=(0, 2, 3))[:, None, None]
    grid = figure.subplots(2, len(shown), sharex=True, squeeze=False)
    tuning_row(grid[0], tuning / peak, "network\nwhat")
    tuning_row(grid[1], theory / peak, "theory\nwhat")
    for (above, below), fit in zip(grid.T, shown.theory_fit, strict=True):
        above.set_title(f"R² = {fit:.3f}")
        below.set_xlabel("where")
    figure.colorbar(grid[0, 0].images[0], ax=grid, label="activity", shrink=0.6, ticks=[0, 1])
    footnote(
        figure,
        f"{summary(neurons, shown, 'theory_fit')} Grey is left out of training. Each column is "
        "scaled to its peak.",
    )


def examples(tables: Tables, manipulation: str) -> tuple[pd.DataFrame, ...]:
    """A manipulation's active neurons, those that are drawn, and their maps."""
    neurons, maps = tables["minibatch_neurons"], tables["minibatch_neuron_maps"]
    neurons = neurons[neurons.manipulation == manipulation]
    maps = maps[maps.condition.isin(neurons.condition)]
    return neurons, maps[["seed", "neuron"]].drop_duplicates().merge(neurons), maps


def tuning_row(row: list[Axes], tunings: Array, label: str) -> None:
    for axes, picture in zip(row, tunings, strict=True):
        axes.imshow(picture, vmin=0, vmax=1, extent=(0.5, 9.5, 9.5, 0.5))
        axes.set(xticks=[1, 5, 9], yticks=[], facecolor=PALE)
        axes.spines[:].set_visible(False)
    row[0].set(ylabel=label, yticks=[1, 5, 9])


def summary(neurons: pd.DataFrame, shown: pd.DataFrame, fit: str) -> str:
    return (
        f"Seed {shown.seed.iloc[0]}. Over all {len(neurons)} active neurons of "
        f"{neurons.seed.nunique()} seeds, the median R² is {neurons[fit].median():.3f}."
    )
