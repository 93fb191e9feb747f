"""Sequence memory's settings."""

from collections.abc import Mapping

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.memory.settings import Solver, Tolerances


class Sweep(Solver):
    """`weight_cost` is the one that the panels show and most claims use."""

    other_weight_costs: tuple[PositiveFloat, ...]


class Authors(Slice):
    """The authors' own loss, in which every term is a sum, and the two ways we minimise it."""

    neurons: int = Field(ge=2)
    activity_weight: PositiveFloat
    weights_weight: PositiveFloat
    fit_weight: PositiveFloat
    negativity_weight: PositiveFloat
    ridge: PositiveFloat
    free_error: PositiveFloat
    rounds: PositiveInt
    steps: PositiveInt
    lr: PositiveFloat


class Train(Slice):
    sweep: Sweep
    authors: Authors


class Settings(TrainedExperiment):
    train: Train
    measure: Tolerances

    def groups(self) -> Mapping[str, Slice]:
        return {"sweep": self.train.sweep, "authors": self.train.authors}
