"""Object tracking's settings."""

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.memory.settings import Solver, Tolerances


class Train(Solver):
    random_share: float = Field(gt=0, le=1)
    cross_entropy: PositiveFloat


class Measure(Slice):
    tolerances: Tolerances
    test_rooms: PositiveInt
    test_moves: PositiveInt
    least_accuracy: float = Field(ge=0, le=1)


class Settings(TrainedExperiment):
    train: Train
    measure: Measure
