"""The claims of section E."""

from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, OpenSettings, swapped
from neuropriors.replication.core.intervals import Estimate, difference, estimate, proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, SolvedRuns, Untested, Value
from neuropriors.replication.experiments.gem import ENCODINGS
from neuropriors.replication.experiments.gem.training_structure import FEW_GENES, MANY_GENES

PAPER_BATCHES = 10_000
NEAR_90 = 0.85, 0.95
FALL = 0.1  # of its peak, by which a curve must fall to have overshot

Q_COLUMNS = {"absolute weights": "q", "positive weights": "positive_q"}
DISTANCE_TABLES = {"as it is": "representation", "z-scored": "z_scored"}
GRAPHS, ACTIVITIES = {"graph": tuple(Q_COLUMNS)}, {"activity": tuple(DISTANCE_TABLES)}
INITIALISATIONS: OpenSettings = {
    "initialisation": lambda t: t["representation"].query("kind == 'gem'").initialisation.unique()
}


class Curves(SolvedRuns):
    """One column over training, in the solved runs of some kinds of network."""

    def __init__(
        self, tables: Tables, table: str, column: str, *kinds: str, initialisation: str = ""
    ) -> None:
        rows = tables["representation"]
        rows = rows[rows.kind.isin(kinds) & rows.initialisation.isin(["", initialisation])]
        self.final = rows[rows.batches == rows.batches.max()].sort_values("genes")
        super().__init__(self.final)
        self.rows = self.rows_in(tables[table])
        self.means = self.rows.groupby(["condition", "seed", "batches"])[column].mean()

    def of(self, kind: str, least: int = 0, most: float = np.inf) -> dict[str, pd.DataFrame]:
        """Seeds x snapshots for each network of a kind with so many genes, fewest genes first."""
        runs = self.final[(self.final.kind == kind) & self.final.genes.between(least, most)]
        curves = {}
        for condition, genes in dict(zip(runs.condition, runs.genes, strict=True)).items():
            name = f"{ENCODINGS[kind]} with {genes} genes" if genes else "the direct network"
            if condition not in self.means:
                raise Untested(f"No run of {name} learned its task.", self.runs, self.unsolved)
            curves[name] = self.means[condition].unstack()
        return curves

    def over_training(self, *values: Value) -> Finding:
        """The finding on a whole curve, which can't be told from one that was cut short."""
        is_reduced = (self.final.batches < PAPER_BATCHES) | (self.final.images != "mnist")
        reason = f"The claim is about {PAPER_BATCHES:,} batches of MNIST, and these runs are less."
        return self.finding(*values).unless(is_reduced.any(), reason)


def peak(curve: pd.DataFrame) -> int:
    """The snapshot at which the mean is highest. Noise would raise each run's own maximum."""
    return curve.mean().idxmax()


def trough_over_peak(curve: pd.DataFrame) -> Estimate:
    """The share that is left after the curve's deepest fall from an earlier peak.

    Of many noisy snapshots some pair always falls, so the other seeds choose each seed's pair.
    """
    if len(curve) < 2:
        raise Untested("It takes two runs of a network to find where its curve falls.")
    shares = []
    for seed, own in curve.iterrows():
        others = curve.drop(index=seed).mean()
        trough = (others / others.cummax()).idxmin()
        shares.append(own[trough] / own[others.loc[:trough].idxmax()])
    return estimate(shares).within(0, np.inf)


def left_after_fall(curves: Mapping[str, pd.DataFrame]) -> list[Value]:
    return [
        Value(f"share of the peak left in {name}", trough_over_peak(curve), ".2f")
        for name, curve in curves.items()
    ]


def least_lead(leads: Mapping[str, Estimate]) -> Value:
    """Of many differences that must all be positive: one that is not, or else the least sure."""
    name = min(leads, key=lambda name: (leads[name].high > 0, leads[name].low))
    return Value(f"Q of {name}", leads[name], "+.3f").positive()


def in_order(rising: bool, *columns: str) -> Control:
    """The control in which each run has the same values, and they only rise or only fall."""

    def sort(table: pd.DataFrame) -> pd.DataFrame:
        runs, step = table.groupby(["condition", "seed"]), 1 if rising else -1
        own = table.columns.intersection(columns)
        return table.assign(**{c: runs[c].transform(lambda run: np.sort(run)[::step]) for c in own})

    description = f"each run's values in {'rising' if rising else 'falling'} order"
    return Control(description, lambda tables: {name: sort(t) for name, t in tables.items()})


@Claim(
    "Fig S6a",
    "A direct network's graph modularity Q rises in training and then falls",
    test="The peak exceeds both the first and the last value, by more than the spread over "
    "seeds and over Louvain's restarts",
    paper_value="rises over batches 8 to 40, then declines slowly",
    panels=("s6a",),
    readings=GRAPHS,
    control=in_order(True, *Q_COLUMNS.values()),
)
def q_rises_falls(tables: Tables, graph: str) -> Finding:
    curves = Curves(tables, "modularity", Q_COLUMNS[graph], "direct")
    (q,) = curves.of("direct").values()
    top, first, last = peak(q), q.columns[0], q.columns[-1]
    restarts = curves.rows.groupby(["batches", "seed"])[Q_COLUMNS[graph]].var()
    variances = q.var(), restarts.groupby("batches").mean()
    spread = np.sqrt(np.fmax(*(variance[[first, top, last]].mean() for variance in variances)))
    return curves.over_training(
        Value("fall of Q beyond its spread", estimate(q[top] - q[last] - spread)).positive(),
        Value("rise of Q beyond its spread", estimate(q[top] - q[first] - spread)).positive(),
        Value("spread", spread),
        Value("peak at batch", top, "d"),
    )


@Claim(
    "Fig S6d",
    "Graph modularity peaks near 90% accuracy in a direct network, and lower in an encoded one",
    test=f"Accuracy at the peak is between {NEAR_90[0]:.0%} and {NEAR_90[1]:.0%} for direct, and "
    "lower than that for GEM and S-GEM at their largest gene count",
    paper_value="peak at 90% for direct; lower for GEM and S-GEM",
    panels=("s6d",),
    readings={**GRAPHS, **INITIALISATIONS},
    control=in_order(False, *Q_COLUMNS.values()),
)
def q_accuracy(tables: Tables, graph: str, initialisation: str) -> Finding:
    q, accuracy = (
        Curves(tables, *column, "direct", "gem", "sgem", initialisation=initialisation)
        for column in [("modularity", Q_COLUMNS[graph]), ("representation", "accuracy")]
    )

    def at_peak(kind: str) -> list[float]:
        # Each run has its own peak, so that the interval shows how ill-defined a flat one is.
        peaks, scores = q.of(kind).popitem()[1].idxmax(axis=1), accuracy.of(kind).popitem()[1]
        return [scores.loc[place] for place in peaks.items()]

    direct = at_peak("direct")
    gaps = {ENCODINGS[kind]: difference(at_peak(kind), direct) for kind in ("gem", "sgem")}
    return q.over_training(
        Value("accuracy at the direct network's peak", proportion(direct), ".2f").between(*NEAR_90),
        *(
            Value(f"accuracy at {name}'s peak less the direct network's", gap, "+.2f").negative()
            for name, gap in gaps.items()
        ),
    )


@Claim(
    "Fig S6b",
    "GEM starts more modular than direct, and more so with 3 or 5 genes",
    test="That order after the first batch, when W is still a random matrix of low rank",
    paper_value="3 or 5 genes > 10 or more > direct",
    panels=("s6b",),
    kind="by construction",
    readings={**GRAPHS, **INITIALISATIONS},
)
def gem_q(tables: Tables, graph: str, initialisation: str) -> Finding:
    column = Q_COLUMNS[graph]
    q = Curves(tables, "modularity", column, "direct", "gem", initialisation=initialisation)
    few, many = q.of("gem", most=FEW_GENES).items(), q.of("gem", least=MANY_GENES).items()
    pairs = [*product(few, many), *product(q.of("gem").items(), q.of("direct").items())]
    leads = {f"{a} less {b}": difference(x[1], y[1]) for (a, x), (b, y) in pairs}
    return q.finding(least_lead(leads))


@Claim(
    "Fig S6b",
    "GEM's graph modularity rises and relaxes with 10 or more genes, and stays flat with 3 or 5",
    test="The last value is nearer the first than the peak is; and the range of Q over "
    "training is smaller with 3 or 5 genes",
    paper_value="returns to its first level; stable with 3 or 5 genes",
    panels=("s6b",),
    readings={**GRAPHS, **INITIALISATIONS},
    control=in_order(True, *Q_COLUMNS.values()),
)
def gem_q_relaxes(tables: Tables, graph: str, initialisation: str) -> Finding:
    curves = Curves(tables, "modularity", Q_COLUMNS[graph], "gem", initialisation=initialisation)
    few, many = curves.of("gem", most=FEW_GENES), curves.of("gem", least=MANY_GENES)
    values = []
    for name, q in many.items():
        nearer = estimate((q[peak(q)] - q[1]) - (q.iloc[:, -1] - q[1]).abs())
        values.append(Value(f"Q's return towards its start in {name}", nearer, "+.3f").positive())
    for a, b in product(few, many):
        excess = difference(*(np.ptp(q.to_numpy(), axis=1) for q in (few[a], many[b])))
        values.append(Value(f"range of Q in {a} less {b}", excess, "+.3f").negative())
    return curves.over_training(*values)


@Claim(
    "Fig S6c",
    "S-GEM stays more modular than direct throughout",
    test="Q is higher at every snapshot",
    paper_value="high throughout",
    panels=("s6c",),
    readings=GRAPHS,
    control=Control(
        "the direct network and S-GEM with 10 genes exchanged",
        swapped("modularity", "condition", "direct", f"sgem-{MANY_GENES}"),
    ),
)
def sgem_q(tables: Tables, graph: str) -> Finding:
    curves = Curves(tables, "modularity", Q_COLUMNS[graph], "direct", "sgem")
    (direct,) = curves.of("direct").values()
    leads = {
        f"{name} less the direct network, at batch {batch}": difference(q[batch], direct[batch])
        for (name, q), batch in product(curves.of("sgem").items(), direct.columns)
    }
    return curves.over_training(least_lead(leads))


@Claim(
    "Fig S7",
    "Within-class distance overshoots for direct and GEM, and plateaus for S-GEM",
    test=f"The distance falls by {FALL:.0%} or more from some earlier peak for direct and for GEM "
    f"with {MANY_GENES} or more genes, and not for S-GEM",
    paper_value="direct and GEM overshoot; S-GEM plateaus",
    panels=("s7a", "s7b", "s7c"),
    readings={**ACTIVITIES, **INITIALISATIONS},
    control=in_order(True, "within"),
)
def within_distance(tables: Tables, activity: str, initialisation: str) -> Finding:
    table, kinds = DISTANCE_TABLES[activity], ("direct", "gem", "sgem")
    curves = Curves(tables, table, "within", *kinds, initialisation=initialisation)
    falling = left_after_fall(curves.of("direct") | curves.of("gem", least=MANY_GENES))
    return curves.over_training(
        *(share.below(1 - FALL) for share in falling),
        *(share.above(1 - FALL) for share in left_after_fall(curves.of("sgem"))),
    )


@Claim(
    "Fig S7",
    "Between-class distance overshoots for S-GEM",
    test=f"The distance falls by {FALL:.0%} or more from some earlier peak for S-GEM with "
    f"{MANY_GENES} or more genes",
    paper_value="S-GEM overshoots",
    panels=("s7f",),
    readings=ACTIVITIES,
    control=in_order(True, "between"),
)
def between_distance(tables: Tables, activity: str) -> Finding:
    curves = Curves(tables, DISTANCE_TABLES[activity], "between", "sgem")
    shares = left_after_fall(curves.of("sgem", least=MANY_GENES))
    return curves.over_training(*(share.below(1 - FALL) for share in shares))
