"""What the experiment on structure during training makes."""

from neuropriors.replication.core.manifest import Analysis, Claim, Manifest, Panel, Resources

Q = (
    "Newman's Q of Louvain's partition of a 784-100-100-10 network, with |W| as the edges. The "
    "definition is ours."
)
GENES = "by number of genes, beside the direct network."
SMALL = (3.6, 2.7)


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
            {"representation": "Test accuracy and class distances for one run and snapshot."},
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
            size=(6.6, 2.8),
        ),
        Panel("gem", "s6b", "Modularity of GEM", f"Q of GEM {GENES}", ("modularity",), (4.2, 2.8)),
        Panel(
            "gem", "s6c", "Modularity of S-GEM", f"Q of S-GEM {GENES}", ("modularity",), (4.2, 2.8)
        ),
        Panel(
            "gem",
            "s6d",
            "Modularity against accuracy",
            "Each condition's mean Q against its mean test accuracy, snapshot by snapshot.",
            ("modularity", "representation"),
            size=(4.6, 2.8),
        ),
        *distance_panels(("s7a", "s7b", "s7c"), "Within", "one class"),
        *distance_panels(("s7d", "s7e", "s7f"), "Between", "different classes"),
    ),
    claims=(
        Claim(
            "q-rises-falls",
            "gem Fig S6a",
            "A direct network's Q rises and then falls",
            "The peak exceeds both the first and the last value, by more than the spread over "
            "seeds and over Louvain's restarts",
            "rises over batches 8 to 40, then declines slowly",
            panels=("s6a",),
        ),
        Claim(
            "q-accuracy",
            "gem Fig S6d",
            "A direct network's Q peaks near 90% accuracy, and an encoded one's at a lower "
            "accuracy",
            "Accuracy at the peak is between 85% and 95% for direct, and lower than that for GEM "
            "and S-GEM at their largest gene count",
            "peak at 90% for direct; lower for GEM and S-GEM",
            panels=("s6d",),
        ),
        Claim(
            "gem-q",
            "gem Fig S6b",
            "GEM starts more modular than direct, and more so with 3 or 5 genes",
            "That order at the first batch",
            "3 or 5 genes > 10 or more > direct",
            panels=("s6b",),
        ),
        Claim(
            "gem-q-relaxes",
            "gem Fig S6b",
            "With 10 or more genes Q rises and relaxes to about where it began; with 3 or 5 it "
            "stays flat",
            "The last value is nearer the first than the peak is; and the range of Q over "
            "training is smaller with 3 or 5 genes",
            "returns to its first level; stable with 3 or 5 genes",
            panels=("s6b",),
        ),
        Claim(
            "sgem-q",
            "gem Fig S6c",
            "S-GEM stays more modular than direct throughout",
            "Q is higher at every snapshot",
            "high throughout",
            panels=("s6c",),
        ),
        Claim(
            "within-distance",
            "gem Fig S7",
            "Within-class distance overshoots for direct and GEM, and plateaus for S-GEM",
            "The last value is under 90% of the peak for direct and for GEM with 10 or more "
            "genes, and above that for S-GEM",
            "direct and GEM overshoot; S-GEM plateaus",
            panels=("s7a", "s7b", "s7c"),
        ),
        Claim(
            "between-distance",
            "gem Fig S7",
            "Between-class distance overshoots for S-GEM",
            "The last value is under 90% of the peak for S-GEM with 10 or more genes",
            "S-GEM overshoots",
            panels=("s7f",),
        ),
    ),
    claim_tables=("modularity", "representation"),
    resources=Resources(mem_mb=3000, minutes=30),
)
