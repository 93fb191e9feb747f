"""The linear autoencoder's settings."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Slice, TrainedExperiment


class Data(Slice):
    designs_of_each_verdict: PositiveInt
    near_boundary_below: Annotated[float, Field(gt=1, le=2)]  # a ratio


class Train(Slice):
    neurons: Annotated[int, Field(ge=4)]
    weight_cost: PositiveFloat
    steps: Annotated[int, Field(ge=10)]
    lr: PositiveFloat
    last_lr: PositiveFloat
    revivals: Annotated[int, Field(ge=0, le=9)]
    revived_size: PositiveFloat


class Measure(Slice):
    solved_within: PositiveFloat  # of the exact energy, relatively


class Settings(TrainedExperiment):
    data: Data
    train: Train
    measure: Measure
