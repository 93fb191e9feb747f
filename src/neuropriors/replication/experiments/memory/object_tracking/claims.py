"""Object tracking's claims."""

from neuropriors.replication.core.claims import Claim, Control
from neuropriors.replication.core.intervals import proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value

MODULAR, MIXED = 0.9, 0.5


def with_scores_exchanged(tables: Tables) -> Tables:
    exchange = {"score": "hidden_score", "hidden_score": "score"}
    return {**tables, "runs": tables["runs"].rename(columns=exchange)}


@Claim(
    "range",
    "Fig 5c",
    "Correlated, range-independent objects modularise",
    test=f"Conditional score above {MODULAR}",
    paper_value="each neuron is informative of one object",
    panels=("fig5c",),
    control=Control("the neurons of an unknown object", with_scores_exchanged),
)
def objects_modular(tables: Tables) -> Finding:
    runs = tables["runs"]
    score = Value("score", proportion(runs.score))
    note = f"The worst network places all objects correctly at {runs.accuracy.min():.2%} of steps."
    return Finding.of(score.above(MODULAR), note=note).if_solved(runs)


@Claim(
    "range",
    "Fig 5d",
    "The neurons of an unknown object look mixed",
    test=f"Their score against the two known objects is below {MIXED}",
    paper_value="they look mixed",
    panels=("fig5d",),
    control=Control("the neurons with every object known", with_scores_exchanged),
)
def objects_hidden(tables: Tables) -> Finding:
    runs = tables["runs"]
    score = Value("score", proportion(runs.hidden_score))
    hidden = tables["information"].query("known_objects == 2 and own_object == 3 and used")
    note = f"A known object explains {hidden.information.mean():.1%} of such a neuron's variance."
    return Finding.of(score.below(MIXED), note=note).if_solved(runs)
