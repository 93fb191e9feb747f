"""Every neuron's incoming weights as a picture, with the neurons laid out in space."""

from functools import partial

from matplotlib.figure import SubFigure

from neuropriors.plotting.theme import footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem import CLASSES, TITLES
from neuropriors.replication.experiments.gem.measures import counted, images_of
from neuropriors.replication.experiments.shared.weights import weight_grid


def weights_panel(condition: str, figure: SubFigure, tables: Tables) -> None:
    runs = tables["scores"].query("condition == @condition")
    seed = tables["weights"].query("condition == @condition").seed.iloc[0]
    shown, finished = runs[runs.seed == seed].iloc[0], runs[~runs.failed]
    above, below = figure.subplots(2, height_ratios=[CLASSES, 1])
    for axes, layer, columns in (above, "hidden", None), (below, "output", CLASSES):
        weights = images_of(tables["weights"], condition=condition, layer=layer)
        picture = weight_grid(axes, weights, columns)
        bar = figure.colorbar(picture, cax=axes.inset_axes((1.03, 0, 0.03, 1)), label="weight")
        if axes is below:  # too short for more than its ends
            bar.set_ticks(list(picture.get_clim()))
            bar.ax.yaxis.set_major_formatter("{x:.2g}")
    above.set_title(f"{shown.parameters:,} parameters, {shown.accuracy:.1%} of test images correct")
    above.set_xlabel("hidden neurons: weights from the pixels")
    below.set_xlabel("outputs 0 to 9: weights from the hidden grid")
    footnote(
        figure,
        f"{TITLES[shown.images]}. Seed {seed} is drawn. Means ({counted(runs)}): accuracy "
        f"{finished.accuracy.mean():.1%}, Moran's I across neighbouring hidden neurons "
        f"{finished.moran_across.mean():z.2f}.",
    )


s2a = s3a = partial(weights_panel, "direct")
s3b = partial(weights_panel, "random_basis")
s3c = partial(weights_panel, "gem")
s2b = s3d = partial(weights_panel, "sgem")
