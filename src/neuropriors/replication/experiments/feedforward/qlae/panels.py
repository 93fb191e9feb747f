"""What each kind of dependence does to QLAE, beside the images that it learns."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, COLOURS, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.shared import curves
from neuropriors.replication.experiments.shared.dependence import series


def fig2d(figure: SubFigure, tables: Tables) -> None:
    scores, pixels = tables["scores"], tables["pixels"]
    left, *right = figure.subplots(1, 3, width_ratios=[6, 5, 5])
    modularity(left, scores, tables["authors"])
    if not pixels.empty:
        for axes, (kind, own) in zip(right, pixels.groupby("kind"), strict=True):
            traversals(axes, own)
            axes.set_title(f"{kind}s".capitalize())
        right[1].set_yticks([])
    accuracy = tables["factors"].groupby("factor").from_latents.mean()
    footnote(
        figure,
        f"Mean and standard error over {scores.seed.nunique()} seeds. "
        f"{curves.unsolved_note(scores)} Right: the first seed on independent factors. The hardest "
        f"factor is read from the latents with {accuracy.min():.0%} accuracy.",
    )


def modularity(axes: Axes, scores: pd.DataFrame, authors: pd.DataFrame) -> None:
    columns = "multiinformation", "cinfom"
    for name, label in {"corner": "corner cut", "correlated": "correlated"}.items():
        ours, theirs, colour = series(scores, name), series(authors, name), COLOURS[name]
        curves.mean_curve(axes, ours[ours.solved], *columns, color=colour, marker=".", label=label)
        curves.unsolved(axes, ours, *columns, color=colour)
        curves.quoted(axes, theirs.multiinformation, theirs.cinfom, color=colour)
    curves.quoted(axes, [], [], color=BLACK, label="authors, on Isaac3D")
    axes.set(xlabel="normalised multiinformation", ylabel="CInfoM")
    images = "a rendered stand-in for Isaac3D" if scores.stand_in.any() else "Isaac3D"
    axes.set_title(f"{scores.model.iloc[0].capitalize()} QLAE, on {images}")
    low, high = axes.get_ylim()
    axes.set_ylim(min(low, 0.3), max(high, 0.62))
    axes.locator_params(nbins=5)
    axes.legend()


def traversals(axes: Axes, pixels: pd.DataFrame) -> None:
    """A row of images for each factor, and a column for each of its levels."""
    place, factors = pd.factorize(pixels.factor)
    side = pixels.row.max() + 1
    pitch = side + max(1, side // 16)
    sheet = np.full((len(factors) * pitch, (pixels.level.max() + 1) * pitch, 3), 255, np.uint8)
    rows, columns = place * pitch + pixels.row, pixels.level * pitch + pixels.column
    sheet[rows, columns] = pixels[["red", "green", "blue"]]
    axes.imshow(sheet)
    axes.set_yticks(np.arange(len(factors)) * pitch + side / 2, factors)
    axes.set_xticks([])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
