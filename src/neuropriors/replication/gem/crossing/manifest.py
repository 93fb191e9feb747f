"""What the crossing of the two priors makes."""

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score

MANIFEST = Manifest(
    analyses=(
        Analysis("modularity", {"scores": "Each run's error, energy, linear CInfoM and graph Q."}),
    ),
    panels=(
        Panel(
            "extra",
            "x10",
            "Modular wiring against modular tuning",
            "The what-where network under each encoding of its weights, trained with and without "
            "a cost on activity and weights. Left: Louvain's Q of its wiring against the linear "
            "CInfoM of its hidden neurons. Right: the part of Q that is lost when each hidden "
            "neuron's weights are shuffled among its partners.",
            ("scores",),
            size=(6.8, 3.0),
        ),
    ),
    resources=Resources(mem_mb=1000, minutes=15),
    score=Score("scores", "cinfom", "CInfoM", by=("condition",)),
)
