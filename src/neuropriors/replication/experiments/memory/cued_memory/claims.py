"""Cued memory's claims, each with the cue biases of Eq. 125 and as the authors ran it, without."""

from functools import partial

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import estimate
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.memory import CORRELATED, SAMPLINGS, WITH, WITHOUT
from neuropriors.replication.experiments.memory.findings import (
    ALIGNED,
    CUE_BIASES,
    SolverRuns,
    correlation,
    excess,
)

EQUAL_WITHIN = 0.05

cued_claim = partial(
    Claim,
    panels=("fig4d",),
    readings={"cue_biases": tuple(CUE_BIASES)},
    authors={"cue_biases": "left out"},
)


def chosen(tables: Tables, cue_biases: str, *samplings: str) -> SolverRuns:
    runs = tables["runs"][tables["runs"].cue_biases == CUE_BIASES[cue_biases]]
    return SolverRuns(runs[runs.sampling.isin(samplings)])


@cued_claim(
    "Fig 4d",
    "Two independent colours are remembered in orthogonal subspaces",
    test=f"Absolute correlation below {ALIGNED}",
    paper_value="orthogonal",
    control=Control("colours without replacement", swapped("runs", "sampling", WITH, WITHOUT)),
)
def cued_with(tables: Tables, cue_biases: str) -> Finding:
    solved = chosen(tables, cue_biases, WITH)
    return solved.finding(correlation("colours", solved.table, WITH).below(ALIGNED))


@cued_claim(
    "Fig 4d",
    "Two colours drawn without replacement are remembered in aligned subspaces",
    test=f"Absolute correlation above {ALIGNED}, and above that with replacement",
    paper_value="correlation 0.095 in the authors' notebook",
    control=Control("colours with replacement", swapped("runs", "sampling", WITH, WITHOUT)),
)
def cued_without(tables: Tables, cue_biases: str) -> Finding:
    solved = chosen(tables, cue_biases, WITH, WITHOUT)
    return solved.finding(
        correlation("colours", solved.table, WITHOUT).above(ALIGNED),
        excess("colours", solved.table, WITHOUT, WITH).positive(),
    )


@cued_claim(
    "App J.2",
    "Two colours that are merely correlated stay in orthogonal subspaces",
    test=f"Absolute correlation below {ALIGNED}",
    paper_value="correlation does not align them",
    control=Control(
        "colours without replacement", swapped("runs", "sampling", CORRELATED, WITHOUT)
    ),
)
def cued_correlated(tables: Tables, cue_biases: str) -> Finding:
    solved = chosen(tables, cue_biases, CORRELATED)
    return solved.finding(correlation("colours", solved.table, CORRELATED).below(ALIGNED))


@cued_claim(
    "App J.2",
    "The two colour subspaces are equal in size",
    test=f"Size ratio within {EQUAL_WITHIN:.0%} of 1",
    paper_value="1.003 in the authors' notebook",
    kind="by construction",
)
def cued_equal(tables: Tables, cue_biases: str) -> Finding:
    solved = chosen(tables, cue_biases, *SAMPLINGS)
    ratios = (
        Value(f"size ratio, {name}", estimate(ratios)).between(1 - EQUAL_WITHIN, 1 + EQUAL_WITHIN)
        for name, ratios in solved.table.groupby("sampling").size_ratio
    )
    return solved.finding(*ratios)
