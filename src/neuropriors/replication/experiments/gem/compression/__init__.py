"""Accuracy against parameters for each encoding, and GEM's likeness to PCA (gem section D)."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.experiments.gem import Data, Measure


class Sweep(Slice):
    """The networks of one encoding, each of which is trained with one layer and with two."""

    # Genes, or basis vectors; for direct networks, which have neither, hidden neurons.
    sizes: tuple[PositiveInt, ...] = Field(min_length=1)
    steps: PositiveInt


class Recipe(Slice):
    hidden_side: PositiveInt  # an encoded hidden layer is a square sheet
    sgem_first_rule: PositiveFloat  # multiplies the rule with which a two-layer S-GEM starts
    batch: PositiveInt
    lr: PositiveFloat
    last_lr: PositiveFloat
    lr_falls_after: Annotated[float, Field(ge=0, le=1)]  # a share of the run
    checkpoints: tuple[PositiveInt, ...]  # steps, besides the last, at which accuracy is recorded


class Train(Recipe):
    direct: Sweep
    random_basis: Sweep
    gem: Sweep
    sgem: Sweep


class Group(Recipe, Sweep):
    """What one encoding's jobs see, so that a change to another's sweep doesn't rerun them."""


class Settings(TrainedExperiment):
    data: Data
    train: Train
    measure: Measure

    def groups(self) -> Mapping[str, Slice]:
        recipe = self.train.model_dump(include=set(Recipe.model_fields))
        sweeps = {kind: value for kind, value in self.train if isinstance(value, Sweep)}
        return {kind: Group(**recipe, **dict(sweep)) for kind, sweep in sweeps.items()}


MANIFEST = Manifest(
    data=(".images", "load_images"),
    analyses={
        "scores": Analysis(accuracy="One run's parameters and test accuracy at one step."),
        "likeness_to_pca": Analysis(
            pca="The image variance that a one-layer GEM's input genes capture, over PCA's.",
            groups=("gem",),
        ),
    },
    panels={
        "x7": Panel(
            "Accuracy against parameters",
            "Final accuracy on the whole test set. Encoded networks keep their shape and vary "
            "their genes or basis vectors. Direct two-layer networks vary their hidden neurons, "
            "which is the plain way to save parameters.",
            ("accuracy",),
            size=(6.2, 3.0),
        ),
        "x8": Panel(
            "GEM's input genes against principal components",
            "A one-layer GEM with a fixed readout, as in section D. Left: the variance of the "
            "training images that lies in the span of its input genes. Right: the variance that "
            "regression recovers from the images' projections on them. PCA scores 1 on both.",
            ("pca",),
            size=(6.2, 3.0),
        ),
    },
    claim_tables=("pca",),
    resources=Resources(mem_mb=1500, minutes=15),
    score=Score("accuracy", "accuracy", "test accuracy", by=("kind", "layers"), where="final"),
)
