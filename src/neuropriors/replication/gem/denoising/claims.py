"""Section C's claims about the autoencoders' sizes, errors and filters."""

from itertools import permutations, product

import pandas as pd

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, all_of, difference, estimate, exactly
from neuropriors.replication.gem.encodings import ENCODINGS

PAPER_COUNTS = {"direct": 157_684, "gem": 17_674, "sgem": 5_884}
PAPER_BATCH = 64
COUNT_TOLERANCE, BCE_TOLERANCE = 0.001, 0.2
UNSOLVED = "A run did no better than the mean image."


def is_unsolved(scores: pd.DataFrame) -> bool:
    return not (scores.bce < scores.mean_image_bce).all()


@Claim(
    "gem",
    "Sec C",
    "The autoencoders have 157,684, 17,674 and 5,884 parameters",
    test="Counted from the models, within 0.1%",
    paper_value="157,684; 17,674; 5,884",
    panels=("s4e",),
)
def parameter_counts(tables: Tables) -> Finding:
    ours = tables["scores"].groupby("condition").parameters.first()
    errors = [abs(ours[kind] / count - 1) for kind, count in PAPER_COUNTS.items()]
    return Finding(
        exactly(max(errors) <= COUNT_TOLERANCE),
        "; ".join(f"{ours[kind]:,}" for kind in PAPER_COUNTS),
        "The paper's GEM count has 10 more than its model learns, which matches a vector of one "
        "number a gene that the authors' layer registers and does not use.",
    )


@Claim(
    "gem",
    "Sec C",
    "All three autoencoders denoise equally well",
    test='Test BCE within 20% of the best; the note explains "0.001"',
    paper_value="BCE 0.001 for all three",
    panels=("s4e",),
)
def equal_denoising(tables: Tables) -> Finding:
    scores = tables["scores"]
    bce = {kind: runs.bce for kind, runs in scores.groupby("condition")}
    # Within 20% of the best means within 20% of every other.
    excesses = [difference(a, (1 + BCE_TOLERANCE) * b) for a, b in permutations(bce.values(), 2)]
    means, floor = scores.groupby("condition").bce.mean(), scores.floor.iloc[0]
    return Finding(
        all_of(*(excess.below(0) for excess in excesses)),
        "; ".join(f"{ENCODINGS[kind]} {estimate(values)}" for kind, values in bce.items()),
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
)
def local_filters(tables: Tables) -> Finding:
    runs = tables["smoothness"].set_index(["layer", "condition"]).sort_index()
    verdicts, values = [], []
    for layer, scope in product(("hidden", "output"), ("within", "across")):
        direct, gem, sgem = (runs.loc[[(layer, kind)], f"moran_{scope}"] for kind in PAPER_COUNTS)
        verdicts += [difference(sgem, other).above(0) for other in (direct, gem)]
        others = " and ".join(f"{estimate(other):.2f}" for other in (direct, gem))
        values.append(f"{layer}, {scope}: {estimate(sgem):.2f} against {others}")
    return Finding(
        all_of(*verdicts),
        "; ".join(values),
        "S-GEM against direct and GEM. Its Gaussians are fixed, so its weights are smooth before "
        "any training; Moran's I measures smoothness, not the size of a receptive field.",
    ).unless(is_unsolved(tables["scores"]), UNSOLVED)
