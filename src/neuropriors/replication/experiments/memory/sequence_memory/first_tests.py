"""The tests that two of sequence memory's claims had before their results were known."""

from collections.abc import Mapping

from neuropriors.replication.core.claims import FirstTest
from neuropriors.replication.core.intervals import Estimate, proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.memory.findings import (
    ALIGNED,
    CORRELATED,
    MANY,
    TUNED,
    WITH,
    WITHOUT,
    excess_correlation,
)


def aligned_at_some_cost(tables: Tables) -> Finding:
    runs = tables["runs"]
    runs = runs[(runs.code != "circle") & (runs.sampling != CORRELATED)]
    values = []
    for code, rows in runs.groupby("code"):
        gaps = {
            cost: excess_correlation(r, WITHOUT, WITH) for cost, r in rows.groupby("weight_cost")
        }
        values.append(at_best_cost(str(code), gaps, ALIGNED))
    return Finding.of(*values).if_solved(runs)


def many_mixed_at_some_cost(tables: Tables) -> Finding:
    runs = tables["runs"].query("code == 'monkey' and sampling == @WITHOUT")
    shares = {cost: proportion(rows.mixed_share) for cost, rows in runs.groupby("weight_cost")}
    return Finding.of(at_best_cost("share of neurons", shares, MANY)).if_solved(runs)


def at_best_cost(name: str, estimates: Mapping[float, Estimate], threshold: float) -> Value:
    """The statistic at the weight cost where it comes nearest to being above a threshold."""
    values = [
        Value(f"{name} at weight cost {cost:g}", found, ".4f").above(threshold)
        for cost, found in estimates.items()
    ]
    order = ["fails", "inconclusive", "holds"]
    return max(values, key=lambda value: (order.index(str(value.verdict)), value.estimate.mean))


XIE_WITHOUT = FirstTest(
    f"Absolute correlation exceeds that with replacement by {ALIGNED} in converged networks, at "
    "one or more of the weight costs swept",
    aligned_at_some_cost,
    "It asked for a size that the paper does not state.",
)
XIE_MIXED = FirstTest(
    f"With the monkeys' code, without replacement, each memory explains over {TUNED:.0%} of the "
    f"variance of at least {MANY:.0%} of active neurons, at one or more of the weight costs swept",
    many_mixed_at_some_cost,
    "It would reject the neurons of the authors' saved network: cross-tuning of 15% in amplitude "
    "is 2% of the variance.",
)
