"""Settings of the compression sweep."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.gem.names import ImageName


class Data(Slice):
    images: ImageName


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

    def groups(self) -> Mapping[str, Slice]:
        recipe = self.train.model_dump(include=set(Recipe.model_fields))
        sweeps = {kind: value for kind, value in self.train if isinstance(value, Sweep)}
        return {kind: Group(**recipe, **dict(sweep)) for kind, sweep in sweeps.items()}
