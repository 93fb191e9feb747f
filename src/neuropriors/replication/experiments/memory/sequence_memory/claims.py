"""Sequence memory's claims. Those without readings are judged at the reference weight cost."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, FirstTest, swapped
from neuropriors.replication.core.intervals import Estimate, difference, estimate
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value, Verdict
from neuropriors.replication.experiments.memory.findings import (
    ALIGNED,
    CORRELATED,
    WITH,
    WITHOUT,
    absolute_correlation,
    excess_correlation,
)
from neuropriors.replication.experiments.memory.sequence_memory import first_tests

LARGEST_COST = 1e-3  # of the readings: the authors' effective weight cost is far below it
PRECISION = 1e-5  # the solver stops at errors of this size, so a smaller gap is no effect
EXCHANGED = Control("the two samplings exchanged", swapped("runs", "sampling", WITH, WITHOUT))


def weight_costs(tables: Tables) -> list[float]:
    """The reference weight cost, which is the authors', and then the others up to LARGEST_COST."""
    runs = tables["runs"].sort_values(["reference", "weight_cost"], ascending=[False, True])
    return runs[runs.reference | (runs.weight_cost <= LARGEST_COST)].weight_cost.unique().tolist()


def four_colours_as(sampling: str) -> Control:
    """The cued task's networks without replacement, in place of the circle code's."""

    def edit(tables: Tables) -> Tables:
        colours = tables["cued-memory/runs"].query("sampling == @WITHOUT and not cue_biases")
        runs = colours.assign(code="circle", sampling=sampling, reference=True)
        return {**tables, "runs": runs.assign(mean_angle_deg=np.nan)}

    return Control("four colours on a circle without replacement, from cued-memory", edit)


def with_memories_exchanged(tables: Tables) -> Tables:
    return {**tables, "runs": tables["runs"].assign(size_ratio=lambda runs: 1 / runs.size_ratio)}


@Claim(
    "range",
    "Fig 4b",
    "Sequences with replacement give orthogonal subspaces",
    test=f"Absolute subspace correlation below {ALIGNED} for all three codes",
    paper_value="orthogonal for every code",
    panels=("fig4b", "x6"),
    control=four_colours_as(WITH),
)
def xie_with(tables: Tables) -> Finding:
    swept = tables["runs"].query("sampling == @WITH")
    runs = swept[swept.reference]
    sizes = (
        Value(str(code), absolute_correlation(rows, WITH), ".4f").below(ALIGNED)
        for code, rows in runs.groupby("code")
    )
    note = f"The largest in any run at any weight cost is {swept.correlation.abs().max():.4f}."
    return Finding.of(*sizes, note=note).if_solved(runs)


@Claim(
    "range",
    "Fig 4b",
    "Sequences without replacement align the memories' subspaces, in the monkeys' code and one-hot",
    test="For both codes, the interval of the absolute correlation without replacement lies above "
    f"that with replacement, by more than the solver's precision of {PRECISION:g}",
    paper_value="both align; the authors' notebook gives no correlation, but a mean principal "
    "angle of 84 degrees for the monkeys' code",
    panels=("fig4b", "x6"),
    readings={"weight_cost": weight_costs},
    control=EXCHANGED,
    first=first_tests.XIE_WITHOUT,
)
def xie_without(tables: Tables, weight_cost: float) -> Finding:
    runs = compared(tables["runs"], weight_cost).query("code != 'circle'")
    angle = runs.query("code == 'monkey' and sampling == @WITHOUT").mean_angle_deg.mean()
    gaps = (separation(rows) for _, rows in runs.groupby("code"))
    return Finding.of(*gaps, Value("monkeys' angle", angle, ".1f")).if_solved(runs)


@Claim(
    "range",
    "Fig 15",
    "Items coded on a circle keep orthogonal memory subspaces without replacement",
    test=f"Absolute correlation below {ALIGNED}",
    paper_value="mean principal angle 89.95 degrees",
    panels=("fig15", "x6"),
    control=four_colours_as(WITHOUT),
)
def xie_circle(tables: Tables) -> Finding:
    swept = tables["runs"].query("code == 'circle' and sampling == @WITHOUT")
    runs = swept[swept.reference]
    return Finding.of(
        Value("absolute correlation", absolute_correlation(runs, WITHOUT), ".4f").below(ALIGNED),
        Value("mean angle", runs.mean_angle_deg.mean(), ".2f"),
        note=f"The largest in any run at any weight cost is {swept.correlation.abs().max():.4f}.",
    ).if_solved(runs)


@Claim(
    "range",
    "App I.4",
    "The first memory's subspace is the larger (1.16 in the monkeys)",
    test="Size ratio above 1",
    paper_value="1.16 in the monkeys",
    panels=("x6",),
    control=Control("the two memories exchanged", with_memories_exchanged),
)
def first_larger(tables: Tables) -> Finding:
    runs = tables["runs"].query("code == 'monkey' and sampling == @WITHOUT and reference")
    ratios = tables["runs"].size_ratio
    return Finding.of(
        Value("size ratio", estimate(runs.size_ratio)).above(1),
        note="The monkeys' code, without replacement. Over all codes, samplings and weight costs "
        f"the ratio runs from {ratios.min():.2f} to {ratios.max():.2f}.",
    ).if_solved(runs)


@Claim(
    "range",
    "Fig 5e",
    "Many neurons of the sequence model are linearly tuned to both memories",
    test="With the monkeys' code, active neurons' mean cross-tuning in amplitude is greater "
    f"without replacement than with, by more than the solver's precision of {PRECISION:g}",
    paper_value="many neurons; in the authors' saved networks, about 15% in six neurons without "
    "replacement, and about 1% with",
    panels=("fig5e", "x6"),
    readings={"weight_cost": weight_costs},
    control=EXCHANGED,
    first=first_tests.XIE_MIXED,
)
def xie_mixed(tables: Tables, weight_cost: float) -> Finding:
    runs = compared(tables["runs"], weight_cost).query("code == 'monkey'")
    runs = runs.merge(tables["cross_tuning"], how="left", on=["condition", "seed"])
    without, independent = (runs[runs.sampling == sampling] for sampling in (WITHOUT, WITH))
    gap = difference(without.cross_tuning, independent.cross_tuning)
    return Finding.of(
        Value("without less with", gap, ".1%").above(PRECISION),
        Value("mean without", without.cross_tuning.mean(), ".1%"),
        Value("largest without", without.most_cross_tuning.mean(), ".0%"),
    ).if_solved(runs)


@Claim(
    "range",
    "Fig 4b",
    "The monkeys' two memory subspaces are not orthogonal",
    test="The interval of the correlation excludes 0; needs recordings",
    paper_value="not zero",
    panels=("fig4b",),
    control="It would need recordings of memories that are known to be orthogonal.",
)
def xie_recordings(tables: Tables) -> Finding:
    if tables["recorded"].empty:
        note = "No recordings were supplied. docs/recordings.md says how to add them."
        return Finding("untested", (), note)
    row = tables["recorded"].iloc[0]
    value = Value("correlation", Estimate(row.correlation, row.low, row.high))
    finding = Finding.of(
        value.passes(row.low > 0 or row.high < 0), note=f"{row.neurons:.0f} neurons."
    )
    return finding.unless(np.isnan(row.low), "Some item's code is too noisy to correlate.")


def correlated_align_less(tables: Tables, premise: Callable[[Tables], Verdict]) -> Finding:
    """The test of `memory-correlation`. `premise` says whether sequences align at all."""
    sequence = tables["runs"].query("code == 'monkey' and reference")
    cued = tables["cued-memory/runs"].query("cue_biases")
    finding = Finding.of(
        Value("sequence", excess_correlation(sequence, WITHOUT, CORRELATED), "+.3f").above(0),
        Value("cued", excess_correlation(cued, WITHOUT, CORRELATED), "+.3f").above(0),
        note="Each is the correlation without replacement, less that of correlated memories.",
    )
    premises = (
        premise(tables),
        Value("", excess_correlation(cued, WITHOUT, WITH)).above(ALIGNED).verdict,
    )
    unmet = set(premises) != {"holds"}
    finding = finding.if_solved(sequence).if_solved(cued)
    return finding.unless(unmet, "Memories without replacement were not found to align.")


def monkeys_align(tables: Tables) -> Verdict:
    """The monkeys' part of `xie-without`, under every reading."""
    monkeys = tables["runs"].query("code == 'monkey'")
    parts = (compared(monkeys, cost) for cost in weight_costs(tables))
    return Finding.of(*map(separation, parts)).verdict


@Claim(
    "range",
    "Sec 5",
    "Correlated memories align less than those without replacement",
    test="Smaller absolute correlation in both tasks; inconclusive unless the monkeys' part of "
    f"xie-without holds, and colours without replacement align by {ALIGNED}",
    paper_value="weaker in both tasks",
    panels=("fig4b", "fig4d"),
    # Correlated sequences barely align, so exchanging those too would only void the premise.
    control=Control(
        "the two samplings exchanged in the cued task",
        swapped("cued-memory/runs", "sampling", WITHOUT, CORRELATED),
    ),
    first=FirstTest(
        "Smaller absolute correlation in both tasks; inconclusive unless xie-without and "
        "cued-without hold",
        partial(
            correlated_align_less, premise=lambda t: first_tests.aligned_at_some_cost(t).verdict
        ),
        "It follows xie-without, and reads only the monkeys' code.",
    ),
)
def memory_correlation(tables: Tables) -> Finding:
    return correlated_align_less(tables, monkeys_align)


def compared(runs: pd.DataFrame, weight_cost: float) -> pd.DataFrame:
    """The runs with replacement and without, at one weight cost."""
    return runs.query("weight_cost == @weight_cost and sampling != @CORRELATED")


def separation(runs: pd.DataFrame) -> Value:
    """One code's absolute correlation without replacement less that with, between the intervals."""
    upper, lower = (absolute_correlation(runs, sampling) for sampling in (WITHOUT, WITH))
    gap = Estimate(upper.mean - lower.mean, upper.low - lower.high, upper.high - lower.low)
    return Value(runs.code.iloc[0], gap, ".4f").above(PRECISION)
