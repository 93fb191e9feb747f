"""Object tracking's claims."""

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, estimate


@Claim(
    "range",
    "Fig 5c",
    "Correlated, range-independent objects modularise",
    test="Conditional score above 0.9",
    paper_value="each neuron is informative of one object",
    panels=("fig5c",),
)
def objects_modular(tables: Tables) -> Finding:
    runs = tables["runs"]
    score = estimate(runs.score)
    note = f"The worst network places all objects correctly at {runs.accuracy.min():.2%} of steps."
    return Finding(score.above(0.9), f"{score}", note).if_solved(runs)


@Claim(
    "range",
    "Fig 5d",
    "The neurons of an unknown object look mixed",
    test="Their score against the two known objects is below 0.5",
    paper_value="they look mixed",
    panels=("fig5d",),
)
def objects_hidden(tables: Tables) -> Finding:
    runs = tables["runs"]
    score = estimate(runs.hidden_score)
    hidden = tables["information"].query("known_objects == 2 and own_object == 3 and used")
    note = f"A known object explains {hidden.information.mean():.1%} of such a neuron's variance."
    return Finding(score.below(0.5), f"{score}", note).if_solved(runs)
