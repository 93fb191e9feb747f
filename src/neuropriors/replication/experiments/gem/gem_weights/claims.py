"""Is S-GEM's hidden layer alone in having spatial structure?"""

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import difference
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, SolvedRuns, Value
from neuropriors.replication.experiments.gem import ENCODINGS


@Claim(
    "Figs S2, S3",
    "Only S-GEM's weights are spatially structured",
    test="Moran's I across neighbouring hidden neurons is higher than for each other encoding",
    paper_value="S-GEM alone, judged by eye",
    panels=("s3a", "s3b", "s3c", "s3d"),
    kind="by construction",
    control=Control("GEM in place of S-GEM", swapped("scores", "condition", "gem", "sgem")),
)
def spatial_weights(tables: Tables) -> Finding:
    solved = SolvedRuns(tables["scores"])
    across = {kind: solved.table.moran_across[solved.table.condition == kind] for kind in ENCODINGS}
    sgem = across.pop("sgem")
    return solved.finding(
        *(
            Value(f"S-GEM's I less {ENCODINGS[kind]}", difference(sgem, other), "+.2f").positive()
            for kind, other in across.items()
        ),
        note="S-GEM's weights are smooth by construction, before any training.",
    )
