"""Sequence memory's claims. Those on the model are tested at each weight cost that was swept."""

from functools import partial

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import Estimate, difference, estimate, proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Untested, Value
from neuropriors.replication.experiments.memory import CORRELATED, WITH, WITHOUT
from neuropriors.replication.experiments.memory.findings import (
    ALIGNED,
    CUE_BIASES,
    SolverRuns,
    correlation,
    excess,
)
from neuropriors.replication.experiments.memory.sequence_memory import MONKEYS_SIZE_RATIO

AUTHORS_COST = 4e-6  # what the readout effectively costs in their saved network
PRECISION = 1e-5  # the solver stops at errors of this size, so anything smaller is no effect
SLIGHTLY = 2 * MONKEYS_SIZE_RATIO - 1  # larger by twice as much as in the monkeys
EXCHANGED = Control("the two samplings exchanged", swapped("runs", "sampling", WITH, WITHOUT))

model_claim = partial(
    Claim,
    readings={"weight_cost": lambda tables: sorted(set(tables["runs"].weight_cost.dropna()))},
    authors={"weight_cost": AUTHORS_COST},
)


def chosen(tables: Tables, weight_cost: float, codes: list[str], *samplings: str) -> pd.DataFrame:
    runs = tables["runs"][tables["runs"].weight_cost == weight_cost]
    return runs[runs.code.isin(codes) & runs.sampling.isin(samplings)]


def with_memories_exchanged(tables: Tables) -> Tables:
    return {**tables, "runs": tables["runs"].assign(size_ratio=lambda runs: 1 / runs.size_ratio)}


def with_orthogonal_networks_as_recordings(tables: Tables) -> Tables:
    found = estimate(chosen(tables, AUTHORS_COST, ["monkey"], WITH).correlation)
    row = {"recording": "model", "correlation": found.mean, "low": found.low, "high": found.high}
    return {**tables, "recorded": pd.DataFrame([row])}


@model_claim(
    "Fig 4b",
    "Sequences with replacement give orthogonal subspaces",
    test=f"Absolute subspace correlation below {ALIGNED} for all three codes",
    paper_value="orthogonal for every code",
    panels=("fig4b", "x6"),
    control=EXCHANGED,
)
def xie_with(tables: Tables, weight_cost: float) -> Finding:
    solved = SolverRuns(chosen(tables, weight_cost, ["monkey", "one-hot", "circle"], WITH))
    sizes = (correlation(f"{code} code", runs, WITH) for code, runs in solved.table.groupby("code"))
    return solved.finding(*(size.below(ALIGNED) for size in sizes))


@model_claim(
    "Fig 4b",
    "Sequences without replacement align the memories' subspaces, in the monkeys' code and one-hot",
    test=f"For both codes, the absolute correlation is above {ALIGNED}, and above that with "
    "replacement",
    paper_value="both align; the authors' notebook gives no correlation, but a mean principal "
    "angle of 84 degrees for the monkeys' code",
    panels=("fig4b", "x6"),
    control=EXCHANGED,
)
def xie_without(tables: Tables, weight_cost: float) -> Finding:
    solved = SolverRuns(chosen(tables, weight_cost, ["monkey", "one-hot"], WITH, WITHOUT))
    values = []
    for code, runs in solved.table.groupby("code"):
        values.append(correlation(f"{code} code", runs, WITHOUT).above(ALIGNED))
        values.append(excess(f"{code} code", runs, WITHOUT, WITH).positive())
    monkeys = solved.table[(solved.table.code == "monkey") & (solved.table.sampling == WITHOUT)]
    angle = Value("mean angle, monkey code", monkeys.mean_angle_deg.mean(), ".1f")
    return solved.finding(*values, angle)


@model_claim(
    "Fig 15",
    "Items coded on a circle keep orthogonal memory subspaces without replacement",
    test=f"Absolute correlation below {ALIGNED}",
    paper_value="mean principal angle 89.95 degrees",
    panels=("fig15", "x6"),
    control=Control("the monkeys' code", swapped("runs", "code", "circle", "monkey")),
)
def xie_circle(tables: Tables, weight_cost: float) -> Finding:
    solved = SolverRuns(chosen(tables, weight_cost, ["circle"], WITHOUT))
    return solved.finding(
        correlation("circle code", solved.table, WITHOUT).below(ALIGNED),
        Value("mean angle", solved.table.mean_angle_deg.mean(), ".2f"),
    )


@model_claim(
    "App J.1",
    "The first memory's subspace is slightly the larger, as in the monkeys",
    test=f"With the monkeys' code, without replacement, the size ratio is above 1 and below "
    f"{SLIGHTLY:.2f}, which is twice the monkeys' excess",
    paper_value=f"{MONKEYS_SIZE_RATIO} in the monkeys, and 1.11 in the authors' saved network",
    panels=("x6",),
    control=Control("the two memories exchanged", with_memories_exchanged),
)
def first_larger(tables: Tables, weight_cost: float) -> Finding:
    solved = SolverRuns(chosen(tables, weight_cost, ["monkey"], WITHOUT))
    ratios = solved.table.size_ratio
    return solved.finding(
        Value("size ratio", estimate(ratios), ".2f").below(SLIGHTLY),
        Value("size ratio less 1", estimate(ratios - 1), "+.2f").positive(),
    )


@model_claim(
    "Fig 5e",
    "Many neurons of the sequence model are linearly tuned to both memories",
    test="With the monkeys' code, active neurons' mean cross-tuning in amplitude is greater "
    f"without replacement than with, and above the solver's precision of {PRECISION:g}",
    paper_value="many neurons; in the authors' saved networks, about 15% in six neurons without "
    "replacement, and about 1% with",
    panels=("fig5e", "x6"),
    control=EXCHANGED,
)
def xie_mixed(tables: Tables, weight_cost: float) -> Finding:
    solved = SolverRuns(chosen(tables, weight_cost, ["monkey"], WITH, WITHOUT))
    runs = solved.table.merge(tables["cross_tuning"], on=["condition", "seed"])
    without, independent = (runs[runs.sampling == sampling] for sampling in (WITHOUT, WITH))
    gap, size = difference(without.cross_tuning, independent.cross_tuning), without.cross_tuning
    return solved.finding(
        Value("cross-tuning without replacement less with", gap, "+.1%").positive(),
        Value("cross-tuning without replacement", proportion(size), ".1%").above(PRECISION),
        Value("that of the most mixed neuron", without.most_cross_tuning.mean(), ".0%"),
    )


@Claim(
    "Fig 4b",
    "The monkeys' two memory subspaces are not orthogonal",
    test=f"Across halves of the trials, each recording's absolute correlation is above {ALIGNED}, "
    "with an interval clear of 0",
    paper_value="not zero",
    panels=("fig4b",),
    control=Control("networks with replacement", with_orthogonal_networks_as_recordings),
)
def xie_recordings(tables: Tables) -> Finding:
    if tables["recorded"].empty:
        raise Untested("No recordings were supplied; docs/recordings.md says how to add them.")
    values = []
    for row in tables["recorded"].dropna(subset=["correlation"]).itertuples():
        low, high = (row.low, row.high) if row.correlation > 0 else (-row.high, -row.low)
        size = Estimate(abs(row.correlation), low, high)
        value = Value(f"absolute correlation, {row.recording}", size)
        # An interval that holds both 0 and an aligned value decides nothing.
        values.append(value.above(ALIGNED) if low > 0 or high < ALIGNED else value.positive())
    reason = "No recording has two halves of its trials that agree on every item's code."
    return Finding.of(*values).unless(not values, reason)


@Claim(
    "Sec 5",
    "Correlated memories align less than those without replacement",
    test=f"In both tasks, the absolute correlation without replacement is above {ALIGNED}, and "
    "above that of correlated memories",
    paper_value="weaker in both tasks",
    panels=("fig4b", "fig4d"),
    readings={"cue_biases": tuple(CUE_BIASES)},
    authors={"cue_biases": "left out"},
    control=Control(
        "the two samplings exchanged", swapped("runs", "sampling", WITHOUT, CORRELATED)
    ),
)
def memory_correlation(tables: Tables, cue_biases: str) -> Finding:
    sequences = chosen(tables, AUTHORS_COST, ["monkey"], WITHOUT, CORRELATED)
    if sequences.empty:
        raise Untested(f"These runs leave out the authors' weight cost of {AUTHORS_COST:g}.")
    cued = tables["cued-memory/runs"]
    colours = cued[(cued.cue_biases == CUE_BIASES[cue_biases]) & (cued.sampling != WITH)]
    solved = SolverRuns(pd.concat({"sequences": sequences, "colours": colours}))
    values = []
    for task, runs in solved.table.groupby(level=0, sort=False):
        values.append(excess(str(task), runs, WITHOUT, CORRELATED).positive())
        values.append(correlation(f"{task} {WITHOUT}", runs, WITHOUT).above(ALIGNED))
    return solved.finding(*values)
