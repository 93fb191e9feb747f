"""The teacher-student experiment's settings."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Slice, TrainedExperiment

Share = Annotated[float, Field(gt=0, lt=1)]


class Data(Slice):
    levels: Annotated[tuple[Share, ...], Field(min_length=1)]  # of normalised multiinformation
    bins: Annotated[int, Field(ge=2, le=256)]
    band: Share  # half the width of the correlated family's ridge, as a share of a state's range


class Teachers(Slice):
    reach: Share  # the hidden states run from -reach to reach
    length: PositiveInt
    sequences: PositiveInt
    test_sequences: PositiveInt
    assigned_together: Annotated[int, Field(ge=1, le=2000)]  # the assignment's cost is cubic


class Train(Slice):
    teachers: Teachers
    neurons: PositiveInt
    steps: PositiveInt
    batch: PositiveInt
    lr: PositiveFloat
    clip_norm: PositiveFloat
    activity_cost: NonNegativeFloat
    weight_cost: NonNegativeFloat


class Measure(Slice):
    learned_r2: Share


class Settings(TrainedExperiment):
    data: Data
    train: Train
    measure: Measure
