"""The linear autoencoder's claims."""

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import MOST_UNSOLVED, Finding, SolvedRuns, Value

AGREEMENT = 0.98
DESIGNS = 200
WITHOUT_POINT, WITH_POINT = "cut-6", "cut-6-but-one"


def converged(solved: SolvedRuns, *values: Value, note: str) -> Finding:
    """No network is left out for its energy, on which its verdict rests. Most must converge."""
    short = (~solved.table.converged).mean() > MOST_UNSOLVED
    return solved.finding(*values, note=note).unless(short, "The networks need more steps.")


def with_shuffled_predictions(tables: Tables) -> Tables:
    networks = tables["networks"]
    designs = networks.groupby("condition").exact_verdict.first()
    shuffled = designs.sample(frac=1, random_state=0).set_axis(designs.index)
    return {"networks": networks.assign(exact_verdict=networks.condition.map(shuffled))}


@Claim(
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
    solved = SolvedRuns(networks[networks.family == "random"])
    clear, near = solved.table, networks[networks.solved & (networks.family == "near boundary")]
    share = proportion(clear.groupby("seed").agrees.mean())
    designs = networks[networks.family == "random"].condition.nunique()
    finding = converged(
        solved,
        Value("networks that agree", share, ".1%").above(AGREEMENT - 1e-9),
        note=f"On {designs} designs. Near the boundary, {near.agrees.sum()} of {len(near)} "
        f"networks agree. Of {len(clear)} others, {(~clear.converged).sum()} stopped short of the "
        f"exact energy, and {(clear.energy < clear.energy_floor).sum()} went below its bound.",
    )
    return finding.unless(designs < DESIGNS, f"The test needs {DESIGNS} designs.")


@Claim(
    "Fig 1",
    "One data point can turn a mixed code into a modular one",
    test="Trained networks differ as predicted on two sets that differ by one point",
    paper_value="mixed without the point, modular with it",
    panels=("fig1a", "fig1b", "fig1c"),
    control=Control(
        "another mixed set in place of that with the point",
        swapped("networks", "condition", WITH_POINT, "cut-3"),
    ),
)
def one_point(tables: Tables) -> Finding:
    networks = tables["networks"]
    solved = SolvedRuns(networks[networks.condition.isin([WITHOUT_POINT, WITH_POINT])])
    without = solved.table[solved.table.condition == WITHOUT_POINT]
    with_point = solved.table[solved.table.condition == WITH_POINT]
    modular, mixed = (without.verdict != "mixed").sum(), (with_point.verdict != "modular").sum()
    return converged(
        solved,
        Value("modular networks without the point", modular, "g").below(1),
        Value("mixed networks with it", mixed, "g").below(1),
        note=f"Of {len(without)} and {len(with_point)} networks, whose mixing angles are "
        f"{without.angle_deg.mean():.2f}° and {with_point.angle_deg.mean():.2f}°.",
    )


@Claim(
    "App A.5",
    "An orthogonal mixing of the inputs does not change whether an autoencoder modularises",
    test="Trained networks give the same verdict on the Fig 1 sets",
    paper_value="no change, by argument",
    panels=("fig1a",),
    kind="by construction",
)
def orthogonal_inputs(tables: Tables) -> Finding:
    networks = tables["networks"]
    solved = SolvedRuns(networks[networks.family.isin(["grid", "rotated grid"])])
    plain = solved.table.assign(condition=solved.table.condition + "-rotated")
    pairs = plain.merge(solved.table, on=["condition", "seed"], suffixes=("", "_rotated"))
    changed = (pairs.verdict != pairs.verdict_rotated).sum()
    return converged(
        solved,
        Value("networks whose verdict a rotation changes", changed, "g").below(1),
        note=f"The energies of the {len(pairs)} pairs differ by at most "
        f"{(pairs.energy_rotated / pairs.energy - 1).abs().max():.0e}, relatively.",
    )
