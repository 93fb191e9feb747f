"""Remembering two images over time, after Warden and Miller (range paper, App. J.3)."""

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import TrainedExperiment
from neuropriors.replication.experiments.memory import Solver, Tolerances


class Settings(TrainedExperiment):
    train: Solver
    measure: Tolerances


MANIFEST = Manifest(
    analyses={
        "networks": Analysis(
            runs="Each run's convergence, and its share of image-and-time neurons.",
            tuning="The share of each neuron's variance that the interaction explains.",
            courses="Three example neurons' time courses in each run.",
        ),
        "recordings": Analysis(
            recorded_courses="Three recorded neurons' time courses; empty without recordings.",
            groups=(),
            files=("image-memory.*",),
        ),
    },
    panels={
        "fig5g": Panel(
            "The task of Warden and Miller",
            "Two images are shown, each followed by a delay, and then both are reported.",
            (),
            size=(4.8, 2.0),
        ),
        "fig5h": Panel(
            "Recorded neurons over time",
            "Mean activity by first image and by second, in your recordings.",
            ("recorded_courses",),
            size=(4.8, 3.7),
            files=("image-memory.*",),
        ),
        "fig5i": Panel(
            "Model neurons over time",
            "Mean activity by first image and by second. The two images always differ, so a neuron "
            "that is tuned to one place shows a weaker, inverted effect of the other.",
            ("courses", "runs"),
            size=(4.8, 3.7),
        ),
    },
    claim_tables=("runs", "tuning"),
    resources=Resources(cpu_only=True),
    score=Score("runs", "conjunctive_share", "share of conjunctive neurons"),
)
