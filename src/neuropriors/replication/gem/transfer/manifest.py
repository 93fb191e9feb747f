"""What transfer makes."""

from neuropriors.replication.core.manifest import Analysis, Claim, Manifest, Panel, Resources

ARMS = (
    "of the seven arms under the authors' protocol: a transferred MLP, two untrained and two "
    "transferred S-GEMs, and both models trained on the task itself."
)
FIG_S2 = "s2d", "s2e"

MANIFEST = Manifest(
    analyses=(
        Analysis(
            "measure",
            {
                "scores": "One arm's test accuracy and live units, for a protocol, task and seed.",
                "tuning": "One learning rate that the controlled protocol tried for a run.",
            },
        ),
    ),
    panels=(
        Panel(
            "gem",
            "s2c",
            "Transfer protocols",
            "After the first task the first layer is frozen, and only a readout learns the second: "
            "the MLP's own, a new dense one, or the genes of S-GEM's output neurons.",
            tables=(),
            size=(3.5, 3.1),
            module="diagram",
        ),
        Panel("gem", "s2d", "Transfer to digits", f"Test accuracy {ARMS}", ("scores",), (5.2, 3.1)),
        Panel(
            "gem", "s2e", "Transfer from digits", f"Test accuracy {ARMS}", ("scores",), (5.2, 3.1)
        ),
        Panel(
            "extra",
            "x9",
            "Transfer, controlled",
            "The seven arms with ReLUs in both models, learning rates chosen on validation images "
            "and readouts fitted to convergence; and how many hidden units each rate leaves alive.",
            ("scores", "tuning"),
            size=(10.0, 3.6),
        ),
    ),
    claims=(
        Claim(
            "mlp-transfer",
            where="gem Fig S2",
            statement="A frozen MLP transfers poorly: under 70% to MNIST, under 65% to "
            "Fashion-MNIST",
            test="Mean accuracy, the authors' protocol",
            paper_value="under 70% and under 65%",
            panels=FIG_S2,
        ),
        Claim(
            "sgem-transfer",
            where="gem Fig S2",
            statement="S-GEM transfers at 80% or more to MNIST and 75% or more to Fashion-MNIST",
            test="Mean accuracy of both arms, 30 genes, the authors' protocol",
            paper_value="80-90% and 75-80%",
            panels=FIG_S2,
        ),
        Claim(
            "sgem-beats-mlp",
            where="gem Sec B",
            statement="S-GEM transfers better than an MLP",
            test="Both directions, 30 genes, the authors' protocol",
            paper_value="80-90% against under 70%, and 75-80% against under 65%",
            panels=FIG_S2,
        ),
        Claim(
            "sgem-beats-tuned-mlp",
            where="gem Sec B",
            statement="That advantage comes from the encoding",
            test="It remains in both directions with each model's learning rate tuned on "
            "validation data",
            paper_value="not tested in the paper",
            panels=("x9",),
        ),
        Claim(
            "untrained-sgem",
            where="gem Fig S2",
            statement="An untrained S-GEM lies between the transferred MLP and the transferred "
            "S-GEM",
            test="That order in both directions, the authors' protocol",
            paper_value="MLP < untrained S-GEM < transferred S-GEM",
            panels=FIG_S2,
        ),
        Claim(
            "direct-training",
            where="gem Fig S2",
            statement="Trained directly, both pass 90% on MNIST and 80% on Fashion-MNIST",
            test="Mean accuracy, 30 genes",
            paper_value="over 90% and over 80%",
            panels=FIG_S2,
        ),
    ),
    claim_tables=("scores",),
    resources=Resources(mem_mb=3000, minutes=30),
)
