"""The claims of section E.

A condition's peak is the snapshot at which its mean curve is highest, since each run's own maximum
would be raised by noise. Verdicts on Q use |W|; notes give the outcome on positive weights alone.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, all_of, difference, estimate, of_parts
from neuropriors.replication.gem.images.names import TITLES
from neuropriors.replication.gem.training_structure.settings import FEW_GENES, MANY_GENES

PAPER_BATCHES = 10_000
OVERSHOOT = 0.9  # a curve overshoots if it ends below this share of its peak
TWICE_CHANCE = 0.2

# A condition's values, seeds x snapshots, by the condition's name.
Curves = dict[str, pd.DataFrame]


@Claim(
    "gem",
    "Fig S6a",
    "A direct network's Q rises and then falls",
    test="The peak exceeds both the first and the last value, by more than the spread over "
    "seeds and over Louvain's restarts",
    paper_value="rises over batches 8 to 40, then declines slowly",
    panels=("s6a",),
)
def q_rises_falls(tables: Tables) -> Finding:
    def test(column: str) -> Finding:
        direct = tables["modularity"].query("kind == 'direct'")
        q = curves(direct, column)["direct"]
        top, first, last = peak(q), q.columns[0], q.columns[-1]
        over_restarts = direct.groupby(["batches", "seed"])[column].var().groupby("batches").mean()
        spread = np.sqrt(np.fmax(*(v[[first, top, last]].mean() for v in (q.var(), over_restarts))))
        rise, fall = estimate(q[top] - q[first]), estimate(q[top] - q[last])
        return of_parts(
            {"the rise": rise.above(spread), "the fall": fall.above(spread)},
            f"peak at batch {top}: rise {rise}, fall {fall}, spread {spread:.3f}",
        )

    return after_full_training(tables, on_both_graphs(test), "direct")


@Claim(
    "gem",
    "Fig S6d",
    "A direct network's Q peaks near 90% accuracy, and an encoded one's at a lower accuracy",
    test="Accuracy at the peak is between 85% and 95% for direct, and lower than that for GEM "
    "and S-GEM at their largest gene count",
    paper_value="peak at 90% for direct; lower for GEM and S-GEM",
    panels=("s6d",),
)
def q_accuracy(tables: Tables) -> Finding:
    accuracy = curves(tables["representation"], "accuracy")

    def test(column: str) -> Finding:
        q = curves(tables["modularity"], column)
        # Here each run has its own peak, so that the interval shows how ill-defined a flat one is.
        at_peak = {
            name: [accuracy[name].loc[place] for place in q[name].fillna(0).idxmax(axis=1).items()]
            for name in ("direct", named(tables, "gem")[-1], named(tables, "sgem")[-1])
        }
        direct = at_peak["direct"]
        lower = {name: difference(values, direct).below(0) for name, values in at_peak.items()}
        return of_parts(
            lower | {"direct": estimate(direct).between(0.85, 0.95)},
            "; ".join(f"{name} {estimate(values):.2f}" for name, values in at_peak.items()),
        )

    return after_full_training(tables, on_both_graphs(test), "direct", "gem", "sgem")


@Claim(
    "gem",
    "Fig S6b",
    "GEM starts more modular than direct, and more so with 3 or 5 genes",
    test="That order at the first batch",
    paper_value="3 or 5 genes > 10 or more > direct",
    panels=("s6b",),
)
def gem_q(tables: Tables) -> Finding:
    few, many = named(tables, "gem", most=FEW_GENES), named(tables, "gem", least=MANY_GENES)
    pairs = [*product(few, many), *product(named(tables, "gem"), ["direct"])]

    def test(column: str) -> Finding:
        first = {name: q[1] for name, q in curves(tables["modularity"], column).items()}
        return of_parts(
            {f"{a} above {b}": difference(first[a], first[b]).above(0) for a, b in pairs},
            "; ".join(f"{name} {estimate(first[name])}" for name in [*few, *many, "direct"]),
        )

    return after_training(tables, on_both_graphs(test), "direct", "gem")


@Claim(
    "gem",
    "Fig S6b",
    "With 10 or more genes Q rises and relaxes to about where it began; with 3 or 5 it stays flat",
    test="The last value is nearer the first than the peak is; and the range of Q over "
    "training is smaller with 3 or 5 genes",
    paper_value="returns to its first level; stable with 3 or 5 genes",
    panels=("s6b",),
)
def gem_q_relaxes(tables: Tables) -> Finding:
    few, many = named(tables, "gem", most=FEW_GENES), named(tables, "gem", least=MANY_GENES)

    def test(column: str) -> Finding:
        q = curves(tables["modularity"], column)
        parts, values = {}, []
        for name in many:
            first, top, last = q[name][1], q[name][peak(q[name])], q[name].iloc[:, -1]
            parts[f"{name} relaxing"] = estimate((top - first) - (last - first).abs()).above(0)
            values.append(f"{name} {estimate(top - first):+.3f} and {estimate(last - first):+.3f}")
        ranges = {name: np.ptp(q[name].to_numpy(), axis=1) for name in [*few, *many]}
        for a, b in product(few, many):
            parts[f"{a} flatter than {b}"] = difference(ranges[a], ranges[b]).below(0)
        spans = ", ".join(f"{name} {estimate(span)}" for name, span in ranges.items())
        return of_parts(parts, f"peak and last, less first: {', '.join(values)}; range: {spans}")

    return after_full_training(tables, on_both_graphs(test), "gem")


@Claim(
    "gem",
    "Fig S6c",
    "S-GEM stays more modular than direct throughout",
    test="Q is higher at every snapshot",
    paper_value="high throughout",
    panels=("s6c",),
)
def sgem_q(tables: Tables) -> Finding:
    def test(column: str) -> Finding:
        q = curves(tables["modularity"], column)
        gaps = {
            (name, batches): difference(q[name][batches], q["direct"][batches])
            for name, batches in product(named(tables, "sgem"), q["direct"].columns)
        }
        name, batches = min(gaps, key=lambda key: gaps[key].mean)
        return Finding(
            all_of(*(gap.above(0) for gap in gaps.values())),
            f"least lead over direct {gaps[name, batches]:+.3f}, for {name} at batch {batches}",
        )

    return after_training(tables, on_both_graphs(test), "direct", "sgem")


@Claim(
    "gem",
    "Fig S7",
    "Within-class distance overshoots for direct and GEM, and plateaus for S-GEM",
    test="The last value is under 90% of the peak for direct and for GEM with 10 or more "
    "genes, and above that for S-GEM",
    paper_value="direct and GEM overshoot; S-GEM plateaus",
    panels=("s7a", "s7b", "s7c"),
)
def within_distance(tables: Tables) -> Finding:
    falling = ["direct", *named(tables, "gem", least=MANY_GENES)]
    finding = overshoots(tables, "within", falling, level=named(tables, "sgem"))
    return after_full_training(tables, finding, "direct", "gem", "sgem")


@Claim(
    "gem",
    "Fig S7",
    "Between-class distance overshoots for S-GEM",
    test="The last value is under 90% of the peak for S-GEM with 10 or more genes",
    paper_value="S-GEM overshoots",
    panels=("s7f",),
)
def between_distance(tables: Tables) -> Finding:
    finding = overshoots(tables, "between", named(tables, "sgem", least=MANY_GENES), level=[])
    return after_full_training(tables, finding, "sgem")


def overshoots(tables: Tables, column: str, falling: list[str], level: list[str]) -> Finding:
    """Whether the `falling` conditions end well below their peak, and the `level` ones do not."""
    each = curves(tables["representation"], column)
    kept = {name: estimate(curve.iloc[:, -1] / curve[peak(curve)]) for name, curve in each.items()}
    parts = {name: kept[name].below(OVERSHOOT) for name in falling}
    parts |= {name: kept[name].above(OVERSHOOT) for name in level}
    means = {name: each[name].mean() for name in [*falling, *level]}
    shares = "; ".join(f"{name} {kept[name]:.2f}" for name in means)
    # A curve can overshoot early and then grow with the weights, which the test doesn't see.
    dips = ", ".join(f"{name} {(mean / mean.cummax()).min():.2f}" for name, mean in means.items())
    return of_parts(parts, f"last over peak: {shares}", f"Lowest over any earlier peak: {dips}.")


def curves(table: pd.DataFrame, column: str) -> Curves:
    means = table.groupby(["condition", "seed", "batches"])[column].mean()
    return {name: means[name].unstack() for name in table.condition.unique()}


def peak(curve: pd.DataFrame) -> int:
    return curve.mean().fillna(-np.inf).idxmax()


def named(tables: Tables, kind: str, least: int = 0, most: float = np.inf) -> list[str]:
    """The conditions of a kind whose gene counts lie in a range, fewest genes first."""
    runs = tables["representation"].sort_values("genes")
    return list(runs[(runs.kind == kind) & runs.genes.between(least, most)].condition.unique())


def on_both_graphs(test: Callable[[str], Finding]) -> Finding:
    found, other = test("q"), test("positive_q")
    reading = f"On positive weights alone: {other.verdict} ({other.our_value})."
    return replace(found, note=f"{found.note} {reading}".strip())


def after_training(tables: Tables, finding: Finding, *kinds: str) -> Finding:
    """Name the images, and withhold the verdict if a network of these kinds learned nothing."""
    runs = tables["representation"]
    images, batches = runs.images.iloc[0], runs.batches.max()
    final = runs[(runs.batches == batches) & runs.kind.isin(kinds)]
    lost = (final.failed | (final.accuracy < TWICE_CHANCE)).sum()
    setting = f"Data: {TITLES[images]}, for {batches:,} batches."
    return (
        replace(finding, note=f"{setting} {finding.note}")
        .unless(images not in ("mnist", "digits"), "The claim is about MNIST.")
        .unless(lost, f"{lost} of {len(final)} runs diverged or stayed near chance.")
    )


def after_full_training(tables: Tables, finding: Finding, *kinds: str) -> Finding:
    """A claim about how a curve ends can't be decided on a curve that was cut short."""
    is_short = tables["representation"].batches.max() < PAPER_BATCHES
    reason = f"Short of the paper's {PAPER_BATCHES:,} batches; so far: {finding.verdict}."
    return after_training(tables, finding, *kinds).unless(is_short, reason)
