"""What gem-weights makes."""

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score

LAYOUT = (
    "Each square is one neuron's incoming weights, with inputs and neurons laid out in space; "
    "red is positive and blue negative."
)
DIRECT = "Direct MLP", f"A 784-64-10 ReLU classifier whose every weight is learned. {LAYOUT}"
RANDOM_BASIS = "Random basis", f"The classifier as a learned mixture of random ones. {LAYOUT}"
GEM = "GEM", f"The classifier with learned genes for each neuron and one wiring rule. {LAYOUT}"
SGEM = "S-GEM", f"The classifier with genes that are Gaussians over each layer. {LAYOUT}"
PANELS = {"s2a": DIRECT, "s2b": SGEM, "s3a": DIRECT, "s3b": RANDOM_BASIS, "s3c": GEM, "s3d": SGEM}

MANIFEST = Manifest(
    analyses=(
        Analysis(
            "measure",
            {
                "scores": "A run's parameter count, test accuracy and Moran's I.",
                "weights": "One weight of the first seed's network.",
            },
        ),
    ),
    panels=tuple(
        Panel("gem", name, title, caption, ("scores", "weights"), size=(3.7, 4.5))
        for name, (title, caption) in PANELS.items()
    ),
    claim_tables=("scores",),
    resources=Resources(mem_mb=1500),
    score=Score("scores", "accuracy", "test accuracy", by=("condition",)),
)
