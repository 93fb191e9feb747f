"""The frequency networks' claims, under the text's aggregation and the authors'."""

from functools import partial

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import difference
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, SolvedRuns, Value

AGGREGATIONS = {"a ratio of sums": "pooled_score", "Eq. 108": "score"}

frequency_claim = partial(
    Claim,
    "Fig 3",
    test="Irrational and rational pairs both score above harmonics; the unit is a pair",
    readings={"aggregation": tuple(AGGREGATIONS)},
    authors={"aggregation": "a ratio of sums"},
    control=Control(
        "rational pairs as harmonics", swapped("scores", "kind", "rational", "harmonic")
    ),
)


@frequency_claim(
    "Linear RNNs modularise irrational and rational pairs, not harmonics",
    paper_value="irrational 0.90, rational 0.92, harmonic 0.32",
    panels=("fig3b", "fig3d"),
)
def linear_frequency(tables: Tables, aggregation: str) -> Finding:
    return harmonics_score_lowest(tables["scores"].query("network == 'linear'"), aggregation)


@frequency_claim(
    "ReLU RNNs on the mixing task modularise irrational and rational pairs, not harmonics",
    paper_value="irrational 0.79, rational 0.83, harmonic 0.35",
    panels=("fig3c", "fig3d"),
)
def relu_frequency(tables: Tables, aggregation: str) -> Finding:
    return harmonics_score_lowest(tables["scores"].query("network == 'relu'"), aggregation)


def harmonics_score_lowest(runs: pd.DataFrame, aggregation: str) -> Finding:
    solved = SolvedRuns(runs[~runs.example])
    means = solved.table.groupby(["kind", "pair"])[AGGREGATIONS[aggregation]].mean()
    leads = (
        Value(f"{kind} score less harmonic", difference(means[kind], means["harmonic"]), "+.2f")
        for kind in ("irrational", "rational")
    )
    return solved.finding(*(lead.positive() for lead in leads))
