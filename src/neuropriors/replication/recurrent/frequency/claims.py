"""The frequency networks' claims."""

import pandas as pd

from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Estimate, Finding, all_of, difference

# The claims' test asks for this many pairs of each kind.
PAIRS = 10


def linear_frequency(tables: Tables) -> Finding:
    return harmonics_score_lowest(tables["scores"].query("network == 'linear' and not example"))


def relu_frequency(tables: Tables) -> Finding:
    return harmonics_score_lowest(tables["scores"].query("network == 'relu' and not example"))


def harmonics_score_lowest(runs: pd.DataFrame) -> Finding:
    gaps = leads(runs, "score")
    finding = Finding(
        all_of(*(gap.above(0) for gap in gaps.values())),
        "; ".join(f"{kind} less harmonic: {gap:+.2f}" for kind, gap in gaps.items()),
        "With the authors' aggregation: "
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
