"""Is S-GEM's hidden layer alone in having spatial structure?"""

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import difference, estimate
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.gem.names import ENCODINGS

SOLVED = 0.8  # the accuracy below which a classifier has not learned its task


@Claim(
    "gem",
    "Figs S2, S3",
    "Only S-GEM's weights are spatially structured",
    test="Moran's I across neighbouring hidden neurons is higher than for each other encoding",
    paper_value="S-GEM alone, judged by eye",
    panels=("s3a", "s3b", "s3c", "s3d"),
    kind="by construction",
    control=Control("GEM in place of S-GEM", swapped("scores", "condition", "gem", "sgem")),
)
def spatial_weights(tables: Tables) -> Finding:
    scores = tables["scores"]
    across = {kind: runs.moran_across for kind, runs in scores.groupby("condition")}
    leads = [difference(across["sgem"], across[kind]) for kind in across if kind != "sgem"]
    within = scores.groupby("condition").moran_within.mean()
    return Finding(
        Finding.of(*(Value("", lead).positive() for lead in leads)).verdict,
        tuple(
            Value(name, estimate(across[kind]), ".2f") for kind, name in reversed(ENCODINGS.items())
        ),
        "S-GEM's weights are smooth by construction, before any training. Within a neuron, I is "
        + ", ".join(f"{within[kind]:.2f} for {name}" for kind, name in ENCODINGS.items())
        + ".",
    ).unless(not (scores.accuracy >= SOLVED).all(), f"A run is under {SOLVED:.0%} accuracy.")
