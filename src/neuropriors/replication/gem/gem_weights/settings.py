"""Settings of the four classifiers whose weights are drawn."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.gem.names import ImageName


class Data(Slice):
    images: ImageName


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

    def groups(self) -> Mapping[str, Slice]:
        recipes = self.train.model_dump()
        side = recipes.pop("hidden_side")
        return {kind: Group(hidden_side=side, **recipe) for kind, recipe in recipes.items()}
