"""A ReLU network that imitates two recurrent teachers (range paper, Fig. 3e-f)."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment

Share = Annotated[float, Field(gt=0, lt=1)]


class Data(Slice):
    levels: Annotated[tuple[Share, ...], Field(min_length=1)]  # of normalised multiinformation
    bins: Annotated[int, Field(ge=2, le=256)]
    band: Share  # half the width of the correlated family's ridge, as a share of a state's range


class Teachers(Slice):
    reach: Share  # the hidden states run from -reach to reach
    length: PositiveInt
    sequences: PositiveInt
    test_sequences: PositiveInt
    assigned_together: Annotated[int, Field(ge=1, le=2000)]  # the assignment's cost is cubic


class Train(Slice):
    teachers: Teachers
    neurons: PositiveInt
    steps: PositiveInt
    batch: PositiveInt
    lr: PositiveFloat
    clip_norm: PositiveFloat
    activity_cost: NonNegativeFloat
    weight_cost: NonNegativeFloat


class Measure(Slice):
    learned_r2: Share


class Settings(TrainedExperiment):
    data: Data
    train: Train
    measure: Measure

    def groups(self) -> Mapping[str, Slice]:
        """A job for each family halves the longest job. The baseline trains with the corners."""
        return dict.fromkeys(["corner", "correlated"], self.train)


MANIFEST = Manifest(
    analyses={
        "scores": Analysis(
            scores="Each student's held-out error and the modularity of its readout.",
            learning="That modularity at points through each student's training.",
            teacher_states="A sample of the states of corresponding units of the teachers.",
        )
    },
    panels={
        "fig3e": Panel(
            "The teachers' hidden states",
            "A hidden unit of one teacher against its partner in the other. The two families have "
            "the same multiinformation in each column, but only the upper one loses corners.",
            ("teacher_states",),
            size=(5.4, 3.4),
        ),
        "fig3f": Panel(
            "Modularity of the students",
            "Left: Eq. 117 of each student's readout against the dependence of its teachers. "
            "Right: the same score through training, for the baseline and the highest level.",
            ("scores", "learning"),
            size=(5.4, 3.4),
        ),
    },
    claim_tables=("scores", "learning"),
    resources=Resources(mem_mb=1200, minutes=30),
    score=Score("scores", "score", "modularity", by=("manipulation",)),
)
