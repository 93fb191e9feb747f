"""The weights of a digit classifier under each encoding (Figs. S2a-b and S3)."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.experiments.gem import Data, Measure


class Recipe(Slice):
    steps: PositiveInt
    batch: PositiveInt
    lr: PositiveFloat  # Adam's first rate, which falls to 0 along half a cosine


class EncodedRecipe(Recipe):
    genes: PositiveInt


class Train(Slice):
    hidden_side: Annotated[int, Field(ge=2)]  # the hidden neurons lie on a square with this side
    direct: Recipe
    random_basis: EncodedRecipe
    gem: EncodedRecipe
    sgem: EncodedRecipe


class Group(Recipe):
    """What the job for one encoding sees."""

    hidden_side: int
    genes: int = 0


class Settings(TrainedExperiment):
    data: Data
    train: Train
    measure: Measure

    def groups(self) -> Mapping[str, Slice]:
        recipes = self.train.model_dump()
        side = recipes.pop("hidden_side")
        return {kind: Group(hidden_side=side, **recipe) for kind, recipe in recipes.items()}


LAYOUT = (
    "Each square is one neuron's incoming weights, with inputs and neurons laid out in space; "
    "red is positive and blue negative."
)
DIRECT = "Direct MLP", f"A 784-64-10 ReLU classifier whose every weight is learned. {LAYOUT}"
RANDOM_BASIS = "Random basis", f"The classifier as a learned mixture of random ones. {LAYOUT}"
GEM = "GEM", f"The classifier with learned genes for each neuron and one wiring rule. {LAYOUT}"
SGEM = "S-GEM", f"The classifier with genes that are Gaussians over each layer. {LAYOUT}"
PANELS = {"s2a": DIRECT, "s2b": SGEM, "s3a": DIRECT, "s3b": RANDOM_BASIS, "s3c": GEM, "s3d": SGEM}

MANIFEST = Manifest(
    data=(".images", "load_images"),
    analyses={
        "measure": Analysis(
            scores="A run's parameter count, test accuracy and Moran's I.",
            weights="One weight of the first seed's network.",
        )
    },
    panels={id: Panel(*texts, ("scores", "weights"), (3.7, 4.5)) for id, texts in PANELS.items()},
    claim_tables=("scores",),
    resources=Resources(mem_mb=1500),
    score=Score("scores", "accuracy", "test accuracy", by=("condition",)),
)
