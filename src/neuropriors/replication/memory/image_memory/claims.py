"""Image memory's claim."""

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, estimate


@Claim(
    "range",
    "Fig 5i",
    "A linear RNN has neurons tuned to image and time together",
    test="The interaction explains over 10% of the variance of at least a fifth of active neurons",
    paper_value="many neurons",
    panels=("fig5i",),
)
def time_and_image(tables: Tables) -> Finding:
    runs, active = tables["runs"], tables["tuning"].query("active")
    share = estimate(runs.conjunctive_share)
    note = f"In the median active neuron it explains {active.interaction.median():.0%}."
    finding = Finding(share.above(1 / 5), f"share of active neurons: {share:.2f}", note)
    return finding.if_solved(runs)
