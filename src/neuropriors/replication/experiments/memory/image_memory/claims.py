"""Image memory's claim."""

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.intervals import proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.memory.findings import SolverRuns
from neuropriors.replication.experiments.memory.measures import TUNED

MANY = 0.2  # of the active neurons


# The outputs follow the images at one step and at no other, so every solving network passes.
@Claim(
    "Fig 5i",
    "A linear RNN has neurons tuned to image and time together",
    test=f"The interaction explains over {TUNED:.0%} of the variance of at least {MANY:.0%} of "
    "active neurons",
    paper_value="many neurons",
    panels=("fig5i",),
    kind="by construction",
)
def time_and_image(tables: Tables) -> Finding:
    solved = SolverRuns(tables["runs"])
    share = proportion(solved.table.conjunctive_share)
    active = solved.rows_in(tables["tuning"]).query("active")
    return solved.finding(
        Value("share of active neurons tuned to both", share, ".2f").above(MANY),
        note=f"In the median active neuron it explains {active.interaction.median():.0%}.",
    )
