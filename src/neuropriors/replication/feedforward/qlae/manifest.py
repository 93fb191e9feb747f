"""What the QLAE experiment makes."""

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score

MANIFEST = Manifest(
    analyses=(
        Analysis(
            "scores",
            {
                "scores": "Each run's reconstruction error and discrete CInfoM.",
                "factors": "How well each factor is read from a run's latents and reconstructions.",
                "pixels": "Sample images and the first independent run's reconstructions of them.",
                "authors": "The authors' mean scores on Isaac3D, quoted.",
            },
            skips=("weights",),  # 3 GB at the gpu preset
        ),
    ),
    panels=(
        Panel(
            "range",
            "fig2d",
            "Modularity of QLAE on images",
            "Left: discrete CInfoM of the eight quantised latents against the dependence of the "
            "four factors. Right: images that vary one factor a row, and their reconstructions. "
            "Only the gpu preset trains the authors' model on Isaac3D; the others train a narrow "
            "model on a rendered stand-in, whose scores can't be compared with the diamonds.",
            ("scores", "factors", "pixels", "authors"),
            size=(5.5, 3.5),
        ),
    ),
    claim_tables=("scores",),
    resources=Resources(mem_mb=2000, minutes=240),  # for one full-size run on a GPU
    score=Score("scores", "cinfom", "discrete CInfoM", by=("manipulation",)),
)
