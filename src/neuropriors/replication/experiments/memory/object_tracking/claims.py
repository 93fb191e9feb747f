"""Object tracking's claims, with the authors' share of random rooms and with the text's."""

from functools import partial

from neuropriors.replication.core.claims import Claim, Control
from neuropriors.replication.core.intervals import proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.memory.findings import SolverRuns

MODULAR, MIXED = 0.9, 0.5
EXPLAINED = 0.3  # of a neuron's variance. Untuned noise has a low score too
SEEDS = 5


def with_scores_exchanged(tables: Tables) -> Tables:
    exchange = {"score": "hidden_score", "hidden_score": "score"}
    return {**tables, "runs": tables["runs"].rename(columns=exchange)}


objects_claim = partial(
    Claim,
    readings={"random_share": lambda tables: sorted(set(tables["runs"].random_share.dropna()))},
    authors={"random_share": 0.2},
)


@objects_claim(
    "Fig 5c",
    "Correlated, range-independent objects modularise",
    test=f"Conditional score above {MODULAR}",
    paper_value="each neuron is informative of one object; the authors' saved network scores 0.988",
    panels=("fig5c",),
    control=Control("the neurons of an unknown object", with_scores_exchanged),
)
def objects_modular(tables: Tables, random_share: float) -> Finding:
    solved = SolverRuns(tables["runs"].query("random_share == @random_share"))
    score = Value("conditional score", proportion(solved.table.score)).above(MODULAR)
    reason = f"Networks of equal energy differ in score, so the test needs {SEEDS} seeds."
    return solved.finding(score).unless(solved.runs < SEEDS, reason)


@objects_claim(
    "Fig 5d",
    "The neurons of an unknown object look mixed",
    test=f"Their score against the two known objects is below {MIXED}, and those two explain over "
    f"{EXPLAINED:.0%} of their variance",
    paper_value="they look mixed; in the authors' saved network one known object explains 66%",
    panels=("fig5d",),
    control=Control("the neurons with every object known", with_scores_exchanged),
)
def objects_hidden(tables: Tables, random_share: float) -> Finding:
    solved = SolverRuns(tables["runs"].query("random_share == @random_share"))
    explained, score = map(proportion, (solved.table.hidden_explained, solved.table.hidden_score))
    return solved.finding(
        Value("variance that the known objects explain", explained, ".1%").above(EXPLAINED),
        Value("score against the known objects", score).below(MIXED),
    )
