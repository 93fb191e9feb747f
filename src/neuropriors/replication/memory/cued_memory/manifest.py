"""What the cued-memory experiment makes."""

from neuropriors.replication.core.manifest import Analysis, Claim, Manifest, Panel

MANIFEST = Manifest(
    analyses=(
        Analysis("networks", {"runs": "Each run's convergence, and how its two memories lie."}),
        Analysis(
            "recordings",
            {"recorded": "The recordings' subspace correlation; empty without recordings."},
            groups=(),
            files=("cued-memory.*",),
        ),
    ),
    panels=(
        Panel(
            "range",
            "fig4c",
            "The cued task of Panichello and Buschman",
            "Two colours are shown together. After a delay, a cue says which one to report.",
            (),
            size=(4.4, 2.0),
        ),
        Panel(
            "range",
            "fig4d",
            "Alignment of two remembered colours",
            "Subspace correlation for networks of least energy under each sampling, with the cue "
            "biases of Eq. 125 and without them, and for recordings where supplied.",
            ("runs", "recorded"),
            size=(4.4, 3.0),
        ),
    ),
    claims=(
        Claim(
            "cued-with",
            "range Fig 4d",
            "Independent colours give orthogonal subspaces",
            "Absolute correlation below 0.03",
            "orthogonal",
            panels=("fig4d",),
        ),
        Claim(
            "cued-without",
            "range Fig 4d",
            "Colours without replacement align",
            "Absolute correlation exceeds that with replacement by 0.03",
            "correlation 0.095",
            panels=("fig4d",),
        ),
        Claim(
            "cued-equal",
            "range App J.2",
            "The two colour subspaces are equal in size",
            "Size ratio within 5% of 1",
            "1.003",
            panels=("fig4d",),
        ),
    ),
    claim_tables=("runs",),
)
