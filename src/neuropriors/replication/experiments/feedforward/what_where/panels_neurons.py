"""The inputs, and single neurons: half-planes, mixed ReLUs, and whole networks of each variant."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.arrays import Array
from neuropriors.plotting.theme import GREY, PALE, SIGNED, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.shared.weights import image_grid, weight_grid
from neuropriors.replication.experiments.shared.what_where_task import LEVELS

VARIANTS = {
    "one-hot": "One pixel, one-hot outputs",
    "letters": "Letters, one-hot outputs",
    "two-outputs": "One pixel, two outputs",
}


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


def fig9(figure: SubFigure, tables: Tables) -> None:
    inputs = tables["inputs"]
    grid = figure.subplots(inputs.shapes.nunique(), inputs.what.nunique())
    images = inputs.groupby(["shapes", "what", "where"], sort=False)
    for axes, ((shapes, what, where), pixels) in zip(grid.flat, images, strict=True):
        axes.imshow(pixels.pivot(index="row", columns="column", values="value"), cmap="Greys")
        for edge in (2.5, 5.5):
            axes.axhline(edge, color=GREY, linewidth=0.3)
            axes.axvline(edge, color=GREY, linewidth=0.3)
        axes.set(xticks=[], yticks=[], ylabel=shapes, xlabel=f"what {what}\nwhere {where}")
        axes.spines[:].set_visible(True)
        axes.label_outer()


def networks(figure: SubFigure, tables: Tables, constrained: bool) -> None:
    """A column a variant: every neuron's input weights above its tuning."""
    runs, maps = tables["variants"].query("constrained == @constrained"), tables["variant_maps"]
    grid = figure.subplots(2, len(VARIANTS))
    for (above, below), (variant, title) in zip(grid.T, VARIANTS.items(), strict=True):
        own = runs[runs.variant == variant]
        rows, score = maps[maps.condition.isin(own.condition)], own.conditional_score[own.solved]
        above.set_title(f"{title}\nconditional score {score.mean():.2f} ± {score.sem():.2f}")
        if rows.empty:  # every run diverged
            continue
        weights, tuning = (pictures(rows, kind) for kind in ("weights", "tuning"))
        weight = weight_grid(above, weights / np.abs(weights).max())
        weight.set_clim(-1, 1)
        draw = image_grid if constrained else weight_grid
        activity = draw(below, tuning / np.abs(tuning).max())
        activity.set_clim(0 if constrained else -1, 1)
    grid[0, 0].set_ylabel("weight of each pixel")
    grid[1, 0].set_ylabel("tuning: what down, where across")
    figure.colorbar(weight, ax=grid[0], label="weight / largest in the network", shrink=0.7)
    figure.colorbar(activity, ax=grid[1], label="activity / largest in the network", shrink=0.7)
    footnote(
        figure,
        f"Each tile is a neuron of seed {maps.seed.iloc[0]}, from those that prefer what to those "
        "that prefer where. Scores are the mean and standard error over those of "
        f"{runs.seed.nunique()} seeds that solved the task ({runs.solved.sum()} of {len(runs)} "
        "runs).",
    )


fig10, fig11 = partial(networks, constrained=False), partial(networks, constrained=True)


def pictures(rows: pd.DataFrame, kind: str) -> Array:
    """One run's maps of one kind: neurons x 9 x 9."""
    ordered = rows[rows.kind == kind].sort_values(["place", "row", "column"])
    return ordered.value.to_numpy().reshape(-1, LEVELS, LEVELS)
