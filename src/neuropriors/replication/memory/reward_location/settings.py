"""Reward location's settings."""

from typing import Annotated

from pydantic import Field, field_validator

from neuropriors.replication.core.settings import TrainedExperiment
from neuropriors.replication.memory.settings import Solver, Tolerances


class Train(Solver):
    fixed_shares: tuple[Annotated[float, Field(ge=0, le=1)], ...]
    walk_states: int = Field(ge=3)  # fewer would not reach every cell

    @field_validator("fixed_shares")
    @classmethod
    def _comparable(cls, shares: tuple[float, ...]) -> tuple[float, ...]:
        if 1 not in shares or min(shares) == 1:
            raise ValueError("the claims compare a share of 1 with smaller ones, so list both.")
        return tuple(sorted(set(shares)))


class Settings(TrainedExperiment):
    train: Train
    measure: Tolerances
