"""Reward location's claims, each under the authors' score and under a conditional one."""

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import difference, proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value

MODULAR = 0.9
SCORES = {"authors' numbering": "paper_score", "categorical and conditional": "conditional_score"}
WHERE = "Fig 4, as published"


def with_the_ends_exchanged(tables: Tables) -> Tables:
    return swapped("runs", "fixed_share", tables["runs"].fixed_share.min(), 1.0)(tables)


@Claim(
    "range",
    WHERE,
    "Scattered rewards give separate neurons for space and reward",
    test=f"The score is above {MODULAR} at every share of fixed rooms below 1",
    paper_value="0.948 to 0.965 in the authors' notebook, from one network a share",
    panels=("x12b", "x12c"),
    readings={"score": tuple(SCORES)},
    control=Control("fixed rewards in place of the most scattered", with_the_ends_exchanged),
)
def reward_scattered(tables: Tables, score: str) -> Finding:
    runs = tables["runs"].query("fixed_share < 1")
    values = (
        Value(f"share {share:g}", proportion(scores)).above(MODULAR)
        for share, scores in runs.groupby("fixed_share")[SCORES[score]]
    )
    return Finding.of(*values).if_solved(runs)


@Claim(
    "range",
    WHERE,
    "Fixed rewards mix space and reward",
    test="The score at a share of 1 is below that at every other share",
    paper_value="0.617 against 0.948 or more in the authors' notebook, from one network a share",
    panels=("x12a", "x12b", "x12c"),
    readings={"score": tuple(SCORES)},
    control=Control("the most scattered rewards in place of fixed ones", with_the_ends_exchanged),
)
def reward_fixed(tables: Tables, score: str) -> Finding:
    scores = dict(list(tables["runs"].groupby("fixed_share")[SCORES[score]]))
    fixed = scores.pop(1)
    falls = [
        Value(f"fall from share {share:g}", difference(others, fixed)).above(0)
        for share, others in scores.items()
    ]
    every = Finding.of(*falls)
    least = min(falls, key=lambda fall: (fall.verdict != every.verdict, fall.estimate.mean))
    modular = tables["theory"].query("fixed_share == 1").modular_paper_score.item()
    note = (
        f"At a share of 1 a perfectly modular code scores {modular:.3f} by the authors' numbering, "
        "and 1 by the conditional score."
    )
    values = Value("score at share 1", proportion(fixed)), least
    return Finding(every.verdict, values, note).if_solved(tables["runs"])
