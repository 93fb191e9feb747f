"""Image memory's claim."""

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.intervals import proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.memory.findings import MANY, TUNED


@Claim(
    "range",
    "Fig 5i",
    "A linear RNN has neurons tuned to image and time together",
    test=f"The interaction explains over {TUNED:.0%} of the variance of at least {MANY:.0%} of "
    "active neurons",
    paper_value="many neurons",
    panels=("fig5i",),
    control="The outputs must follow the images at one step and at no other, so every linear "
    "network that solves the task has neurons of this kind.",
)
def time_and_image(tables: Tables) -> Finding:
    runs, active = tables["runs"], tables["tuning"].query("active")
    return Finding.of(
        Value("share of active neurons", proportion(runs.conjunctive_share), ".2f").above(MANY),
        note=f"In the median active neuron it explains {active.interaction.median():.0%}.",
    ).if_solved(runs)
