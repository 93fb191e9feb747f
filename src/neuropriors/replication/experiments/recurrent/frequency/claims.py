"""The frequency networks' claims."""

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import Estimate, difference
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value

PAIRS = 10
TEST = f"Irrational and rational pairs both score above harmonics, with {PAIRS} pairs of each"
CONTROL = Control(
    "rational pairs in place of harmonics", swapped("scores", "kind", "rational", "harmonic")
)


@Claim(
    "range",
    "Fig 3",
    "Linear RNNs modularise irrational and rational pairs, not harmonics",
    test=TEST,
    paper_value="irrational 0.90, rational 0.92, harmonic 0.32",
    panels=("fig3b", "fig3d"),
    control=CONTROL,
)
def linear_frequency(tables: Tables) -> Finding:
    return harmonics_score_lowest(tables["scores"].query("network == 'linear' and not example"))


@Claim(
    "range",
    "Fig 3",
    "ReLU RNNs on the mixing task modularise irrational and rational pairs, not harmonics",
    test=TEST,
    paper_value="irrational 0.79, rational 0.83, harmonic 0.35",
    panels=("fig3c", "fig3d"),
    control=CONTROL,
)
def relu_frequency(tables: Tables) -> Finding:
    return harmonics_score_lowest(tables["scores"].query("network == 'relu' and not example"))


def harmonics_score_lowest(runs: pd.DataFrame) -> Finding:
    gaps = leads(runs, "score")
    finding = Finding.of(
        *(Value(f"{kind} less harmonic", gap, "+.2f").above(0) for kind, gap in gaps.items()),
        note="With the authors' aggregation: "
        + " and ".join(f"{gap:+.2f}" for gap in leads(runs, "pooled_score").values())
        + ".",
    )
    unsolved, pairs = (~runs.solved).sum(), runs.groupby("kind").pair.nunique().min()
    return finding.unless(pairs < PAIRS, f"Only {pairs} pairs of each kind.").unless(
        unsolved,
        f"{unsolved} of {len(runs)} runs did not solve the task; {runs.failed.sum()} of them "
        "diverged and have no score.",
    )


def leads(runs: pd.DataFrame, score: str) -> dict[str, Estimate]:
    """How far each other kind scores above the harmonics. The unit is a pair of frequencies."""
    means = runs.groupby(["kind", "pair"])[score].mean(skipna=False)
    return {kind: difference(means[kind], means["harmonic"]) for kind in ("irrational", "rational")}
