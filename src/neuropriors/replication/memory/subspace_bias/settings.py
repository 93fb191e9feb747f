"""Subspace-bias's settings. Nothing is trained."""

from typing import Annotated

from pydantic import Field, PositiveFloat

from neuropriors.replication.core.settings import Experiment, Slice


class Measure(Slice):
    neurons: Annotated[int, Field(ge=4)]
    noise_variance: PositiveFloat
    draws: Annotated[int, Field(ge=2)]
    item_counts: tuple[Annotated[int, Field(ge=3)], ...] = Field(min_length=1)
    additive_draws: Annotated[int, Field(ge=1)]


class Settings(Experiment):
    measure: Measure
