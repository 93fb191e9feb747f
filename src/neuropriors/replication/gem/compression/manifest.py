"""What the compression sweep makes."""

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score

MANIFEST = Manifest(
    analyses=(
        Analysis("scores", {"accuracy": "One run's parameters and test accuracy at one step."}),
        Analysis(
            "likeness_to_pca",
            {"pca": "The image variance that a one-layer GEM's input genes capture, over PCA's."},
            groups=("gem",),
        ),
    ),
    panels=(
        Panel(
            "extra",
            "x7",
            "Accuracy against parameters",
            "Final accuracy on the whole test set. Encoded networks keep their shape and vary "
            "their genes or basis vectors. Direct two-layer networks vary their hidden neurons, "
            "which is the plain way to save parameters.",
            ("accuracy",),
            size=(6.2, 3.0),
        ),
        Panel(
            "extra",
            "x8",
            "GEM's input genes against principal components",
            "A one-layer GEM with a fixed readout, as in section D. Left: the variance of the "
            "training images that lies in the span of its input genes. Right: the variance that "
            "regression recovers from the images' projections on them. PCA scores 1 on both.",
            ("pca",),
            size=(6.2, 3.0),
        ),
    ),
    claim_tables=("pca",),
    resources=Resources(mem_mb=1500, minutes=15),
    score=Score("accuracy", "accuracy", "test accuracy", by=("kind", "layers"), where="final"),
)
