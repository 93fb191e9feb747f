"""How often the test of the theory is right, on simulated neurons whose code is known."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Experiment, Slice

Several = Annotated[int, Field(ge=2, le=1000)]


class Measure(Slice):
    designs: tuple[Literal["triangle", "band", "full"], ...] = Field(min_length=1)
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
    analyses=(
        Analysis("verdicts", {"verdicts": "One simulated recording, and the verdict on it."}),
        Analysis(
            "power", {"power": "One size of experiment: its reported power, and its successes."}
        ),
    ),
    panels=(
        Panel(
            "extra",
            "x15",
            "The test of the theory on simulated neurons",
            "Left: the verdicts on Poisson neurons that follow the theory, and on some that don't, "
            "in three designs. Right: the power that predict reports, against the share of "
            "simulated experiments that succeed.",
            ("verdicts", "power"),
            size=(8.6, 4.4),
        ),
    ),
    resources=Resources(mem_mb=600, minutes=20),
    score=Score("verdicts", "additive_score", "score of main effects", by=("population",)),
)
