"""The students' claim."""

from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding
from neuropriors.replication.dependence import series, shared_range_gap


def student_range(tables: Tables) -> Finding:
    scores = tables["scores"]
    gap = shared_range_gap(series(scores, "corner"), series(scores, "correlated"), "score")
    note = f"The lowest held-out R² of {len(scores)} students is {scores.r2.min():.3f}."
    finding = Finding(gap.below(0), f"range-dependent less correlated: {gap:+.3f}", note)
    unlearned = (~scores.learned).sum()
    return finding.unless(unlearned, f"{unlearned} students did not learn the task.")
