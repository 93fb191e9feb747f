"""The students' claims."""

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import estimate
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, SolvedRuns, Value
from neuropriors.replication.experiments.shared.dependence import corner_gap, series

EXCHANGED = swapped("scores", "manipulation", "corner", "correlated")
NEAR_INDEPENDENT = 0.1
PAPER_STEPS = 60_000


@Claim(
    "Fig 3f",
    "A student RNN mixes range-dependent teachers more than correlated ones",
    test="Eq. 117, averaged over the shared range of multiinformation, is lower for "
    "range-dependent",
    paper_value="modular whatever the correlation, and mixed as the ranges grow dependent",
    panels=("fig3f",),
    control=Control("correlated teachers in place of range-dependent ones", EXCHANGED),
)
def student_range(tables: Tables) -> Finding:
    solved = students(tables["scores"])
    gap = corner_gap(solved.table, "correlated", "score")
    return solved.finding(Value("range-dependent score less correlated", gap, "+.3f").negative())


@Claim(
    "Sec 4",
    "Student RNNs stay modular whatever the teachers' correlation",
    test=f"At the highest level the score is within {NEAR_INDEPENDENT} of the independent one",
    paper_value='modular "regardless of the statistical dependence"',
    panels=("fig3f",),
    control=Control("range-dependent teachers in place of correlated ones", EXCHANGED),
)
def student_correlated(tables: Tables) -> Finding:
    runs = series(tables["scores"], "correlated")
    solved, levels = students(runs), sorted(set(runs.multiinformation))
    # The conditions of one seed share their teachers, so the difference is paired.
    scores = solved.table.pivot(index="seed", columns="multiinformation", values="score")
    scores = scores.reindex(columns=levels)
    change = estimate((scores[levels[-1]] - scores[0]).dropna())
    gap = Value("score at the highest correlation less independent", change, "+.3f")
    means = (Value(f"score at multiinformation {x:g}", scores[x].mean(), ".2f") for x in levels)
    finding = solved.finding(gap.between(-NEAR_INDEPENDENT, NEAR_INDEPENDENT), *means)
    short = tables["learning"].step.max() < PAPER_STEPS
    return finding.unless(short, "These students stop while their scores are still rising.")


def students(scores: pd.DataFrame) -> SolvedRuns:
    return SolvedRuns(scores.assign(solved=scores.learned))
