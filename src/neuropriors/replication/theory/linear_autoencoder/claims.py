"""The linear autoencoder's claims."""

import pandas as pd

from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, estimate, exactly

AGREEMENT = 0.98
DESIGNS = 200


def theorem(tables: Tables) -> Finding:
    networks = tables["networks"].assign(agrees=lambda t: t.verdict == t.exact_verdict)
    clear = networks[networks.family == "random"]
    near = networks[networks.family == "near boundary"]
    share, designs = estimate(clear.groupby("seed").agrees.mean()), clear.condition.nunique()
    unsolved = (~clear.solved).sum()
    finding = Finding(
        share.above(AGREEMENT - 1e-9),
        f"{share:.1%} agree, on {designs} designs",
        f"Near the boundary, {near.agrees.sum()} of {len(near)} networks agree. "
        f"Of {len(clear)} others, {unsolved} stopped short of the exact energy, and "
        f"{(clear.energy < clear.energy_floor).sum()} went below its certified bound.",
    )
    return finding.unless(designs < DESIGNS, f"The test needs {DESIGNS} designs.").unless(
        unsolved > (1 - AGREEMENT) * len(clear), "Too many networks did not converge."
    )


def one_point(tables: Tables) -> Finding:
    networks = tables["networks"].set_index("condition")
    without, with_point = networks.loc[["cut-6"]], networks.loc[["cut-6-but-one"]]
    finding = Finding(
        exactly((without.verdict == "mixed").all() and (with_point.verdict == "modular").all()),
        f"19 points: {tally(without)}; 20 points: {tally(with_point)}",
        f"Mixing angles {without.angle_deg.mean():.2f}° and {with_point.angle_deg.mean():.2f}°.",
    )
    return finding.if_solved(pd.concat([without, with_point]))


def orthogonal_inputs(tables: Tables) -> Finding:
    networks = tables["networks"]
    rotated = networks[networks.family == "rotated grid"]
    rotated = rotated.assign(condition=rotated.condition.str.removesuffix("-rotated"))
    pairs = networks.merge(rotated, on=["condition", "seed"], suffixes=("", "_rotated"))
    same = pairs.verdict == pairs.verdict_rotated
    finding = Finding(
        exactly(same.all()),
        f"the same verdict in {same.sum()} of {len(pairs)} pairs of networks",
        f"Energies differ by at most {(pairs.energy_rotated / pairs.energy - 1).abs().max():.0e}, "
        "relatively.",
    )
    return finding.if_solved(networks[networks.family.isin(["grid", "rotated grid"])])


def tally(networks: pd.DataFrame) -> str:
    counts = networks.verdict.value_counts()
    return ", ".join(f"{count} of {len(networks)} {verdict}" for verdict, count in counts.items())
