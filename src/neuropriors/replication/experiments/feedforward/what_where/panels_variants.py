"""The variants' inputs, and their networks with and without the constraints."""

import numpy as np
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import GREY, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.feedforward.what_where.maps import pictures
from neuropriors.replication.experiments.shared.weights import image_grid, weight_grid

VARIANTS = {
    "one-hot": "One pixel, one-hot outputs",
    "letters": "Letters, one-hot outputs",
    "two-outputs": "One pixel, two outputs",
}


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


def fig10(figure: SubFigure, tables: Tables) -> None:
    networks(figure, tables, constrained=False)


def fig11(figure: SubFigure, tables: Tables) -> None:
    networks(figure, tables, constrained=True)


def networks(figure: SubFigure, tables: Tables, constrained: bool) -> None:
    """A column a variant: every neuron's input weights above its tuning."""
    runs, maps = tables["variants"].query("constrained == @constrained"), tables["variant_maps"]
    grid = figure.subplots(2, len(VARIANTS))
    for (above, below), (variant, title) in zip(grid.T, VARIANTS.items(), strict=True):
        own = runs[runs.variant == variant]
        rows, score = maps[maps.condition.isin(own.condition)], own.conditional_score
        above.set_title(f"{title}\nconditional score {score.mean():.2f} ± {score.sem():.2f}")
        weights, tuning = (pictures(rows, kind) for kind in ("weights", "tuning"))
        weight = weight_grid(above, weights / np.abs(weights).max())
        weight.set_clim(-1, 1)
        activity = (image_grid if constrained else weight_grid)(
            below, tuning / np.abs(tuning).max()
        )
        activity.set_clim(0 if constrained else -1, 1)
    grid[0, 0].set_ylabel("weight of each pixel")
    grid[1, 0].set_ylabel("tuning: what down, where across")
    figure.colorbar(weight, ax=grid[0], label="weight / largest in the network", shrink=0.7)
    figure.colorbar(activity, ax=grid[1], label="activity / largest in the network", shrink=0.7)
    footnote(
        figure,
        f"Each tile is a neuron of seed {maps.seed.iloc[0]}, from those that prefer what to those "
        f"that prefer where. Scores are the mean and standard error over {runs.seed.nunique()} "
        f"seeds; {(~runs.solved).sum()} of {len(runs)} runs did not solve the task.",
    )
