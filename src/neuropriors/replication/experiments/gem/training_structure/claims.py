"""The claims of section E."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, FirstTest, swapped
from neuropriors.replication.core.intervals import Estimate, difference, estimate, proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.gem.names import TITLES
from neuropriors.replication.experiments.gem.training_structure import FEW_GENES, MANY_GENES
from neuropriors.replication.experiments.gem.training_structure.curves import (
    curves,
    last_over_peak,
    named,
    peak,
    trough_over_peak,
)

ShareLeft = Callable[[pd.DataFrame], Estimate]

PAPER_BATCHES = 10_000
TWICE_CHANCE = 0.2
NEAR_90 = 0.85, 0.95
FALL = 0.1  # of its peak, by which a curve must fall to have overshot

Q_COLUMNS = {"absolute weights": "q", "positive weights": "positive_q"}
DISTANCE_TABLES = {"as it is": "representation", "z-scored": "z_scored"}
GRAPHS, ACTIVITIES = {"graph": tuple(Q_COLUMNS)}, {"activity": tuple(DISTANCE_TABLES)}
MISSED = "It compared only the last value with the highest, and so missed early overshoots."


def direct_in_place_of(kind: str) -> Callable[[Tables], Tables]:
    """Exchange the direct network's Q with that of the encoded one that has most genes."""

    def edit(tables: Tables) -> Tables:
        encoded = named(tables["representation"], kind)[-1]
        return swapped("modularity", "condition", "direct", encoded)(tables)

    return edit


@Claim(
    "gem",
    "Fig S6a",
    "A direct network's graph modularity Q rises in training and then falls",
    test="The peak exceeds both the first and the last value, by more than the spread over "
    "seeds and over Louvain's restarts",
    paper_value="rises over batches 8 to 40, then declines slowly",
    panels=("s6a",),
    readings=GRAPHS,
)
def q_rises_falls(tables: Tables, graph: str) -> Finding:
    direct, column = tables["modularity"].query("kind == 'direct'"), Q_COLUMNS[graph]
    q = curves(direct, column)["direct"]
    top, first, last = peak(q), q.columns[0], q.columns[-1]
    over_restarts = direct.groupby(["batches", "seed"])[column].var().groupby("batches").mean()
    spread = np.sqrt(np.fmax(*(v[[first, top, last]].mean() for v in (q.var(), over_restarts))))
    finding = Finding.of(
        Value("fall", estimate(q[top] - q[last])).above(spread),
        Value("rise", estimate(q[top] - q[first])).above(spread),
        Value("spread", spread),
        Value("peak at batch", top, "d"),
    )
    return after_full_training(tables, finding, "direct")


@Claim(
    "gem",
    "Fig S6d",
    "Graph modularity peaks near 90% accuracy in a direct network, and lower in an encoded one",
    test=f"Accuracy at the peak is between {NEAR_90[0]:.0%} and {NEAR_90[1]:.0%} for direct, and "
    "lower than that for GEM and S-GEM at their largest gene count",
    paper_value="peak at 90% for direct; lower for GEM and S-GEM",
    panels=("s6d",),
    readings=GRAPHS,
)
def q_accuracy(tables: Tables, graph: str) -> Finding:
    runs = tables["representation"]
    accuracy, q = curves(runs, "accuracy"), curves(tables["modularity"], Q_COLUMNS[graph])

    def at_peak(name: str) -> list[float]:
        # Each run has its own peak, so that the interval shows how ill-defined a flat one is.
        return [accuracy[name].loc[place] for place in q[name].fillna(0).idxmax(axis=1).items()]

    direct = at_peak("direct")
    finding = Finding.of(
        Value("direct", proportion(direct), ".2f").between(*NEAR_90),
        *(
            Value(f"{name} less direct", difference(at_peak(name), direct), "+.2f").below(0)
            for name in (named(runs, "gem")[-1], named(runs, "sgem")[-1])
        ),
    )
    return after_full_training(tables, finding, "direct", "gem", "sgem")


@Claim(
    "gem",
    "Fig S6b",
    "GEM starts more modular than direct, and more so with 3 or 5 genes",
    test="That order at the first batch",
    paper_value="3 or 5 genes > 10 or more > direct",
    panels=("s6b",),
    readings=GRAPHS,
    control=Control("direct and the largest GEM exchanged", direct_in_place_of("gem")),
)
def gem_q(tables: Tables, graph: str) -> Finding:
    runs = tables["representation"]
    few, many = named(runs, "gem", most=FEW_GENES), named(runs, "gem", least=MANY_GENES)
    q = curves(tables["modularity"], Q_COLUMNS[graph])
    pairs = [*product(few, many), *product(named(runs, "gem"), ["direct"])]
    leads = {f"{a} over {b}": difference(q[a][1], q[b][1]) for a, b in pairs}
    return after_training(tables, all_positive(leads), "direct", "gem")


@Claim(
    "gem",
    "Fig S6b",
    "GEM's graph modularity rises and relaxes with 10 or more genes, and stays flat with 3 or 5",
    test="The last value is nearer the first than the peak is; and the range of Q over "
    "training is smaller with 3 or 5 genes",
    paper_value="returns to its first level; stable with 3 or 5 genes",
    panels=("s6b",),
    readings=GRAPHS,
)
def gem_q_relaxes(tables: Tables, graph: str) -> Finding:
    runs = tables["representation"]
    few, many = named(runs, "gem", most=FEW_GENES), named(runs, "gem", least=MANY_GENES)
    q = curves(tables["modularity"], Q_COLUMNS[graph])
    values = []
    for name in many:
        first, top, last = q[name][1], q[name][peak(q[name])], q[name].iloc[:, -1]
        relaxation = estimate((top - first) - (last - first).abs())
        values.append(Value(f"{name} relaxes by", relaxation, "+.3f").above(0))
    ranges = {name: np.ptp(q[name].to_numpy(), axis=1) for name in [*few, *many]}
    for a, b in product(few, many):
        excess = difference(ranges[a], ranges[b])
        values.append(Value(f"range of {a} less {b}", excess, "+.3f").below(0))
    return after_full_training(tables, Finding.of(*values), "gem")


@Claim(
    "gem",
    "Fig S6c",
    "S-GEM stays more modular than direct throughout",
    test="Q is higher at every snapshot",
    paper_value="high throughout",
    panels=("s6c",),
    readings=GRAPHS,
    control=Control("direct and the largest S-GEM exchanged", direct_in_place_of("sgem")),
)
def sgem_q(tables: Tables, graph: str) -> Finding:
    q = curves(tables["modularity"], Q_COLUMNS[graph])
    leads = {
        f"{name} over direct at batch {batches}": difference(q[name][batches], q["direct"][batches])
        for name, batches in product(named(tables["representation"], "sgem"), q["direct"].columns)
    }
    return after_training(tables, all_positive(leads), "direct", "sgem")


def within_overshoots(
    tables: Tables, activity: str = "as it is", left: ShareLeft = last_over_peak
) -> Finding:
    runs = tables["representation"]
    each = curves(tables[DISTANCE_TABLES[activity]], "within")
    falling = ["direct", *named(runs, "gem", least=MANY_GENES)]
    finding = Finding.of(
        *(Value(name, left(each[name]), ".2f").below(1 - FALL) for name in falling),
        *(Value(name, left(each[name]), ".2f").above(1 - FALL) for name in named(runs, "sgem")),
        note="Each value is the share of the peak that is left.",
    )
    return after_full_training(tables, finding, "direct", "gem", "sgem")


def between_overshoots(
    tables: Tables, activity: str = "as it is", left: ShareLeft = last_over_peak
) -> Finding:
    each = curves(tables[DISTANCE_TABLES[activity]], "between")
    falling = named(tables["representation"], "sgem", least=MANY_GENES)
    finding = Finding.of(
        *(Value(name, left(each[name]), ".2f").below(1 - FALL) for name in falling),
        note="Each value is the share of the peak that is left.",
    )
    return after_full_training(tables, finding, "sgem")


@Claim(
    "gem",
    "Fig S7",
    "Within-class distance overshoots for direct and GEM, and plateaus for S-GEM",
    test=f"The distance falls by {FALL:.0%} or more from some earlier peak for direct and for GEM "
    f"with {MANY_GENES} or more genes, and not for S-GEM",
    paper_value="direct and GEM overshoot; S-GEM plateaus",
    panels=("s7a", "s7b", "s7c"),
    readings=ACTIVITIES,
    first=FirstTest(
        f"The last value is under {1 - FALL:.0%} of the peak for direct and for GEM with "
        f"{MANY_GENES} or more genes, and above that for S-GEM",
        within_overshoots,
        MISSED,
    ),
)
def within_distance(tables: Tables, activity: str) -> Finding:
    return within_overshoots(tables, activity, trough_over_peak)


@Claim(
    "gem",
    "Fig S7",
    "Between-class distance overshoots for S-GEM",
    test=f"The distance falls by {FALL:.0%} or more from some earlier peak for S-GEM with "
    f"{MANY_GENES} or more genes",
    paper_value="S-GEM overshoots",
    panels=("s7f",),
    readings=ACTIVITIES,
    first=FirstTest(
        f"The last value is under {1 - FALL:.0%} of the peak for S-GEM with {MANY_GENES} or more "
        "genes",
        between_overshoots,
        MISSED,
    ),
)
def between_distance(tables: Tables, activity: str) -> Finding:
    return between_overshoots(tables, activity, trough_over_peak)


def all_positive(leads: dict[str, Estimate]) -> Finding:
    """The finding on many comparisons that must all hold. It shows the closest."""
    closest = min(leads, key=lambda name: leads[name].mean)
    shown = Value(f"least lead, {closest}", leads[closest], "+.3f").above(0)
    return Finding(
        Finding.of(*(Value("", lead).positive() for lead in leads.values())).verdict, (shown,)
    )


def after_training(tables: Tables, finding: Finding, *kinds: str) -> Finding:
    """Name the images, and withhold the verdict if a network of these kinds learned nothing."""
    runs = tables["representation"]
    images, batches = runs.images.iloc[0], runs.batches.max()
    final = runs[(runs.batches == batches) & runs.kind.isin(kinds)]
    lost = (final.failed | (final.accuracy < TWICE_CHANCE)).sum()
    setting = f"Data: {TITLES[images]}, for {batches:,} batches."
    return (
        replace(finding, note=f"{setting} {finding.note}".strip())
        .unless(images not in ("mnist", "digits"), "The claim is about MNIST.")
        .unless(lost, f"{lost} of {len(final)} runs diverged or stayed near chance.")
    )


def after_full_training(tables: Tables, finding: Finding, *kinds: str) -> Finding:
    """A claim about how a curve ends can't be decided on a curve that was cut short."""
    is_short = tables["representation"].batches.max() < PAPER_BATCHES
    reason = f"Short of the paper's {PAPER_BATCHES:,} batches; so far: {finding.verdict}."
    return after_training(tables, finding, *kinds).unless(is_short, reason)
