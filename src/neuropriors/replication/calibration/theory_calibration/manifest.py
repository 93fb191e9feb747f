"""What the calibration of the theory's test makes."""

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score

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
