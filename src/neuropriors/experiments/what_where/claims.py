"""What-where's claims."""

import pandas as pd

from neuropriors.study.dependence import series, shared_range_gap
from neuropriors.study.tables import Tables
from neuropriors.study.verdicts import Finding


def corner_vs_diagonal(tables: Tables) -> Finding:
    return corner_scores_lower(tables["scores"], "diagonal")


def corner_vs_correlated(tables: Tables) -> Finding:
    return corner_scores_lower(tables["scores"], "correlated")


def corner_scores_lower(scores: pd.DataFrame, other: str) -> Finding:
    pair = series(scores, "corner"), series(scores, other)
    gap = shared_range_gap(*pair, "paper_score")
    note = f"With the conditional score: {shared_range_gap(*pair, 'conditional_score'):+.3f}."
    unsolved = (~pd.concat(pair).drop_duplicates().solved).sum()
    finding = Finding(gap.below(0), f"corner less {other}: {gap:+.3f}", note)
    return finding.unless(unsolved, f"{unsolved} runs did not solve the task.")
