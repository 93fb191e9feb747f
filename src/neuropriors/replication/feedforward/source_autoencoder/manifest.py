"""What the source-autoencoder experiment makes."""

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score

MANIFEST = Manifest(
    analyses=(
        Analysis(
            "sweep",
            {
                "scores": "Each run's reconstruction error, loss and CInfoM.",
                "latents": "Each latent's best fit by a ReLU of one source, if independent.",
                "tuning": "The first independent run's latents, each against its best source.",
                "authors": "The authors' mean scores, quoted.",
            },
            groups=("sweep",),
        ),
        Analysis(
            "unconstrained",
            {
                "unconstrained": "As scores, for runs that only reconstruct independent sources.",
                "unconstrained_latents": "As latents, for those runs.",
            },
            groups=("unconstrained",),
        ),
    ),
    panels=(
        Panel(
            "range",
            "fig2c",
            "Modularity of the source autoencoder",
            "Left: CInfoM of the six latents against the dependence of the three sources. The "
            "authors' values leave out runs with a high error; ours keep every run. Right: each "
            "latent of one network against the source that describes it best.",
            ("scores", "unconstrained", "tuning", "authors"),
            size=(5.4, 3.5),
        ),
    ),
    claim_tables=("scores", "latents", "unconstrained", "unconstrained_latents"),
    resources=Resources(minutes=60),
    score=Score("scores", "cinfom", "CInfoM", by=("manipulation",)),
)
