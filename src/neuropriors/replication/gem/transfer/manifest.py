"""What transfer makes."""

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score

ARMS = (
    "of the seven arms under the public scripts' protocol: a transferred MLP, two untrained and "
    "two transferred S-GEMs, and both models trained on the task itself."
)

MANIFEST = Manifest(
    analyses=(
        Analysis(
            "measure",
            {
                "scores": "One arm's test accuracy and live units, for a protocol, task and seed.",
                "tuning": "One learning rate that the controlled protocol tried for a run.",
            },
            groups=("mlp-from-*", "sgem-from-*"),
        ),
        Analysis(
            "more_genes",
            {"more_genes": "The same scores of S-GEM's arms, with more genes."},
            groups=("more-genes-from-*",),
        ),
    ),
    panels=(
        Panel(
            "gem",
            "s2c",
            "Transfer protocols",
            "After the first task the first layer is frozen, and only a readout learns the second: "
            "the MLP's own, a new dense one, or the genes of S-GEM's output neurons.",
            tables=(),
            size=(3.5, 3.1),
            module="diagram",
        ),
        Panel("gem", "s2d", "Transfer to digits", f"Test accuracy {ARMS}", ("scores",), (5.2, 3.1)),
        Panel(
            "gem", "s2e", "Transfer from digits", f"Test accuracy {ARMS}", ("scores",), (5.2, 3.1)
        ),
        Panel(
            "extra",
            "x9",
            "Transfer, controlled",
            "The seven arms with ReLUs in both models, learning rates chosen on validation images "
            "and readouts fitted to convergence; and how many hidden units each rate leaves alive.",
            ("scores", "tuning"),
            size=(10.0, 3.6),
        ),
    ),
    claim_tables=("scores", "more_genes"),
    resources=Resources(mem_mb=3000, minutes=30),
    score=Score("scores", "accuracy", "test accuracy", ("condition",), "protocol == 'controlled'"),
)
