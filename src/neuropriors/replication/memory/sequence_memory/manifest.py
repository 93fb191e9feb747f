"""What the sequence-memory experiment makes."""

from neuropriors.replication.core.manifest import Analysis, Claim, Manifest, Panel, Resources

MANIFEST = Manifest(
    analyses=(
        Analysis(
            "sweep",
            {
                "runs": "Each run's convergence, and the geometry of its delay activity.",
                "tuning": "Each neuron's tuning to the two memories, at the reference weight cost.",
                "projections": "Each item's code in each memory, projected on each subspace.",
            },
            groups=("sweep",),
        ),
        Analysis(
            "authors",
            {"authors_loss": "Each run on the authors' own loss, by the solver or by Adam."},
            groups=("authors",),
        ),
        Analysis(
            "recordings",
            {
                "recorded": "The recordings' subspace correlation; empty without recordings.",
                "recorded_tuning": "Each recorded neuron's tuning to the two memories.",
            },
            groups=(),
            files=("sequence-memory.*",),
        ),
    ),
    panels=(
        Panel(
            "range",
            "fig4a",
            "The sequence task of Xie et al.",
            "Two of six locations are shown in turn, and are reported in order after a delay.",
            (),
            size=(4.4, 2.0),
        ),
        Panel(
            "range",
            "fig4b",
            "Alignment of two remembered locations",
            "Subspace correlation in the delay, for networks of least energy under each sampling "
            "and item code, and for recordings where supplied. Zero means orthogonal.",
            ("runs", "recorded"),
            size=(4.4, 3.0),
        ),
        Panel(
            "range",
            "fig5e",
            "Tuning to both memories",
            "A neuron on an axis is tuned to one memory; a neuron off the axes is linearly mixed.",
            ("tuning", "recorded_tuning"),
            size=(4.6, 2.9),
        ),
        Panel(
            "range",
            "fig15",
            "Each memory in each subspace",
            "If the subspaces are orthogonal, each memory falls on the origin of the other's.",
            ("projections", "runs"),
            size=(5.0, 3.4),
        ),
        Panel(
            "extra",
            "x6",
            "When the sequence model aligns",
            "Subspace correlation, size ratio and energy of every run, against the weight cost. "
            "Right: the authors' own loss, solved and left unconverged by Adam.",
            ("runs", "authors_loss"),
            size=(9.0, 6.4),
            module="sweep_panel",
        ),
    ),
    claims=(
        Claim(
            "xie-with",
            "range Fig 4b",
            "Sequences with replacement give orthogonal subspaces",
            "Absolute subspace correlation below 0.03 for all three codes",
            "orthogonal for every code",
            panels=("fig4b", "x6"),
        ),
        Claim(
            "xie-without",
            "range Fig 4b",
            "Without replacement the monkeys' code and one-hot codes align",
            "Absolute correlation exceeds that with replacement by 0.03 in converged networks, at "
            "one or more of the weight costs swept; the note names them",
            "both align; mean principal angle 84 degrees for the monkeys' code",
            panels=("fig4b", "x6"),
        ),
        Claim(
            "xie-circle",
            "range Fig 15",
            "The circle code stays orthogonal without replacement",
            "Absolute correlation below 0.03",
            "mean principal angle 89.95 degrees",
            panels=("fig15", "x6"),
        ),
        Claim(
            "first-larger",
            "range App I.4",
            "The first memory's subspace is the larger (1.16 in the monkeys)",
            "Size ratio above 1",
            "1.16 in the monkeys",
            panels=("x6",),
        ),
        Claim(
            "xie-mixed",
            "range Fig 5e",
            "Many model neurons are linearly tuned to both memories",
            "With the monkeys' code, without replacement, each memory explains over 10% of the "
            "variance of at least a fifth of active neurons, at one or more of the weight costs "
            "swept",
            "many neurons",
            panels=("fig5e",),
        ),
        Claim(
            "xie-recordings",
            "range Fig 4b",
            "The monkeys' subspaces are not orthogonal",
            "The interval of the correlation excludes 0; needs recordings",
            "not zero",
            panels=("fig4b",),
        ),
        Claim(
            "memory-correlation",
            "range Sec 5",
            "Correlated memories align less than those without replacement",
            "Smaller absolute correlation in both tasks; inconclusive unless xie-without and "
            "cued-without hold",
            "weaker in both tasks",
            panels=("fig4b", "fig4d"),
        ),
    ),
    claim_tables=("runs", "recorded", "cued-memory/runs"),
    resources=Resources(minutes=30),
)
