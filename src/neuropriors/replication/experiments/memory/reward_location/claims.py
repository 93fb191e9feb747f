"""Reward location's claims, each under the authors' score and under a conditional one."""

from functools import partial

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import difference, estimate, proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.memory.findings import SolverRuns

MODULAR = 0.9
SCORES = {"authors' numbering": "paper_score", "categorical and conditional": "conditional_score"}

reward_claim = partial(
    Claim,
    "Fig 4, as published",
    readings={"score": tuple(SCORES)},
    authors={"score": "authors' numbering"},
)


def with_the_ends_exchanged(tables: Tables) -> Tables:
    return swapped("runs", "fixed_share", tables["runs"].fixed_share.min(), 1.0)(tables)


@reward_claim(
    "Scattered rewards give separate neurons for space and reward",
    test=f"The score is above {MODULAR} at every share of fixed rooms below 1",
    paper_value="0.948 to 0.965 in the authors' notebook, from one network a share",
    panels=("x12b", "x12c"),
    control=Control("fixed rewards in place of the most scattered", with_the_ends_exchanged),
)
def reward_scattered(tables: Tables, score: str) -> Finding:
    solved = SolverRuns(tables["runs"].query("fixed_share < 1"))
    values = (
        Value(f"score with {share:.0%} of rooms fixed", proportion(scores)).above(MODULAR)
        for share, scores in solved.table.groupby("fixed_share")[SCORES[score]]
    )
    return solved.finding(*values)


@reward_claim(
    "Fixed rewards mix space and reward",
    test="The score at a share of 1 is below that at every other share, and a modular code's",
    paper_value="0.617 against 0.948 or more in the authors' notebook, from one network a share",
    panels=("x12a", "x12b", "x12c"),
    control=Control("the most scattered rewards in place of fixed ones", with_the_ends_exchanged),
)
def reward_fixed(tables: Tables, score: str) -> Finding:
    solved = SolverRuns(tables["runs"])
    scores, shares = solved.table[SCORES[score]], solved.table.fixed_share
    fixed = scores[shares == 1]
    falls = (
        Value(f"fall from {share:.0%} of rooms fixed", difference(others, fixed)).positive()
        for share, others in scores[shares < 1].groupby(shares)
    )
    # By the authors' numbering, the score falls here even if the code stays modular.
    numbered = tables["theory"].query("fixed_share == 1").modular_paper_score.mean()
    shortfall = estimate((numbered if SCORES[score] == "paper_score" else 1) - fixed)
    return solved.finding(
        Value("a modular code's score less ours, with all rooms fixed", shortfall).positive(),
        *falls,
        Value("score with all rooms fixed", proportion(fixed)),
    )
