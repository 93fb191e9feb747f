"""What the what-where experiment makes."""

from neuropriors.study.manifest import Analysis, Claim, Manifest, Panel

MANIFEST = Manifest(
    analyses=(
        Analysis(
            "distributions",
            {
                "distributions": "How often each stimulus occurs in each condition.",
                "authors": "The authors' mean scores in each condition, quoted.",
            },
            groups=(),
        ),
        Analysis(
            "scores",
            {"scores": "Each run's error, energy and linear CInfoM."},
            groups=("sweep",),
        ),
    ),
    panels=(
        Panel(
            "range",
            "fig2a",
            "Three ways to make what and where dependent",
            "A middle level of each manipulation. Only the corner cut takes a large piece out of "
            "the joint range.",
            ("distributions",),
            size=(4.6, 2.3),
        ),
        Panel(
            "range",
            "fig2b",
            "Modularity of what-where networks",
            "Linear CInfoM of the 25 hidden neurons against the dependence of the sources. Left: "
            "the paper's score, which falls with correlation even for a modular code. Right: a "
            "score that conditions on the other source. Diamonds are the authors' networks.",
            ("scores", "authors"),
            size=(6.2, 3.0),
        ),
        Panel(
            "range",
            "fig12",
            "What-where training distributions",
            "Every level of each manipulation, from independent sources on the left.",
            ("distributions",),
            size=(10.5, 4.1),
        ),
    ),
    claims=(
        Claim(
            "corner-vs-diagonal",
            "range Fig 2",
            "A cut corner mixes what and where more than a removed diagonal",
            "The paper's score, averaged over the shared range of multiinformation, is lower for "
            "corner",
            "corner falls to 0.56; diagonal stays at 0.98 or more",
            panels=("fig2b",),
        ),
        Claim(
            "corner-vs-correlated",
            "range Fig 2",
            "A cut corner mixes what and where more than correlation does",
            "The paper's score, averaged over the shared range of multiinformation, is lower for "
            "corner than for correlated",
            "corner falls to 0.56; correlated stays at 0.88 or more",
            panels=("fig2b",),
        ),
    ),
    claim_tables=("scores",),
)
