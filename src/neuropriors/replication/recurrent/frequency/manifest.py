"""What the frequency experiment makes."""

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Score

EXAMPLE_TABLES = ("scores", "neurons", "traces", "spectra")

MANIFEST = Manifest(
    analyses=(
        Analysis(
            "pairs",
            {
                "pairs": "Each pair of frequencies, with the theory's exact ratio.",
                "authors": "The authors' mean score for each network and kind of pair, quoted.",
            },
            groups=(),
        ),
        Analysis(
            "scores",
            {
                "scores": "Each run's error and modularity, beside its pair's exact ratio.",
                "neurons": "Each neuron's amplitude at its network's two frequencies.",
                "traces": "The activity of each run's most mixed neuron at each time.",
                "spectra": "That neuron's amplitude at each frequency.",
            },
        ),
    ),
    panels=(
        Panel(
            "range",
            "fig3a",
            "Pairs of frequencies and their joint ranges",
            "An irrational pair comes to fill its square. A rational pair traces a closed curve "
            "that comes near enough to every corner, and a harmonic pair one that does not. Mixing "
            "saves energy when the exact ratio exceeds 1.",
            ("pairs",),
            size=(5.4, 4.6),
        ),
        Panel(
            "range",
            "fig3b",
            "Linear RNNs",
            "For each pair of panel a: the most mixed active neuron, its spectrum with the two "
            "target frequencies marked, and every neuron's amplitude at those two. Neurons of a "
            "modular network lie on the axes.",
            EXAMPLE_TABLES,
            size=(5.4, 4.6),
        ),
        Panel(
            "range",
            "fig3c",
            "ReLU RNNs on the mixing task",
            "As panel b, for ReLU networks that are given pulses at half the sum and half the "
            "difference of the two frequencies that they must produce.",
            EXAMPLE_TABLES,
            size=(5.4, 4.6),
        ),
        Panel(
            "range",
            "fig3d",
            "Modularity by kind of pair",
            "Each neuron's share of its spectrum at the two frequencies (Eq. 116), aggregated by "
            "Eq. 108 (top) and as the authors did (bottom): a ratio of sums over all neurons, "
            "nearly silent ones included. Diamonds are read from the authors' figure.",
            ("scores", "authors"),
            size=(5.4, 4.6),
        ),
    ),
    claim_tables=("scores",),
    score=Score("scores", "score", "modularity", by=("network", "kind"), where="not example"),
)
