"""The source autoencoder's claims."""

import pandas as pd

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, all_of, estimate
from neuropriors.replication.dependence import series, shared_range_gap
from neuropriors.replication.feedforward.source_autoencoder.authors import ERROR_CUT


@Claim(
    "range",
    "Fig 2",
    "A cut corner mixes a nonlinear autoencoder more than correlation does",
    test="CInfoM averaged over the shared range of multiinformation is lower for corner",
    paper_value="corner falls to 0.66; correlated stays at 0.96 or more",
    panels=("fig2c",),
)
def autoencoder_corner(tables: Tables) -> Finding:
    scores = tables["scores"]
    gap = shared_range_gap(series(scores, "corner"), series(scores, "correlated"), "cinfom")
    note = (
        f"Every run counts; the authors would have dropped the {(scores.error > ERROR_CUT).sum()} "
        f"of {len(scores)} with an error above {ERROR_CUT:g}."
    )
    return Finding(gap.below(0), f"corner less correlated: {gap:+.3f}", note).if_solved(scores)


@Claim(
    "range",
    "Sec 3",
    "The latents each encode half of a source",
    test="A ReLU of one source explains 90% of the variance of 80% of active latents, on "
    "independent sources",
    paper_value="stated without a number",
    panels=("fig2c",),
)
def autoencoder_halves(tables: Tables) -> Finding:
    latents, seeds = tables["latents"].query("active"), tables["latents"].seed.unique()
    half, anywhere = (
        estimate((latents[fit] >= 0.9).groupby(latents.seed).mean().reindex(seeds))
        for fit in ("explained_half", "explained")
    )
    note = (
        "The test is weaker than the statement: a line over a whole source is a ReLU too, and "
        f"{(latents.kink.abs() > 0.45).sum()} of {len(latents)} kinks lie at the edge. With the "
        f"kink held to the middle half of the range, the verdict is: {half.above(0.8)}."
    )
    value = f"share of active latents: {anywhere:.2f}; with a central kink: {half:.2f}"
    finding = Finding(anywhere.above(0.8), value, note)
    return finding.if_solved(independent(tables))


@Claim(
    "range",
    "App G",
    "Independent sources modularise with the constraints and not without",
    test="CInfoM above 0.9 with and below 0.5 without",
    paper_value="0.98 with; no number without",
    panels=("fig2c",),
)
def autoencoder_constraints(tables: Tables) -> Finding:
    runs = independent(tables), tables["unconstrained"]
    held, free = (estimate(group.cinfom) for group in runs)
    note = f"{(runs[0].cinfom > 0.9).sum()} of {len(runs[0])} constrained runs score above 0.9."
    verdict = all_of(held.above(0.9), free.below(0.5))
    return Finding(verdict, f"with: {held}; without: {free}", note).if_solved(pd.concat(runs))


def independent(tables: Tables) -> pd.DataFrame:
    return tables["scores"].query("manipulation == 'independent'")
