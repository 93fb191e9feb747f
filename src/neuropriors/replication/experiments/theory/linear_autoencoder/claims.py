"""The linear autoencoder's claims."""

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control
from neuropriors.replication.core.intervals import proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value

AGREEMENT = 0.98
DESIGNS = 200


def with_shuffled_predictions(tables: Tables) -> Tables:
    networks = tables["networks"]
    designs = networks.groupby("condition").exact_verdict.first()
    shuffled = designs.sample(frac=1, random_state=0).set_axis(designs.index)
    return {"networks": networks.assign(exact_verdict=networks.condition.map(shuffled))}


@Claim(
    "range",
    "Thm 2.1",
    "The range inequality predicts whether a linear autoencoder modularises",
    test="Networks with spare neurons, trained to convergence by gradient descent and blind to "
    f"the verdict, agree on at least {AGREEMENT:.0%} of {DESIGNS} or more random discrete designs, "
    "half of them modular. With its bias and readout made exactly feasible, a network is mixed if "
    "its energy is below the best modular energy by more than rounding; ratios near 1 are "
    "reported apart",
    paper_value="if and only if; shown on three data sets",
    panels=("x1",),
    control=Control("each design gets another's prediction", with_shuffled_predictions),
)
def theorem(tables: Tables) -> Finding:
    networks = tables["networks"].assign(agrees=lambda t: t.verdict == t.exact_verdict)
    clear = networks[networks.family == "random"]
    near = networks[networks.family == "near boundary"]
    share, designs = proportion(clear.groupby("seed").agrees.mean()), clear.condition.nunique()
    unsolved = (~clear.solved).sum()
    finding = Finding.of(
        Value("networks that agree", share, ".1%").above(AGREEMENT - 1e-9),
        note=f"On {designs} designs. Near the boundary, {near.agrees.sum()} of {len(near)} "
        f"networks agree. Of {len(clear)} others, {unsolved} stopped short of the exact energy, "
        f"and {(clear.energy < clear.energy_floor).sum()} went below its certified bound.",
    )
    return finding.unless(designs < DESIGNS, f"The test needs {DESIGNS} designs.").unless(
        unsolved > (1 - AGREEMENT) * len(clear), "Too many networks did not converge."
    )


@Claim(
    "range",
    "Fig 1",
    "One data point can turn a mixed code into a modular one",
    test="Trained networks differ as predicted on two sets that differ by one point",
    paper_value="mixed without the point, modular with it",
    panels=("fig1a", "fig1b", "fig1c"),
)
def one_point(tables: Tables) -> Finding:
    networks = tables["networks"].set_index("condition")
    without, with_point = networks.loc[["cut-6"]], networks.loc[["cut-6-but-one"]]
    finding = Finding.of(
        every("mixed without the point", without.verdict == "mixed"),
        every("modular with it", with_point.verdict == "modular"),
        note=f"Of {len(without)} networks each, whose mixing angles are "
        f"{without.angle_deg.mean():.2f}° and {with_point.angle_deg.mean():.2f}°.",
    )
    return finding.if_solved(pd.concat([without, with_point]))


@Claim(
    "range",
    "App A.5",
    "An orthogonal mixing of the inputs does not change whether an autoencoder modularises",
    test="Trained networks give the same verdict on the Fig 1 sets",
    paper_value="no change, by argument",
    panels=("fig1a",),
)
def orthogonal_inputs(tables: Tables) -> Finding:
    networks = tables["networks"]
    rotated = networks[networks.family == "rotated grid"]
    twins = networks.assign(condition=networks.condition + "-rotated")
    pairs = twins.merge(rotated, on=["condition", "seed"], suffixes=("", "_rotated"))
    finding = Finding.of(
        every("pairs of networks with one verdict", pairs.verdict == pairs.verdict_rotated),
        note=f"The energies of the {len(pairs)} pairs differ by at most "
        f"{(pairs.energy_rotated / pairs.energy - 1).abs().max():.0e}, relatively.",
    )
    return finding.if_solved(networks[networks.family.isin(["grid", "rotated grid"])])


def every(name: str, passed: pd.Series) -> Value:
    return Value(name, passed.mean(), ".0%").passes(passed.all())
