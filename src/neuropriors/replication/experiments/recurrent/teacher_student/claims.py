"""The students' claims."""

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import estimate
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.shared.dependence import series, shared_range_gap

EXCHANGED = swapped("scores", "manipulation", "corner", "correlated")
NEAR_INDEPENDENT = 0.1


@Claim(
    "range",
    "Fig 3f",
    "A student RNN mixes range-dependent teachers more than correlated ones",
    test="Eq. 117, averaged over the shared range of multiinformation, is lower for "
    "range-dependent",
    paper_value="modular whatever the correlation, and mixed as the ranges grow dependent",
    panels=("fig3f",),
    control=Control("correlated teachers in place of range-dependent ones", EXCHANGED),
)
def student_range(tables: Tables) -> Finding:
    scores = tables["scores"]
    gap = shared_range_gap(series(scores, "corner"), series(scores, "correlated"), "score")
    return if_learned(Value("range-dependent less correlated", gap, "+.3f").below(0), scores)


@Claim(
    "range",
    "Sec 4",
    "Student RNNs stay modular whatever the teachers' correlation",
    test=f"At the highest level the score is within {NEAR_INDEPENDENT} of the independent one",
    paper_value='modular "regardless of the statistical dependence"',
    panels=("fig3f",),
    control=Control("range-dependent teachers in place of correlated ones", EXCHANGED),
)
def student_correlated(tables: Tables) -> Finding:
    runs = series(tables["scores"], "correlated")
    runs = runs[runs.multiinformation.isin(runs.multiinformation.agg(["min", "max"]))]
    # The conditions of one seed share their teachers, so the difference is paired.
    by_seed = runs.pivot(index="seed", columns="manipulation", values="score")
    gap = Value(
        "correlated less independent", estimate(by_seed.correlated - by_seed.independent), "+.3f"
    )
    return if_learned(gap.between(-NEAR_INDEPENDENT, NEAR_INDEPENDENT), runs)


def if_learned(value: Value, students: pd.DataFrame) -> Finding:
    note = f"The lowest held-out R² of {len(students)} students is {students.r2.min():.3f}."
    unlearned = (~students.learned).sum()
    return Finding.of(value, note=note).unless(
        unlearned, f"{unlearned} students did not learn the task."
    )
