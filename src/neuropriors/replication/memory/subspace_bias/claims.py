"""Subspace-bias's claims."""

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, all_of, estimate, exactly

NEAR_ZERO = 0.03
ROUNDING = 1e-10


@Claim(
    "range",
    "App I.1",
    "Noise biases principal angles, and not the subspace correlation",
    test="With 10 neurons and noise of variance 0.1 an entry: at 72 degrees the first is low "
    "and the second high; at 85 their mean is low; and Eq. 118 averages within 0.03 of 0 "
    "for orthogonal subspaces. The note gives its shrinkage at 72 degrees",
    paper_value="at 72 degrees the first is low, the second high and their mean unbiased; "
    "at 85 all are low",
    panels=("fig13", "fig14"),
)
def angle_bias(tables: Tables) -> Finding:
    draws = tables["noisy_planes"]
    at_72, at_85, at_90 = (draws[draws.angle == angle] for angle in (72, 85, 90))
    first, second = estimate(at_72.first_angle), estimate(at_72.second_angle)
    mean, correlation = estimate(at_85.mean_angle), estimate(at_90.correlation)
    verdict = all_of(
        first.below(72),
        second.above(72),
        mean.below(85),
        correlation.between(-NEAR_ZERO, NEAR_ZERO),
    )
    return Finding(
        verdict,
        f"at 72 degrees: {first:.1f} and {second:.1f}; mean at 85: {mean:.1f}; "
        f"correlation at 90: {correlation:+.3f}",
        f"At 72 degrees, noise takes the correlation from {at_72.exact_correlation.mean():.3f} to "
        f"{estimate(at_72.correlation)}, and the two angles average "
        f"{estimate(at_72.mean_angle):.1f}.",
    )


@Claim(
    "range",
    "App I.2",
    "The difference scheme recovers the subspaces without replacement",
    test="Exact on noise-free additive data",
    paper_value="exact, by derivation",
    panels=(),
)
def difference_scheme(tables: Tables) -> Finding:
    codes = tables["additive_codes"]
    worst = codes.difference_error.max(skipna=False)
    averaging = codes.groupby("items").averaging_error.mean()
    errors = ", ".join(f"{error:.0%} with {items} items" for items, error in averaging.items())
    return Finding(
        exactly(worst < ROUNDING),
        f"largest relative error {worst:.0e}, over {len(codes)} codes",
        f"Plain averaging is off by {errors}.",
    )
