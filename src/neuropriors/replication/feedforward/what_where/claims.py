"""What-where's claims."""

import pandas as pd

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, all_of, estimate
from neuropriors.replication.dependence import series, shared_range_gap


@Claim(
    "range",
    "Fig 2",
    "A cut corner mixes what and where more than a removed diagonal",
    test="The paper's score, averaged over the shared range of multiinformation, is lower for "
    "corner",
    paper_value="corner falls to 0.56; diagonal stays at 0.98 or more",
    panels=("fig2b",),
)
def corner_vs_diagonal(tables: Tables) -> Finding:
    return corner_scores_lower(tables["scores"], "diagonal")


@Claim(
    "range",
    "Fig 2",
    "A cut corner mixes what and where more than correlation does",
    test="The paper's score, averaged over the shared range of multiinformation, is lower for "
    "corner than for correlated",
    paper_value="corner falls to 0.56; correlated stays at 0.88 or more",
    panels=("fig2b",),
)
def corner_vs_correlated(tables: Tables) -> Finding:
    return corner_scores_lower(tables["scores"], "correlated")


@Claim(
    "range",
    "App F.2",
    "What and where modularise with the constraints and not without",
    test="Conditional score above 0.9 with and below 0.5 without, in each of the three variants",
    paper_value="shown in pictures, without a number",
    panels=("fig10", "fig11"),
)
def what_where_constraints(tables: Tables) -> Finding:
    runs = tables["variants"]
    verdicts, values = [], []
    for variant, both in runs.groupby("variant", sort=False):
        held = estimate(both[both.constrained].conditional_score)
        free = estimate(both[~both.constrained].conditional_score)
        verdicts += [held.above(0.9), free.below(0.5)]
        values.append(f"{variant}: {held:.2f} with, {free:.2f} without")
    linear = estimate(runs.query("variant == 'two-outputs' and not constrained").categorical_score)
    note = (
        "Sources count as categories where the outputs are one-hot. With two outputs they are "
        "numbers, and neurons that point in random directions then score 2/π = 0.64; as "
        f"categories, that variant scores {linear:.2f} without the constraints."
    )
    return Finding(all_of(*verdicts), "; ".join(values), note).if_solved(runs)


@Claim(
    "range",
    "App D.4",
    "Modular neurons each encode half of one source",
    test="A bias-free ReLU of one centred source explains 90% of the variance of 80% of active "
    "neurons",
    paper_value="every neuron",
    panels=("fig8b",),
)
def half_planes(tables: Tables) -> Finding:
    neurons = tables["neurons"].query("manipulation == 'independent'")
    share = estimate((neurons.half_plane_fit >= 0.9).groupby(neurons.seed).mean())
    note = (
        f"On independent sources. The median neuron's R² is {neurons.half_plane_fit.median():.3f}, "
        f"with {neurons.groupby('seed').size().mean():.1f} active neurons a network."
    )
    finding = Finding(share.above(0.8), f"share of active neurons: {share:.2f}", note)
    return finding.if_solved(tables["scores"].query("manipulation == 'independent'"))


def corner_scores_lower(scores: pd.DataFrame, other: str) -> Finding:
    pair = series(scores, "corner"), series(scores, other)
    gap = shared_range_gap(*pair, "paper_score")
    note = f"With the conditional score: {shared_range_gap(*pair, 'conditional_score'):+.3f}."
    finding = Finding(gap.below(0), f"corner less {other}: {gap:+.3f}", note)
    return finding.if_solved(pd.concat(pair).drop_duplicates())
