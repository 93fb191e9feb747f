"""The source autoencoder's claims."""

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, FirstTest, swapped
from neuropriors.replication.core.intervals import proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.feedforward.relu_fit import WELL_DESCRIBED, share_described
from neuropriors.replication.experiments.feedforward.source_autoencoder.authors import ERROR_CUT
from neuropriors.replication.experiments.shared.dependence import series, shared_range_gap

MODULAR, MIXED = 0.9, 0.5
EDGE = 0.45  # of a centred source, whose range is -0.5 to 0.5


@Claim(
    "range",
    "Fig 2",
    "A cut corner mixes a nonlinear autoencoder more than correlation does",
    test="CInfoM averaged over the shared range of multiinformation is lower for corner",
    paper_value="corner falls to 0.66; correlated stays at 0.96 or more",
    panels=("fig2c",),
    control=Control(
        "correlation and the corner exchanged",
        swapped("scores", "manipulation", "corner", "correlated"),
    ),
)
def autoencoder_corner(tables: Tables) -> Finding:
    scores = tables["scores"]
    gap = shared_range_gap(series(scores, "corner"), series(scores, "correlated"), "cinfom")
    note = (
        f"Every run counts; the authors would have dropped the {(scores.error > ERROR_CUT).sum()} "
        f"of {len(scores)} with an error above {ERROR_CUT:g}."
    )
    value = Value("corner less correlated", gap, "+.3f").below(0)
    return Finding.of(value, note=note).if_solved(scores)


@Claim(
    "range",
    "Sec 3",
    "A nonlinear autoencoder's latents each encode half of a source",
    test=f"A ReLU of one source, with its kink in the middle third, {WELL_DESCRIBED} latents, on "
    "independent sources",
    paper_value="stated without a number",
    panels=("fig2c",),
    control=Control(
        "latents trained without the constraints",
        lambda tables: {**tables, "latents": tables["unconstrained_latents"]},
    ),
    first=FirstTest(
        f"A ReLU of one source {WELL_DESCRIBED} latents, on independent sources",
        lambda tables: relus_describe(tables, "explained"),
        "The first test counted straight lines, which are ReLUs with their kink at the edge.",
    ),
)
def autoencoder_halves(tables: Tables) -> Finding:
    return relus_describe(tables, "explained_third")


@Claim(
    "range",
    "App G",
    "A nonlinear autoencoder modularises independent sources only with the constraints",
    test=f"CInfoM above {MODULAR} with and below {MIXED} without",
    paper_value="0.98 with, read from Fig 2; no number without",
    panels=("fig2c",),
    control=Control(
        "runs without the constraints in place of those with them",
        lambda tables: {**tables, "scores": tables["unconstrained"]},
    ),
)
def autoencoder_constraints(tables: Tables) -> Finding:
    held, free = independent(tables), tables["unconstrained"]
    return Finding.of(
        Value("with", proportion(held.cinfom)).above(MODULAR),
        Value("without", proportion(free.cinfom)).below(MIXED),
        note=f"{(held.cinfom > MODULAR).sum()} of {len(held)} constrained runs score above "
        f"{MODULAR}.",
    ).if_solved(pd.concat([held, free]))


def relus_describe(tables: Tables, fit: str) -> Finding:
    latents = tables["latents"].query("active")
    note = (
        f"With the kink left free, {(latents.kink.abs() > EDGE).sum()} of {len(latents)} kinks lie "
        "at the edge, which makes the ReLU a straight line."
    )
    share = share_described(latents, fit, tables["latents"].seed.unique())
    return Finding.of(share, note=note).if_solved(independent(tables))


def independent(tables: Tables) -> pd.DataFrame:
    return tables["scores"].query("manipulation == 'independent'")
