"""Digits on their way through the autoencoders (Fig. S4), and the weights (Fig. S5)."""

from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.image import AxesImage

from neuropriors.arrays import Array
from neuropriors.plotting.theme import UNSIGNED, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem import CLASSES, ENCODINGS, TITLES
from neuropriors.replication.experiments.gem.measures import counted, images_of
from neuropriors.replication.experiments.shared.weights import image_grid, weight_grid

INK = "gray_r"
SQUARES = {
    "hidden": "hidden neurons: weights from the pixels",
    "output": "output pixels: weights from the hidden grid",
}


def from_0_to_1(axes: Axes, images: Array, columns: int, cmap: str) -> AxesImage:
    picture = image_grid(axes, images, columns, cmap)
    picture.set_clim(0, 1)
    return picture


def image_set(tables: Tables) -> str:
    return TITLES[tables["scores"].images.iloc[0]]


def drawn_seed(table: pd.DataFrame, condition: str) -> int:
    return table.seed[table.condition == condition].iloc[0]


def s4a(figure: SubFigure, tables: Tables) -> None:
    for axes, stage in zip(figure.subplots(2), ("clean", "corrupted"), strict=True):
        from_0_to_1(axes, images_of(tables["examples"], stage=stage), CLASSES, INK)
        axes.set_title(stage, loc="left")
    footnote(figure, f"The first test image of each class. {image_set(tables)}.")


def activity_panel(condition: str, figure: SubFigure, tables: Tables) -> None:
    activity = images_of(tables["examples"], condition=condition, stage="activity")
    picture = from_0_to_1(figure.subplots(), activity, CLASSES // 2, UNSIGNED)
    figure.colorbar(picture, label="activity", shrink=0.8, aspect=12)
    seed = drawn_seed(tables["examples"], condition)
    footnote(figure, f"The hidden grid for the corrupted 0 to 9; seed {seed}. {image_set(tables)}.")


def s4e(figure: SubFigure, tables: Tables) -> None:
    scores = tables["scores"]
    models = scores.groupby("condition")
    for axes, (condition, runs) in zip(figure.subplots(len(models)), models, strict=True):
        restored = images_of(tables["examples"], condition=condition, stage="restored")
        from_0_to_1(axes, restored, CLASSES, INK)
        axes.set_title(
            f"{ENCODINGS[condition]}: {runs.parameters.iloc[0]:,} parameters, "
            f"BCE {runs.bce.mean():.3f} ({counted(runs)})",
            loc="left",
        )
    footnote(
        figure,
        "Each model's first run is drawn. BCE is in nats a test pixel, mean over seeds. A perfect "
        f"output scores {scores.floor.iloc[0]:.3f}, the entropy floor, and the mean image "
        f"{scores.mean_image_bce.iloc[0]:.3f}. {image_set(tables)}.",
    )


def weights_panel(condition: str, layer: str, figure: SubFigure, tables: Tables) -> None:
    axes = figure.subplots()
    picture = weight_grid(axes, images_of(tables["weights"], condition=condition, layer=layer))
    figure.colorbar(picture, label="weight", shrink=0.8, aspect=25)
    axes.set_xlabel(SQUARES[layer])
    runs = tables["smoothness"].query("condition == @condition and layer == @layer")
    seed = drawn_seed(tables["weights"], condition)
    count = counted(tables["scores"].query("condition == @condition"))
    footnote(
        figure,
        f"Seed {seed} is drawn. Moran's I, mean over seeds ({count}): "
        f"{runs.moran_within.mean():z.2f} within neurons, "
        f"{runs.moran_across.mean():z.2f} across them. {image_set(tables)}.",
    )


KINDS = "direct", "gem", "sgem"
s4b, s4c, s4d = (partial(activity_panel, kind) for kind in KINDS)
s5a, s5b, s5c = (partial(weights_panel, kind, "hidden") for kind in KINDS)
s5d, s5e, s5f = (partial(weights_panel, kind, "output") for kind in KINDS)
