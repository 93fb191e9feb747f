"""The source autoencoder's claims. The authors' small start decides them, beside larger ones."""

from functools import partial

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, SolvedRuns, Value
from neuropriors.replication.experiments.feedforward.relu_fit import WELL_DESCRIBED, share_described
from neuropriors.replication.experiments.shared.dependence import corner_gap

MODULAR, MIXED = 0.9, 0.5
EDGE = 0.45  # of a centred source, whose range is -0.5 to 0.5

AUTHORS = {"initial_scale": 0.1}


def by_start(tables: Tables) -> dict[float, tuple[pd.DataFrame, pd.DataFrame]]:
    """For each initial scale, the runs, and the latents of those that had independent sources."""
    scores, latents = tables["scores"], tables["start_latents"]
    # Earlier releases stored no scale, and had the authors' as their default.
    main = scores.fillna(AUTHORS).initial_scale.iloc[0]
    return {
        scale: (runs, latents[latents.initial_scale == scale])
        for scale, runs in tables["starts"].groupby("initial_scale")
    } | {main: (scores, tables["latents"])}


STARTS = {"initial_scale": lambda tables: sorted(by_start(tables))}
autoencoder_claim = partial(Claim, panels=("fig2c",), readings=STARTS, authors=AUTHORS)


@autoencoder_claim(
    "Fig 2",
    "A cut corner mixes a nonlinear autoencoder more than correlation does",
    test="CInfoM averaged over the shared range of multiinformation is lower for corner",
    paper_value="corner falls to 0.66; correlated stays at 0.96 or more",
    control=Control(
        "correlation and the corner exchanged",
        swapped("scores", "manipulation", "corner", "correlated"),
    ),
)
def autoencoder_corner(tables: Tables, initial_scale: float) -> Finding:
    runs, _ = by_start(tables)[initial_scale]
    solved = SolvedRuns(runs.query("manipulation != 'supplied'"))
    gap = corner_gap(solved.table, "correlated", "cinfom")
    return solved.finding(Value("CInfoM, corner less correlated", gap, "+.3f").negative())


@autoencoder_claim(
    "Sec 3",
    "A nonlinear autoencoder's latents each encode half of a source",
    test=f"A ReLU of one source, with its kink in the middle third, {WELL_DESCRIBED} latents, on "
    "independent sources",
    paper_value="stated without a number",
    control=Control(
        "latents trained without the constraints",
        lambda tables: {**tables, "latents": tables["unconstrained_latents"]},
    ),
)
def autoencoder_halves(tables: Tables, initial_scale: float) -> Finding:
    runs, latents = by_start(tables)[initial_scale]
    solved = SolvedRuns(runs.query("manipulation == 'independent'"))
    active = solved.rows_in(latents).query("active")
    note = (
        f"With the kink left free, {(active.kink.abs() > EDGE).sum()} of {len(active)} kinks lie "
        "at the edge, which makes the ReLU a straight line."
    )
    return solved.finding(share_described(active, "explained_third"), note=note)


@autoencoder_claim(
    "App G",
    "A nonlinear autoencoder modularises independent sources only with the constraints",
    test=f"CInfoM above {MODULAR} with and below {MIXED} without",
    paper_value="0.98 with, read from Fig 2; no number without",
    control=Control(
        "runs without the constraints in place of those with them",
        lambda tables: {**tables, "scores": tables["unconstrained"]},
    ),
)
def autoencoder_constraints(tables: Tables, initial_scale: float) -> Finding:
    runs, _ = by_start(tables)[initial_scale]
    held = runs.query("manipulation == 'independent'").assign(constrained=True)
    solved = SolvedRuns(pd.concat([held, tables["unconstrained"].assign(constrained=False)]))
    scores, constrained = solved.table.cinfom, solved.table.constrained
    return solved.finding(
        Value("CInfoM with the constraints", proportion(scores[constrained])).above(MODULAR),
        Value("CInfoM without them", proportion(scores[~constrained])).below(MIXED),
    )
