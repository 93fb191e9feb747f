"""What the metric calibration makes."""

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score

MANIFEST = Manifest(
    analyses=(Analysis("scores", {"scores": "One simulated population, under each score."}),),
    panels=(
        Panel(
            "extra",
            "x4",
            "Modularity scores on noisy neurons",
            "Simulated Poisson neurons in a task of two variables, against the number of trials "
            "(top) and the depth of tuning (bottom). A faithful score gives modular neurons 1 and "
            "mixed ones 0, and does not score untuned ones.",
            ("scores",),
            size=(9.4, 4.7),
        ),
    ),
    resources=Resources(mem_mb=500, minutes=10),
    score=Score("scores", "tuning_modularity", "tuning modularity", by=("population",)),
)
