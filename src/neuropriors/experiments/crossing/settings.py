"""Settings of the crossing of the two priors."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.study.settings import Slice, TrainedExperiment

Share = Annotated[float, Field(ge=0, le=1)]


class Genes(Slice):
    gem: PositiveInt
    sgem: PositiveInt
    random_basis: PositiveInt


class Train(Slice):
    hidden_side: PositiveInt  # the hidden layer is a square sheet
    genes: Genes
    steps: PositiveInt
    lr: PositiveFloat
    energy_cost: PositiveFloat
    first_energy_cost: PositiveFloat
    cost_falls_between: tuple[Share, Share]


class Measure(Slice):
    solved_below: PositiveFloat
    restarts: PositiveInt  # of Louvain, each with a shuffle of its own


class Settings(TrainedExperiment):
    train: Train
    measure: Measure

    def groups(self) -> Mapping[str, Slice]:
        return {"encodings": self.train}
