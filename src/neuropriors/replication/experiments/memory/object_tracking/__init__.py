"""Tracking three objects, one of them unknown to the analyst (range paper, App. J.4)."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.experiments.memory import Solver, Tolerances

Share = Annotated[float, Field(gt=0, le=1)]
# The share of rooms that are random and not lined up, by where it comes from.
RANDOM_SHARES = {0.2: "the authors' saved network", 0.8: "the paper's text"}


class Train(Solver):
    random_share: Share
    other_random_shares: tuple[Share, ...]
    cross_entropy: PositiveFloat


class Measure(Slice):
    tolerances: Tolerances
    test_rooms: PositiveInt
    test_moves: PositiveInt
    least_accuracy: float = Field(ge=0, le=1)


class Settings(TrainedExperiment):
    train: Train
    measure: Measure


MANIFEST = Manifest(
    analyses={
        "networks": Analysis(
            runs="Each run's convergence, accuracy and modularity.",
            information="What each object explains of each neuron, with 3 known or 2.",
        )
    },
    panels={
        "fig5a": Panel(
            "Rooms with three objects",
            "Some rooms are random and the rest are lined up, so the objects' places are "
            "correlated, yet every combination occurs.",
            (),
            size=(4.8, 2.6),
        ),
        "fig5b": Panel(
            "The tracking network",
            "A linear RNN sees the room once, and then updates where the objects lie from its own "
            "moves alone.",
            (),
            size=(4.8, 2.6),
        ),
        "fig5c": Panel(
            "With all three objects known",
            "The share of each neuron's variance that an object's place explains beyond the other "
            "objects' places.",
            ("information", "runs"),
            size=(4.8, 3.2),
        ),
        "fig5d": Panel(
            "With the third object unknown",
            "The same neurons, analysed without object 3. Its neurons appear equally tuned to "
            "both of the others, and more strongly the more rooms are lined up.",
            ("information", "runs"),
            size=(4.8, 3.2),
        ),
    },
    claim_tables=("runs",),
    resources=Resources(cpu_only=True),
    score=Score("runs", "score", "modularity", ("random_share",)),
)
