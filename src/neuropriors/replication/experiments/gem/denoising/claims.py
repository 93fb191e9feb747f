"""Section C's claims about the autoencoders' sizes, errors and filters."""

from itertools import permutations, product

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import difference, estimate
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.gem.names import ENCODINGS

PAPER_COUNTS = {"direct": 157_684, "gem": 17_674, "sgem": 5_884}
PAPER_BATCH = 64
COUNT_TOLERANCE, BCE_TOLERANCE = 0.001, 0.2
UNSOLVED = "A run did no better than the mean image."


def is_unsolved(scores: pd.DataFrame) -> bool:
    return not (scores.bce < scores.mean_image_bce).all()


@Claim(
    "gem",
    "Sec C",
    "The direct, GEM and S-GEM autoencoders have 157,684, 17,674 and 5,884 parameters",
    test=f"Counted from the models, within {COUNT_TOLERANCE:.1%}",
    paper_value="157,684; 17,674; 5,884",
    panels=("s4e",),
)
def parameter_counts(tables: Tables) -> Finding:
    ours = tables["scores"].groupby("condition").parameters.first()
    is_near = (ours / pd.Series(PAPER_COUNTS) - 1).abs() <= COUNT_TOLERANCE
    return Finding.of(
        *(
            Value(ENCODINGS[kind], ours[kind], ",.0f").passes(is_near[kind])
            for kind in PAPER_COUNTS
        ),
        note="The paper's GEM count has 10 more than its model learns, which matches a vector of "
        "one number a gene that the authors' layer registers and does not use.",
    )


@Claim(
    "gem",
    "Sec C",
    "Direct, GEM and S-GEM autoencoders denoise equally well",
    test=f'Test BCE within {BCE_TOLERANCE:.0%} of the best; the note explains "0.001"',
    paper_value='"competitive", with a BCE of 0.001 for all three, to three decimals',
    panels=("s4e",),
    kind="ours",
)
def equal_denoising(tables: Tables) -> Finding:
    scores = tables["scores"]
    bce = {kind: runs.bce for kind, runs in scores.groupby("condition")}
    # To be near the best is to be as near every other.
    excesses = [difference(a, (1 + BCE_TOLERANCE) * b) for a, b in permutations(bce.values(), 2)]
    means, floor = scores.groupby("condition").bce.mean(), scores.floor.iloc[0]
    return Finding(
        Finding.of(*(Value("", excess).negative() for excess in excesses)).verdict,
        tuple(Value(ENCODINGS[kind], estimate(values)) for kind, values in bce.items()),
        f"The worst BCE is {means.max() / means.min():.2f} times the best. No output can score "
        f"under the images' entropy, {floor:.3f} nats a pixel, so 0.001 is not a mean over pixels. "
        f"A mean divided again by the batch size would fit: ours become "
        f"{means.min() / PAPER_BATCH:.4f} to {means.max() / PAPER_BATCH:.4f}.",
    ).unless(is_unsolved(scores), UNSOLVED)


@Claim(
    "gem",
    "Fig S5",
    "Only the S-GEM autoencoder learns local filters",
    test="Moran's I within and across neurons is higher than for the other two",
    paper_value="S-GEM alone, judged by eye",
    panels=("s5a", "s5b", "s5c", "s5d", "s5e", "s5f"),
    kind="by construction",
    control=Control("GEM in place of S-GEM", swapped("smoothness", "condition", "gem", "sgem")),
)
def local_filters(tables: Tables) -> Finding:
    runs = tables["smoothness"].set_index(["layer", "condition"]).sort_index()
    values = []
    for layer, scope in product(("hidden", "output"), ("within", "across")):
        direct, gem, sgem = (runs.loc[[(layer, kind)], f"moran_{scope}"] for kind in PAPER_COUNTS)
        leads = (difference(sgem, other) for other in (direct, gem))
        least = min(leads, key=lambda lead: lead.low)
        values.append(Value(f"S-GEM's least lead, {layer}, {scope}", least, "+.2f").above(0))
    return Finding.of(
        *values,
        note="S-GEM's Gaussians are fixed, so its weights are smooth before "
        "any training; Moran's I measures smoothness, not the size of a receptive field.",
    ).unless(is_unsolved(tables["scores"]), UNSOLVED)
