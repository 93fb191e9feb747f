"""How often `measure` finds what it should, on simulated neurons whose code is known."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Experiment, Slice

Several = Annotated[int, Field(ge=2, le=1000)]


class Measure(Slice):
    designs: tuple[Literal["triangle", "corner", "band", "full"], ...] = Field(min_length=1)
    experiments: PositiveInt  # of each kind
    neurons: Several
    trials: Several  # a condition
    baseline: PositiveFloat
    modulation: PositiveFloat  # from a neuron's worst condition to its best
    few_neurons: Several
    weak_modulation: PositiveFloat
    power_sizes: tuple[tuple[Several, Several], ...] = Field(min_length=1)  # neurons, trials


class Settings(Experiment):
    measure: Measure


MANIFEST = Manifest(
    analyses={
        "verdicts": Analysis(verdicts="One simulated recording, and the finding on it."),
        "tasks": Analysis(tasks="Optimal neurons in a whole design and in a cut one."),
        "power": Analysis(power="One size of experiment: its reported power, and its successes."),
    },
    panels={
        "x15": Panel(
            "Holding simulated recordings against the theory",
            "Left: the findings on Poisson neurons with a known code. Top right: how often the "
            "optimal codes of the full grid and of a cut one are both as predicted, and differ. "
            "Bottom right: the power that predict reports, against the share of simulated "
            "experiments that succeed.",
            ("verdicts", "tasks", "power"),
            size=(8.6, 5.4),
        )
    },
    resources=Resources(mem_mb=600, minutes=20),
    score=Score("verdicts", "score", "modularity", by=("population",)),
)
