"""Space and reward in entorhinal cortex (the range paper as published, Fig. 4)."""

from typing import Annotated

from pydantic import Field, field_validator

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import TrainedExperiment
from neuropriors.replication.experiments.memory import Solver, Tolerances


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


MANIFEST = Manifest(
    analyses={
        "networks": Analysis(
            runs="Each run's convergence, and its modularity by both scores.",
            neurons="What position and displacement each explain of each neuron.",
            maps="Each neuron's activity at each position, in two rooms.",
        ),
        "theory": Analysis(
            theory="The exact theory's verdict at each share of fixed rooms.",
            ranges="How often each position occurs with each displacement.",
        ),
    },
    panels={
        "x12a": Panel(
            "Space and reward: the task and its range",
            "An agent is shown a reward once. It then walks, and reports its position and the "
            "reward's displacement from it. While any room has a scattered reward, every pair of "
            "the two occurs.",
            ("ranges", "theory"),
            size=(8.4, 2.3),
        ),
        "x12b": Panel(
            "Modularity against the share of fixed rooms",
            "Networks of least energy, by the authors' score and by one that takes position and "
            "displacement as categories and conditions each on the other.",
            ("runs", "theory"),
            size=(5.6, 3.1),
        ),
        "x12c": Panel(
            "Example neurons in two rooms",
            "A position neuron keeps its map from room to room, and a displacement neuron's map "
            "moves with the reward. A mixed neuron does neither.",
            ("maps", "neurons", "runs"),
            size=(4.6, 3.4),
        ),
    },
    claim_tables=("runs", "theory"),
    resources=Resources(cpu_only=True),
    score=Score("runs", "conditional_score", "modularity", ("fixed_share",)),
)
