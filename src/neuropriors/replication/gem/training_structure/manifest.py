"""What the experiment on structure during training makes."""

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score

Q = (
    "Newman's Q of Louvain's partition of a 784-100-100-10 network, with |W| as the edges. The "
    "definition is ours."
)
GENES = "by number of genes, beside the direct network."
SMALL = (3.6, 3.0)


def distance_panels(ids: tuple[str, str, str], name: str, pairs: str) -> tuple[Panel, ...]:
    definition = (
        f"Mean distance between test images of {pairs}, in the top 3 principal components of both "
        "hidden layers, which are refitted at each snapshot. The definition is ours."
    )
    titles = (
        f"{name}-class distance",
        f"{name}-class distance, GEM",
        f"{name}-class distance, S-GEM",
    )
    captions = definition, f"The same for GEM, {GENES}", f"The same for S-GEM, {GENES}"
    return tuple(
        Panel("gem", *words, ("representation",), SMALL)
        for words in zip(ids, titles, captions, strict=True)
    )


MANIFEST = Manifest(
    analyses=(
        Analysis("wiring", {"modularity": "Q for one run, snapshot and restart of Louvain."}),
        Analysis(
            "activity",
            {
                "representation": "Test accuracy and class distances for one run and snapshot.",
                "z_scored": "The same distances with each neuron z-scored.",
            },
        ),
    ),
    panels=(
        Panel(
            "gem",
            "s6a",
            "Modularity during training",
            f"Left: {Q} Right: the same with the negative weights left out, a second reading of "
            "the supplement, which does not say how it treats signs.",
            ("modularity",),
            size=(6.8, 3.2),
        ),
        Panel("gem", "s6b", "Modularity of GEM", f"Q of GEM {GENES}", ("modularity",), (4.2, 3.2)),
        Panel(
            "gem", "s6c", "Modularity of S-GEM", f"Q of S-GEM {GENES}", ("modularity",), (5.5, 3.2)
        ),
        Panel(
            "gem",
            "s6d",
            "Modularity against accuracy",
            "Each condition's mean Q against its mean test accuracy, snapshot by snapshot.",
            ("modularity", "representation"),
            size=(5.5, 3.2),
        ),
        *distance_panels(("s7a", "s7b", "s7c"), "Within", "one class"),
        *distance_panels(("s7d", "s7e", "s7f"), "Between", "different classes"),
    ),
    claim_tables=("modularity", "representation", "z_scored"),
    resources=Resources(mem_mb=3000, minutes=30),
    score=Score("modularity", "q", "modularity Q", ("condition",), "batches == batches.max()"),
)
