"""Subspace-bias's claims."""

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control
from neuropriors.replication.core.intervals import estimate
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value

NEAR_ZERO = 0.03
ROUNDING = 1e-10


def with_tilted_planes_as_orthogonal(tables: Tables) -> Tables:
    draws = tables["noisy_planes"].query("angle != 90")
    tilted = draws.query("angle == 72").assign(angle=90)
    return {**tables, "noisy_planes": pd.concat([draws, tilted])}


@Claim(
    "App I.1",
    "Noise biases principal angles, and not the subspace correlation",
    test="With 10 neurons and noise of variance 0.1 an entry: at 72 degrees the first is low "
    f"and the second high; at 85 their mean is low; and Eq. 118 averages within {NEAR_ZERO} of 0 "
    "for orthogonal subspaces. The note gives its shrinkage at 72 degrees",
    paper_value="at 72 degrees the first is low, the second high and their mean unbiased; "
    "at 85 all are low",
    panels=("fig13", "fig14"),
    control=Control(
        "planes at 72 degrees in place of orthogonal ones", with_tilted_planes_as_orthogonal
    ),
)
def angle_bias(tables: Tables) -> Finding:
    draws = tables["noisy_planes"]
    at_72, at_85, at_90 = (draws[draws.angle == angle] for angle in (72, 85, 90))
    orthogonal = estimate(at_90.correlation)
    return Finding.of(
        Value("first angle less 72", estimate(at_72.first_angle - 72), "+.1f").negative(),
        Value("second angle less 72", estimate(at_72.second_angle - 72), "+.1f").positive(),
        Value("mean angle less 85", estimate(at_85.mean_angle - 85), "+.1f").negative(),
        Value("correlation at 90 degrees", orthogonal, "+.3f").between(-NEAR_ZERO, NEAR_ZERO),
        note="At 72 degrees, noise takes the correlation from "
        f"{at_72.exact_correlation.mean():.3f} to {estimate(at_72.correlation)}, and the two "
        f"angles average {estimate(at_72.mean_angle):.1f}.",
    )


@Claim(
    "App I.2",
    "Differences between conditions recover memory subspaces from sequences without replacement",
    test="Exact on noise-free additive data",
    paper_value="exact, by derivation",
    panels=(),
    kind="by construction",
)
def difference_scheme(tables: Tables) -> Finding:
    codes = tables["additive_codes"]
    worst = codes.difference_error.max(skipna=False)
    averaging = codes.groupby("items").averaging_error.mean()
    errors = ", ".join(f"{error:.0%} with {items} items" for items, error in averaging.items())
    return Finding.of(
        Value("largest relative error", worst, ".0e").below(ROUNDING),
        note=f"Over {len(codes)} codes. Plain averaging is off by {errors}.",
    )
