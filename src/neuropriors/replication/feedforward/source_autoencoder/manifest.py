"""What the source-autoencoder experiment makes."""

from neuropriors.replication.core.manifest import Analysis, Claim, Manifest, Panel, Resources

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
            {"unconstrained": "As scores, for runs that only reconstruct independent sources."},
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
    claims=(
        Claim(
            "autoencoder-corner",
            "range Fig 2",
            "A cut corner mixes a nonlinear autoencoder more than correlation does",
            "CInfoM averaged over the shared range of multiinformation is lower for corner",
            "corner falls to 0.66; correlated stays at 0.96 or more",
            panels=("fig2c",),
        ),
        Claim(
            "autoencoder-halves",
            "range Sec 3",
            "The latents each encode half of a source",
            "A ReLU of one source explains 90% of the variance of 80% of active latents, on "
            "independent sources",
            "stated without a number",
            panels=("fig2c",),
        ),
        Claim(
            "autoencoder-constraints",
            "range App G",
            "Independent sources modularise with the constraints and not without",
            "CInfoM above 0.9 with and below 0.5 without",
            "0.98 with; no number without",
            panels=("fig2c",),
        ),
    ),
    claim_tables=("scores", "latents", "unconstrained"),
    resources=Resources(minutes=60),
)
