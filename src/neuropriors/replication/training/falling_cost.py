"""The recipe by which what-where networks converge, whatever generates their weights."""

from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from neuropriors.replication.core.settings import Slice
from neuropriors.replication.training.schedules import Schedule, geometric

Share = Annotated[float, Field(ge=0, le=1)]


class FallingCost(Slice):
    """The paper's small cost leaves a landscape too flat for Adam, so the cost starts high."""

    steps: PositiveInt
    lr: PositiveFloat
    energy_cost: PositiveFloat
    first_energy_cost: PositiveFloat
    cost_falls_between: tuple[Share, Share]

    @model_validator(mode="after")
    def falls_forwards(self) -> Self:
        start, stop = self.cost_falls_between
        if start > stop:
            raise ValueError(f"cost_falls_between is reversed. Write [{stop:g}, {start:g}].")
        return self

    def cost(self, steps: int) -> Schedule:
        """The energy cost at each step of a run of that length."""
        start, stop = (share * steps for share in self.cost_falls_between)
        return geometric(self.first_energy_cost, self.energy_cost, start, stop)
