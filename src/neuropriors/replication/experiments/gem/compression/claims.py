"""Our test of section D, which argues from the rank of a product and measures nothing."""

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.intervals import proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, SolvedRuns, Value

HELD = 0.5


@Claim(
    "Sec D",
    "A one-layer GEM's input genes find the images' principal components",
    test=f"The span of its input genes holds at least {HELD:.0%} of the image variance that as "
    "many principal components hold",
    paper_value="not tested: it argues that W has rank G, as in PCA",
    panels=("x8",),
    kind="ours",
)
def gem_pca(tables: Tables) -> Finding:
    solved = SolvedRuns(tables["pca"].query("genes == 'trained'"))
    shares = (
        Value(f"share of PCA's variance with {size} genes", proportion(runs.held), ".2f")
        for size, runs in solved.table.groupby("size")
    )
    found = solved.finding(*(share.above(HELD) for share in shares))
    is_digits = solved.table.images.isin(["mnist", "digits"]).all()
    return found.unless(not is_digits, "The claim is about MNIST.")
