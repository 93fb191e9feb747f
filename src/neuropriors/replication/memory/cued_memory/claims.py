"""Cued memory's claims, judged on the model of Eq. 125, which has cue biases."""

import pandas as pd

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, all_of, estimate
from neuropriors.replication.memory.findings import (
    ALIGNED,
    WITH,
    WITHOUT,
    absolute_correlation,
    excess_correlation,
)

AS_RUN = "Without cue biases, as the authors ran it:"


@Claim(
    "range",
    "Fig 4d",
    "Independent colours give orthogonal subspaces",
    test="Absolute correlation below 0.03",
    paper_value="orthogonal",
    panels=("fig4d",),
)
def cued_with(tables: Tables) -> Finding:
    runs, as_run = by_model(tables["runs"].query("sampling == @WITH"))
    size, note = absolute_correlation(runs, WITH), f"{AS_RUN} {absolute_correlation(as_run, WITH)}."
    return Finding(size.below(ALIGNED), f"{size}", note).if_solved(runs)


@Claim(
    "range",
    "Fig 4d",
    "Colours without replacement align",
    test="Absolute correlation exceeds that with replacement by 0.03",
    paper_value="correlation 0.095",
    panels=("fig4d",),
)
def cued_without(tables: Tables) -> Finding:
    runs, as_run = by_model(tables["runs"].query("sampling in (@WITH, @WITHOUT)"))
    gap, their_gap = (excess_correlation(rows, WITHOUT, WITH) for rows in (runs, as_run))
    finding = Finding(gap.above(ALIGNED), f"without less with: {gap}", f"{AS_RUN} {their_gap}.")
    return finding.if_solved(runs)


@Claim(
    "range",
    "App J.2",
    "The two colour subspaces are equal in size",
    test="Size ratio within 5% of 1",
    paper_value="1.003",
    panels=("fig4d",),
)
def cued_equal(tables: Tables) -> Finding:
    runs, as_run = by_model(tables["runs"])
    ratios = {sampling: estimate(rows.size_ratio) for sampling, rows in runs.groupby("sampling")}
    verdict = all_of(*(ratio.between(0.95, 1.05) for ratio in ratios.values()))
    value = "; ".join(f"{sampling} {ratio}" for sampling, ratio in ratios.items())
    return Finding(verdict, value, f"{AS_RUN} {estimate(as_run.size_ratio)}.").if_solved(runs)


def by_model(runs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    return runs[runs.cue_biases], runs[~runs.cue_biases]
