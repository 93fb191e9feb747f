"""Both priors at once: what-where under each encoding, with and without energy constraints."""

from collections.abc import Mapping

from pydantic import PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.training.schedules import FallingCost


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


MANIFEST = Manifest(
    analyses={
        "modularity": Analysis(scores="Each run's error, energy, linear CInfoM and graph Q.")
    },
    panels={
        "x10": Panel(
            "Modular wiring against modular tuning",
            "The what-where network under each encoding of its weights, trained with and without "
            "a cost on activity and weights. Left: Louvain's Q of its wiring against the linear "
            "CInfoM of its hidden neurons. Right: the part of Q that is lost when each hidden "
            "neuron's weights are shuffled among its partners.",
            ("scores",),
            size=(6.8, 3.0),
        )
    },
    resources=Resources(mem_mb=1000, minutes=15),
    score=Score("scores", "cinfom", "CInfoM", by=("condition",)),
)
