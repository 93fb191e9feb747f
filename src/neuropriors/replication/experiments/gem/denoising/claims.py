"""Section C's claims about the autoencoders' sizes, errors and filters."""

from itertools import product

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import difference, estimate
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, SolvedRuns, Value
from neuropriors.replication.experiments.gem import ENCODINGS

PAPER_COUNTS = {"direct": 157_684, "gem": 17_674, "sgem": 5_884}
PAPER_BATCH = 64
BCE_TOLERANCE = 0.2


@Claim(
    "Sec C",
    "The direct, GEM and S-GEM autoencoders have 157,684, 17,674 and 5,884 parameters",
    test="Each model learns exactly so many numbers",
    paper_value="157,684; 17,674; 5,884",
    panels=("s4e",),
    control=Control("GEM and S-GEM exchanged", swapped("scores", "condition", "gem", "sgem")),
)
def parameter_counts(tables: Tables) -> Finding:
    ours = tables["scores"].groupby("condition").parameters.first()
    excess = {ENCODINGS[kind]: ours[kind] - stated for kind, stated in PAPER_COUNTS.items()}
    return Finding.of(
        *(
            Value(f"parameters of {name} less the paper's", gap, "+,.0f").between(-1, 1)
            for name, gap in excess.items()
        ),
        note="The paper's GEM count has 10 more than its model learns, which matches a vector of "
        "one number a gene that the authors' layer registers and does not use.",
    )


@Claim(
    "Sec C",
    "Direct, GEM and S-GEM autoencoders denoise equally well",
    test=f"Each test BCE is under {1 + BCE_TOLERANCE:g} times the best",
    paper_value='"competitive", with a BCE of 0.001 for all three, to three decimals',
    panels=("s4e",),
    kind="ours",
)
def equal_denoising(tables: Tables) -> Finding:
    solved = SolvedRuns(tables["scores"])
    bce = {kind: solved.table.bce[solved.table.condition == kind] for kind in PAPER_COUNTS}
    means = solved.table.groupby("condition").bce.mean()
    excess = difference(bce[means.idxmax()], (1 + BCE_TOLERANCE) * bce[means.idxmin()])
    return solved.finding(
        Value(f"the worst BCE less {1 + BCE_TOLERANCE:g} times the best", excess).negative(),
        *(Value(ENCODINGS[kind], estimate(values)) for kind, values in bce.items()),
        note=f"No output can score under the images' entropy, {solved.table.floor.iloc[0]:.3f} "
        "nats a pixel, so 0.001 is not a mean over pixels. A mean divided again by the batch size "
        f"would fit: ours become {means.min() / PAPER_BATCH:.4f} to "
        f"{means.max() / PAPER_BATCH:.4f}.",
    )


@Claim(
    "Fig S5",
    "Only the S-GEM autoencoder learns local filters",
    test="Moran's I within and across neurons is higher than for the other two",
    paper_value="S-GEM alone, judged by eye",
    panels=("s5a", "s5b", "s5c", "s5d", "s5e", "s5f"),
    kind="by construction",
    control=Control("GEM in place of S-GEM", swapped("smoothness", "condition", "gem", "sgem")),
)
def local_filters(tables: Tables) -> Finding:
    solved, values = SolvedRuns(tables["scores"]), []
    rows = solved.rows_in(tables["smoothness"])
    for layer, scope, other in product(
        ("hidden", "output"), ("within", "across"), ("direct", "gem")
    ):
        smoothness = rows[rows.layer == layer].set_index("condition")[f"moran_{scope}"]
        lead = difference(*(smoothness[smoothness.index == kind] for kind in ("sgem", other)))
        name = f"S-GEM's I less {ENCODINGS[other]}, {scope} {layer} neurons"
        values.append(Value(name, lead, "+.2f").positive())
    return solved.finding(
        *values,
        note="S-GEM's Gaussians are fixed, so its weights are smooth before any training. Moran's "
        "I measures smoothness, not the size of a receptive field.",
    )
