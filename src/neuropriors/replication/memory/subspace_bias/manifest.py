"""What the subspace-bias experiment makes."""

from neuropriors.replication.core.manifest import Analysis, Claim, Manifest, Panel, Resources

MANIFEST = Manifest(
    analyses=(
        Analysis(
            "estimates",
            {
                "noisy_planes": "The principal angles and subspace correlation of two planes, "
                "in one draw of noise.",
                "additive_codes": "The error with which each method recovers one noise-free code "
                "for two items drawn without replacement.",
            },
            groups=(),
        ),
    ),
    panels=(
        Panel(
            "range",
            "fig13",
            "Noise pulls two equal principal angles apart",
            "Both principal angles between two planes are 72 degrees. Sorting the noisy estimates "
            "puts the first too low and the second too high.",
            ("noisy_planes",),
            size=(4.2, 3.0),
        ),
        Panel(
            "range",
            "fig14",
            "Near 90 degrees noise lowers the angles; it also shrinks the correlation",
            "Left: both principal angles are 85 degrees, and the bound at 90 pushes the estimates "
            "down. Right: the subspace correlation (Eq. 118) is unbiased for orthogonal planes, "
            "but elsewhere noise draws it towards 0.",
            ("noisy_planes",),
            size=(7.2, 3.0),
        ),
    ),
    claims=(
        Claim(
            "angle-bias",
            "range App I.1",
            "Noise biases principal angles, and not the subspace correlation",
            "With 10 neurons and noise of variance 0.1 an entry: at 72 degrees the first is low "
            "and the second high; at 85 their mean is low; and Eq. 118 averages within 0.03 of 0 "
            "for orthogonal subspaces. The note gives its shrinkage at 72 degrees",
            "at 72 degrees the first is low, the second high and their mean unbiased; "
            "at 85 all are low",
            panels=("fig13", "fig14"),
        ),
        Claim(
            "difference-scheme",
            "range App I.2",
            "The difference scheme recovers the subspaces without replacement",
            "Exact on noise-free additive data",
            "exact, by derivation",
            panels=(),
        ),
    ),
    claim_tables=("noisy_planes", "additive_codes"),
    resources=Resources(mem_mb=500, minutes=2),
)
