"""The range paper's models of working memory and of space (Section 5), and what they all set."""

from typing import Literal, get_args

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Slice

Sampling = Literal["with replacement", "without replacement", "correlated"]
WITH, WITHOUT, CORRELATED = SAMPLINGS = get_args(Sampling)


class Solver(Slice):
    neurons: int = Field(ge=2)
    rounds: PositiveInt
    weight_cost: PositiveFloat


class Tolerances(Slice):
    fit_error: PositiveFloat
    negativity: PositiveFloat
    drift: PositiveFloat
