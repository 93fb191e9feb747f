"""Values that change over training, as functions of the step."""

from collections.abc import Callable
from math import cos, pi
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from neuropriors.replication.core.settings import Slice

Schedule = Callable[[int], float]
Share = Annotated[float, Field(ge=0, le=1)]


def constant(value: float) -> Schedule:
    """The same value at every step."""
    return lambda step: value


def cosine(peak: float, steps: int, warm_up: int = 0) -> Schedule:
    """A linear rise over `warm_up` steps, then half a cosine from `peak` down to 0."""

    def value(step: int) -> float:
        if step < warm_up:
            return peak * (step + 1) / warm_up
        return peak * (1 + cos(pi * (step - warm_up) / (steps - warm_up))) / 2

    return value


def plateau(value: float, steps: int, cooling: float = 0.5) -> Schedule:
    """`value`, and then a straight line down to 0 over the last share, `cooling`, of the steps."""
    return lambda step: value * min(1, (steps - step) / max(1, cooling * steps))


def geometric(first: float, last: float, start: float, stop: float) -> Schedule:
    """`first` until step `start`, `last` from step `stop`, and a constant factor a step between."""

    def value(step: int) -> float:
        if step >= stop:
            return last
        if step <= start:
            return first
        return first * (last / first) ** ((step - start) / (stop - start))

    return value


class FallingCost(Slice):
    """The recipe by which what-where networks converge, whatever generates their weights.

    The paper's small cost leaves a landscape too flat for Adam, so the cost starts high.
    """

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
