"""Settings of the crossing of the two priors."""

from collections.abc import Mapping

from pydantic import PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.training.falling_cost import FallingCost


class Genes(Slice):
    gem: PositiveInt
    sgem: PositiveInt
    random_basis: PositiveInt


class Train(FallingCost):
    hidden_side: PositiveInt  # the hidden layer is a square sheet
    genes: Genes


class Measure(Slice):
    solved_below: PositiveFloat
    restarts: PositiveInt  # of Louvain, each with a shuffle of its own


class Settings(TrainedExperiment):
    train: Train
    measure: Measure

    def groups(self) -> Mapping[str, Slice]:
        return {"encodings": self.train}
