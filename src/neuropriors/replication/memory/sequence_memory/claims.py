"""Sequence memory's claims. Those that name no sweep are judged at the reference weight cost."""

from collections.abc import Mapping

import numpy as np

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import (
    Estimate,
    Finding,
    Outcome,
    all_of,
    any_of,
    estimate,
    exactly,
)
from neuropriors.replication.memory.findings import (
    ALIGNED,
    CORRELATED,
    WITH,
    WITHOUT,
    absolute_correlation,
    excess_correlation,
)


@Claim(
    "range",
    "Fig 4b",
    "Sequences with replacement give orthogonal subspaces",
    test="Absolute subspace correlation below 0.03 for all three codes",
    paper_value="orthogonal for every code",
    panels=("fig4b", "x6"),
)
def xie_with(tables: Tables) -> Finding:
    swept = tables["runs"].query("sampling == @WITH")
    runs = swept[swept.reference]
    sizes = {code: absolute_correlation(rows, WITH) for code, rows in runs.groupby("code")}
    verdict = all_of(*(size.below(ALIGNED) for size in sizes.values()))
    value = "; ".join(f"{code} {size:.4f}" for code, size in sizes.items())
    note = f"The largest in any run at any weight cost is {swept.correlation.abs().max():.4f}."
    return Finding(verdict, value, note).if_solved(runs)


@Claim(
    "range",
    "Fig 4b",
    "Without replacement the monkeys' code and one-hot codes align",
    test="Absolute correlation exceeds that with replacement by 0.03 in converged networks, at "
    "one or more of the weight costs swept; the note names them",
    paper_value="both align; mean principal angle 84 degrees for the monkeys' code",
    panels=("fig4b", "x6"),
)
def xie_without(tables: Tables) -> Finding:
    runs = tables["runs"].query("code != 'circle' and sampling != @CORRELATED")
    parts = {
        code: over_costs(
            {c: excess_correlation(r, WITHOUT, WITH) for c, r in rows.groupby("weight_cost")},
            ALIGNED,
        )
        for code, rows in runs.groupby("code")
    }
    finding = Finding(
        all_of(*(part.verdict for part in parts.values())),
        "; ".join(f"{code}: {part.our_value}" for code, part in parts.items()),
        " ".join(f"{code.capitalize()} code: {part.note}" for code, part in parts.items()),
    )
    return finding.if_solved(runs)


@Claim(
    "range",
    "Fig 15",
    "The circle code stays orthogonal without replacement",
    test="Absolute correlation below 0.03",
    paper_value="mean principal angle 89.95 degrees",
    panels=("fig15", "x6"),
)
def xie_circle(tables: Tables) -> Finding:
    swept = tables["runs"].query("code == 'circle' and sampling == @WITHOUT")
    runs = swept[swept.reference]
    size = absolute_correlation(runs, WITHOUT)
    note = (
        f"The mean principal angle is {runs.mean_angle_deg.mean():.2f} degrees. The largest "
        f"correlation in any run at any weight cost is {swept.correlation.abs().max():.4f}."
    )
    return Finding(size.below(ALIGNED), f"{size:.4f}", note).if_solved(runs)


@Claim(
    "range",
    "App I.4",
    "The first memory's subspace is the larger (1.16 in the monkeys)",
    test="Size ratio above 1",
    paper_value="1.16 in the monkeys",
    panels=("x6",),
)
def first_larger(tables: Tables) -> Finding:
    swept = tables["runs"].query("code == 'monkey' and sampling == @WITHOUT")
    runs, ratios = swept[swept.reference], tables["runs"].size_ratio
    ratio = estimate(runs.size_ratio)
    note = (
        "The monkeys' code, without replacement. Over all codes, samplings and weight costs the "
        f"ratio runs from {ratios.min():.2f} to {ratios.max():.2f}."
    )
    return Finding(ratio.above(1), f"{ratio:.3f}", note).if_solved(runs)


@Claim(
    "range",
    "Fig 5e",
    "Many model neurons are linearly tuned to both memories",
    test="With the monkeys' code, without replacement, each memory explains over 10% of the "
    "variance of at least a fifth of active neurons, at one or more of the weight costs "
    "swept",
    paper_value="many neurons",
    panels=("fig5e",),
)
def xie_mixed(tables: Tables) -> Finding:
    runs = tables["runs"].query("code == 'monkey' and sampling == @WITHOUT")
    shares = {cost: estimate(rows.mixed_share) for cost, rows in runs.groupby("weight_cost")}
    return over_costs(shares, 1 / 5).if_solved(runs)


@Claim(
    "range",
    "Fig 4b",
    "The monkeys' subspaces are not orthogonal",
    test="The interval of the correlation excludes 0; needs recordings",
    paper_value="not zero",
    panels=("fig4b",),
)
def xie_recordings(tables: Tables) -> Finding:
    if tables["recorded"].empty:
        note = "No recordings were supplied. docs/recordings.md says how to add them."
        return Finding("untested", "not measured", note)
    row = tables["recorded"].iloc[0]
    value = f"{Estimate(row.correlation, row.low, row.high)}"
    finding = Finding(exactly(row.low > 0 or row.high < 0), value, f"{row.neurons:.0f} neurons.")
    return finding.unless(np.isnan(row.low), "Some item's code is too noisy to correlate.")


@Claim(
    "range",
    "Sec 5",
    "Correlated memories align less than those without replacement",
    test="Smaller absolute correlation in both tasks; inconclusive unless xie-without and "
    "cued-without hold",
    paper_value="weaker in both tasks",
    panels=("fig4b", "fig4d"),
)
def memory_correlation(tables: Tables) -> Finding:
    tasks = {
        "sequence": tables["runs"].query("code == 'monkey' and reference"),
        "cued": tables["cued-memory/runs"].query("cue_biases"),
    }
    gaps = {task: excess_correlation(runs, WITHOUT, CORRELATED) for task, runs in tasks.items()}
    value = "; ".join(f"{task} {gap:+.3f}" for task, gap in gaps.items())
    verdict = all_of(*(gap.above(0) for gap in gaps.values()))
    finding = Finding(verdict, f"without replacement less correlated: {value}")
    for runs in tasks.values():
        finding = finding.if_solved(runs)
    premises: dict[str, Outcome] = {
        "xie-without": xie_without(tables).verdict,
        "cued-without": excess_correlation(tasks["cued"], WITHOUT, WITH).above(ALIGNED),
    }
    unmet = [claim for claim, verdict in premises.items() if verdict != "holds"]
    return finding.unless(unmet, f"It rests on {' and '.join(unmet)}, which did not hold.")


def over_costs(estimates: Mapping[float, Estimate], threshold: float) -> Finding:
    """Whether a statistic passes a threshold at some weight cost, and at which."""
    verdicts = {cost: value.above(threshold) for cost, value in estimates.items()}
    best = max(estimates, key=lambda cost: estimates[cost].mean)
    passed, undecided = (
        ", ".join(f"{cost:g}" for cost, verdict in verdicts.items() if verdict == wanted)
        for wanted in ("holds", "inconclusive")
    )
    note = f"Above {threshold:g} at " + (f"weight costs {passed}" if passed else "no weight cost")
    note += f"; undecided at {undecided}." if undecided else "."
    value = f"at most {estimates[best]:.4f}, at weight cost {best:g}"
    return Finding(any_of(*verdicts.values()), value, note)
