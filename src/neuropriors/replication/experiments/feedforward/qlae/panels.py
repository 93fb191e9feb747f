"""What each kind of dependence does to QLAE, beside the images that it learns."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import BLACK, COLOURS, RED, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.shared.curves import mean_curve, quoted
from neuropriors.replication.experiments.shared.dependence import series


def fig2d(figure: SubFigure, tables: Tables) -> None:
    scores, pixels = tables["scores"], tables["pixels"]
    left, right = figure.subfigures(1, 2, width_ratios=[5, 4], squeeze=False)[0]
    modularity(left.subplots(), scores, tables["authors"])
    left.legend(loc="outside lower center", ncols=2)
    for axes, kind in zip(right.subplots(2), ["image", "reconstruction"], strict=True):
        traversals(axes, pixels[pixels.kind == kind])
        axes.set_title(f"{kind}s")
    accuracy = tables["factors"].groupby("factor").from_latents.mean()
    footnote(
        figure,
        f"Left: mean and standard error over {scores.seed.nunique()} seeds; "
        f"{(~scores.solved).sum()} of {len(scores)} runs did not reconstruct, and all are kept. "
        f"Right: seed {pixels.seed.iloc[0]} on independent factors. A classifier reads each factor "
        f"from the latents with a mean accuracy of {accuracy.min():.0%} to {accuracy.max():.0%}.",
    )


def modularity(axes: Axes, scores: pd.DataFrame, authors: pd.DataFrame) -> None:
    for name, label in {"corner": "corner cut", "correlated": "correlated"}.items():
        ours, theirs, colour = series(scores, name), series(authors, name), COLOURS[name]
        mean_curve(axes, ours, "multiinformation", "cinfom", color=colour, marker=".", label=label)
        quoted(axes, theirs.multiinformation, theirs.cinfom, color=colour)
    quoted(axes, [], [], color=BLACK, label="authors, Isaac3D (quoted)")
    axes.set(xlabel="normalised multiinformation", ylabel="CInfoM", ylim=(0, 1))
    axes.locator_params(axis="x", nbins=5)
    if scores.stand_in.any():
        axes.set_title("Stand-in: a rendered room, not Isaac3D", color=RED)
    else:
        axes.set_title("Isaac3D")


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
