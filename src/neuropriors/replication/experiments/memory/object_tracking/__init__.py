"""Tracking three objects, one of them unknown to the analyst (range paper, App. J.4)."""

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.experiments.memory.settings import Solver, Tolerances


class Train(Solver):
    random_share: float = Field(gt=0, le=1)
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
    analyses=(
        Analysis(
            "networks",
            {
                "runs": "Each run's convergence, accuracy and modularity.",
                "information": "What each object explains of each neuron, with 3 known or 2.",
            },
        ),
    ),
    panels=(
        Panel(
            "range",
            "fig5a",
            "Rooms with three objects",
            "Most rooms are random and the rest are lined up, so the objects' places are "
            "correlated, yet every combination occurs.",
            (),
            size=(4.8, 2.6),
        ),
        Panel(
            "range",
            "fig5b",
            "The tracking network",
            "A linear RNN sees the room once, and then updates where the objects lie from its own "
            "moves alone.",
            (),
            size=(4.8, 2.6),
        ),
        Panel(
            "range",
            "fig5c",
            "With all three objects known",
            "The share of each neuron's variance that an object's place explains beyond the other "
            "objects' places.",
            ("information", "runs"),
            size=(4.8, 2.4),
        ),
        Panel(
            "range",
            "fig5d",
            "With the third object unknown",
            "The same neurons, analysed without object 3. Its neurons appear weakly and equally "
            "tuned to both of the others.",
            ("information", "runs"),
            size=(4.8, 2.4),
        ),
    ),
    claim_tables=("runs", "information"),
    resources=Resources(cpu_groups=("*",)),
    score=Score("runs", "score", "modularity"),
)
