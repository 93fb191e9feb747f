"""Cued memory's claims. Those without readings are judged with the cue biases of Eq. 125."""

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, FirstTest, swapped
from neuropriors.replication.core.intervals import estimate
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.memory.findings import (
    ALIGNED,
    CORRELATED,
    WITH,
    WITHOUT,
    absolute_correlation,
    excess_correlation,
)

EQUAL_WITHIN = 0.05
CUE_BIASES = {"left out": False, "as in Eq. 125": True}  # the authors' notebook leaves them out
AS_RUN = "Without cue biases, as the authors ran it:"
EXCEEDS = f"Absolute correlation exceeds that with replacement by {ALIGNED}"


@Claim(
    "range",
    "Fig 4d",
    "Two independent colours are remembered in orthogonal subspaces",
    test=f"Absolute correlation below {ALIGNED}",
    paper_value="orthogonal",
    panels=("fig4d",),
    control=Control("colours without replacement", swapped("runs", "sampling", WITH, WITHOUT)),
)
def cued_with(tables: Tables) -> Finding:
    runs, as_run = by_model(tables["runs"].query("sampling == @WITH"))
    size = Value("absolute correlation", absolute_correlation(runs, WITH)).below(ALIGNED)
    return Finding.of(size, note=f"{AS_RUN} {absolute_correlation(as_run, WITH)}.").if_solved(runs)


def aligned_in_eq_125(tables: Tables) -> Finding:
    runs = tables["runs"].query("cue_biases and sampling != @CORRELATED")
    gap = Value("without less with", excess_correlation(runs, WITHOUT, WITH))
    return Finding.of(gap.above(ALIGNED)).if_solved(runs)


@Claim(
    "range",
    "Fig 4d",
    "Two colours drawn without replacement are remembered in aligned subspaces",
    test=f"{EXCEEDS}, and that of correlated colours does not",
    paper_value="correlation 0.095 in the authors' notebook",
    panels=("fig4d",),
    readings={"cue_biases": tuple(CUE_BIASES)},
    control=Control(
        "correlated colours, whose ranges are independent",
        swapped("runs", "sampling", WITHOUT, CORRELATED),
    ),
    first=FirstTest(EXCEEDS, aligned_in_eq_125, "Its control, correlated colours, passed it too."),
)
def cued_without(tables: Tables, cue_biases: str) -> Finding:
    runs = tables["runs"][tables["runs"].cue_biases == CUE_BIASES[cue_biases]]
    return Finding.of(
        Value("without less with", excess_correlation(runs, WITHOUT, WITH)).above(ALIGNED),
        Value("correlated less with", excess_correlation(runs, CORRELATED, WITH)).below(ALIGNED),
    ).if_solved(runs)


@Claim(
    "range",
    "App J.2",
    "The two colour subspaces are equal in size",
    test=f"Size ratio within {EQUAL_WITHIN:.0%} of 1",
    paper_value="1.003 in the authors' notebook",
    panels=("fig4d",),
    kind="by construction",
)
def cued_equal(tables: Tables) -> Finding:
    runs, as_run = by_model(tables["runs"])
    ratios = (
        Value(str(sampling), estimate(ratios)).between(1 - EQUAL_WITHIN, 1 + EQUAL_WITHIN)
        for sampling, ratios in runs.groupby("sampling").size_ratio
    )
    return Finding.of(*ratios, note=f"{AS_RUN} {estimate(as_run.size_ratio)}.").if_solved(runs)


def by_model(runs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    return runs[runs.cue_biases], runs[~runs.cue_biases]
