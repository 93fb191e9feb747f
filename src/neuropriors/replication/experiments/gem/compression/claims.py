"""The claim of section D."""

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.intervals import proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.gem.names import TITLES

HELD = 0.5


@Claim(
    "gem",
    "Sec D",
    "A one-layer GEM resembles PCA",
    test=f"The span of its input genes holds at least {HELD:.0%} of the image variance that as "
    "many principal components hold",
    paper_value="argued, with no figure",
    panels=("x8",),
)
def gem_pca(tables: Tables) -> Finding:
    runs = tables["pca"]
    images = runs.images.iloc[0]
    held = {
        size: proportion(rows.held) for size, rows in runs[runs.genes == "trained"].groupby("size")
    }
    best = max(held, key=lambda size: held[size].mean)
    means = runs.groupby(["genes", "size"])[["held", "recovered"]].mean()

    def span(genes: str, column: str) -> str:
        return f"{means.loc[genes, column].min():.2f} to {means.loc[genes, column].max():.2f}"

    finding = Finding(
        Finding.of(*(Value("", share).above(HELD) for share in held.values())).verdict,
        (Value(f"share of PCA's variance, at best ({best} genes)", held[best], ".2f").above(HELD),),
        f"On {TITLES[images]}, over gene counts: the trained genes hold {span('trained', 'held')}, "
        f"untrained ones {span('initial', 'held')}, and the learned change alone "
        f"{span('change', 'held')}. Regression on the trained genes recovers "
        f"{span('trained', 'recovered')}, and on untrained ones {span('initial', 'recovered')}.",
    )
    return finding.unless(images not in ("mnist", "digits"), "The claim is about MNIST.").unless(
        runs.failed.any(), "Some runs failed."
    )
