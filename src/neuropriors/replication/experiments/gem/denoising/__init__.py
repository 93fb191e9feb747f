"""Denoising autoencoders, direct and encoded (section C, Figs. S4 and S5)."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.experiments.gem import Data as Images


class Data(Images):
    erased: Annotated[float, Field(ge=0, lt=1)]  # the chance that a pixel is set to 0


class Train(Slice):
    hidden_side: Annotated[int, Field(ge=2)]  # the hidden neurons lie on a square with this side
    gem_genes: PositiveInt
    sgem_genes: PositiveInt
    width: PositiveFloat  # σ of S-GEM's fixed Gaussians
    steps: PositiveInt
    batch: PositiveInt
    lr: PositiveFloat


class Measure(Slice):
    solved_below: PositiveFloat  # the test BCE, in nats a pixel


class Settings(TrainedExperiment):
    data: Data
    train: Train
    measure: Measure

    def groups(self) -> Mapping[str, Slice]:
        return dict.fromkeys(("direct", "gem", "sgem"), self.train)


EXAMPLES = "scores", "examples"


def activity_panel(model: str) -> Panel:
    caption = f"The {model} autoencoder's hidden neurons on their grid, for each corrupted digit."
    return Panel(f"Hidden activity, {model}", caption, EXAMPLES, size=(4.0, 1.9))


def weights_panel(layer: str, model: str) -> Panel:
    return Panel(
        f"{layer.capitalize()} weights, {model}",
        f"The incoming weights of each {layer} neuron of the {model} autoencoder, with inputs and "
        "neurons laid out in space; red is positive and blue negative.",
        ("scores", "smoothness", "weights"),
        size=(3.6, 3.6),
    )


MANIFEST = Manifest(
    analyses={
        "measure": Analysis(
            scores="A run's parameter count and test BCE, with the floor.",
            smoothness="Moran's I of one layer of a run's weights.",
            weights="One weight of the first seed's network.",
            examples="One pixel or hidden neuron, for one example digit.",
        )
    },
    panels={
        "s4a": Panel(
            "Inputs",
            "Test digits, clean and with pixels set to 0 at random.",
            EXAMPLES,
            size=(4.0, 1.9),
        ),
        "s4b": activity_panel("direct"),
        "s4c": activity_panel("GEM"),
        "s4d": activity_panel("S-GEM"),
        "s4e": Panel(
            "Outputs",
            "What each autoencoder makes of the corrupted digits, with its binary cross-entropy "
            "(BCE) on the test set and the least BCE that any output can have.",
            EXAMPLES,
            size=(5.0, 2.9),
        ),
        "s5a": weights_panel("hidden", "direct"),
        "s5b": weights_panel("hidden", "GEM"),
        "s5c": weights_panel("hidden", "S-GEM"),
        "s5d": weights_panel("output", "direct"),
        "s5e": weights_panel("output", "GEM"),
        "s5f": weights_panel("output", "S-GEM"),
    },
    claim_tables=("scores", "smoothness"),
    score=Score("scores", "bce", "cross-entropy", by=("condition",)),
)
