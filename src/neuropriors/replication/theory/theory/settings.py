"""Settings of the theory experiment."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Experiment, Slice


class Measure(Slice):
    weight_cost: PositiveFloat
    weight_costs: tuple[PositiveFloat, ...] = Field(min_length=1)  # where lambda is varied
    random_designs: PositiveInt
    random_cuts: PositiveInt  # for each size of the corner cut
    supports: PositiveInt  # with and without all four corners
    weightings: PositiveInt  # of each support that has them all
    most_staircase_cells: Annotated[int, Field(ge=1, le=20)]
    most_items: Annotated[int, Field(ge=6, le=12)]
    highest_frequency: Annotated[int, Field(ge=3)]
    random_codes: PositiveInt
    l1_starts: PositiveInt


class Settings(Experiment):
    measure: Measure
