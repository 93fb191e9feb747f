"""The solver's settings, and the tolerances by which its runs are marked."""

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Slice


class Solver(Slice):
    neurons: int = Field(ge=2)
    rounds: PositiveInt
    weight_cost: PositiveFloat


class Tolerances(Slice):
    fit_error: PositiveFloat
    negativity: PositiveFloat
    drift: PositiveFloat
