"""How each modularity score behaves on simulated neurons whose modularity is known."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Experiment, Slice

Repeats = Annotated[int, Field(ge=2)]


class Measure(Slice):
    levels: Annotated[int, Field(ge=3)]  # of each of the two variables
    neurons: PositiveInt
    populations: PositiveInt  # of each kind, at each point of a sweep
    correlation: Annotated[float, Field(ge=0, le=0.8)]  # of the variables in the correlated design
    baseline: PositiveFloat
    trials: Repeats  # a condition, while the modulation is swept
    modulation: PositiveFloat  # peak to peak, while the trials are swept
    trials_sweep: tuple[Repeats, ...] = Field(min_length=1)
    modulation_sweep: tuple[PositiveFloat, ...] = Field(min_length=1)
    scenario_populations: PositiveInt  # of each; a quarter as many if it breaks an assumption


class Settings(Experiment):
    measure: Measure


MANIFEST = Manifest(
    analyses={
        "scores": Analysis(scores="One simulated population, under each score."),
        "scenarios": Analysis(scenarios="One population on interleaved trials, and its truth."),
        "hard_scenarios": Analysis(
            time_scenarios="One population in a task whose variables change slowly.",
            violations="One population that breaks an assumption of the method.",
            comparisons="The test of whether two simulated groups differ.",
        ),
        "real_noise": Analysis(
            real_noise="One population of simulated tuning on recorded neurons.",
            files=("real-noise*.npy",),
        ),
    },
    panels={
        "x4": Panel(
            "Modularity scores on noisy neurons",
            "Simulated Poisson neurons in a task of two variables, against the number of trials "
            "(top) and the depth of tuning (bottom). A faithful score gives modular neurons 1 and "
            "mixed ones 0, and does not score untuned ones.",
            ("scores",),
            size=(9.4, 4.7),
        ),
        "x13": Panel(
            "When tuning modularity can be trusted",
            "How often untuned populations get a score, how often the 95% interval of tuned ones "
            "holds the truth, how wide it is, and how often two groups are said to differ. "
            "Grey rows break an assumption of the method.",
            ("scenarios", "time_scenarios", "real_noise", "violations", "comparisons"),
            size=(9.4, 9.4),
        ),
    },
    resources=Resources(mem_mb=500, minutes=10),
    score=Score("scores", "tuning_modularity", "tuning modularity", by=("population",)),
)
