"""The source autoencoder's settings."""

from collections.abc import Mapping

from pydantic import Field, FilePath, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.feedforward.lattice_settings import Dependence


class Data(Dependence):
    levels: int = Field(ge=3)
    counts: FilePath | None = None  # a user's own distribution; see supplied.py


class Train(Slice):
    hidden: PositiveInt
    latents: PositiveInt
    initial_scale: PositiveFloat
    batch: PositiveInt
    steps: PositiveInt
    warm_up: NonNegativeInt
    lr: PositiveFloat
    reconstruction_cost: PositiveFloat
    activity_cost: NonNegativeFloat
    negativity_cost: NonNegativeFloat
    weight_cost: NonNegativeFloat


class Measure(Slice):
    solved_below: PositiveFloat
    neighbours: PositiveInt
    noise: PositiveFloat


class Settings(TrainedExperiment):
    data: Data
    train: Train
    measure: Measure

    def groups(self) -> Mapping[str, Slice]:
        no_costs = dict.fromkeys(["activity_cost", "negativity_cost", "weight_cost"], 0.0)
        return {"sweep": self.train, "unconstrained": self.train.model_copy(update=no_costs)}
