"""Recalling a cued colour, after Panichello and Buschman (range paper, App. J.2)."""

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import TrainedExperiment
from neuropriors.replication.experiments.memory import Solver, Tolerances


class Settings(TrainedExperiment):
    train: Solver
    measure: Tolerances


MANIFEST = Manifest(
    analyses={
        "networks": Analysis(runs="Each run's convergence, and how its two memories lie."),
        "recordings": Analysis(
            recorded="The recordings' subspace correlation; empty without recordings.",
            groups=(),
            files=("cued-memory.*",),
        ),
    },
    panels={
        "fig4c": Panel(
            "The cued task of Panichello and Buschman",
            "Two colours are shown together. After a delay, a cue says which one to report.",
            (),
            size=(4.4, 2.0),
        ),
        "fig4d": Panel(
            "Alignment of two remembered colours",
            "Subspace correlation for networks of least energy under each sampling, with the cue "
            "biases of Eq. 125 and without them, and for any recordings.",
            ("runs", "recorded"),
            size=(4.4, 3.0),
        ),
    },
    claim_tables=("runs",),
    resources=Resources(cpu_only=True),
    score=Score("runs", "correlation", "subspace correlation", by=("condition",)),
)
