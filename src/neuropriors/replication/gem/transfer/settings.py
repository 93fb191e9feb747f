"""Settings of the transfer experiment."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.gem.names import ImageName
from neuropriors.replication.gem.transfer.arms import MORE_GENES_SOURCES, SOURCES

Rates = Annotated[tuple[PositiveFloat, ...], Field(min_length=1)]


class Data(Slice):
    digits: ImageName
    shapes: ImageName
    validation: PositiveInt  # images held out of each training set


class Stopping(Slice):
    """The authors' rule: stop after `patience` checks in a row below the best."""

    most_steps: PositiveInt
    check_every: PositiveInt
    check_images: PositiveInt
    patience: PositiveInt

    @model_validator(mode="after")
    def has_a_check(self) -> Self:
        if self.check_every > self.most_steps:
            raise ValueError("check_every must not exceed most_steps.")
        return self


class Authors(Slice):
    """The learning rates of the authors' public scripts."""

    source_lr: PositiveFloat
    mlp_readout_lr: PositiveFloat
    evolution_lr: PositiveFloat
    learning_lr: PositiveFloat


class Controlled(Slice):
    """The rates that each model chooses from, and the readout's fit."""

    mlp_lrs: Rates
    sgem_lrs: Rates
    readout_penalty: PositiveFloat  # the prior precision of a weight on whitened features
    readout_iterations: PositiveInt  # L-BFGS gives up after so many


class Train(Slice):
    hidden_side: PositiveInt  # the hidden neurons lie on a square with this side
    genes: PositiveInt
    batch: PositiveInt
    stopping: Stopping
    authors: Authors
    controlled: Controlled


class MoreGenes(Slice):
    """What the second reading of the gene count sees."""

    train: Train
    genes: PositiveInt


class Settings(TrainedExperiment):
    data: Data
    train: Train
    more_genes: PositiveInt

    def groups(self) -> Mapping[str, Slice]:
        more = MoreGenes(train=self.train, genes=self.more_genes)
        return {**dict.fromkeys(SOURCES, self.train), **dict.fromkeys(MORE_GENES_SOURCES, more)}
