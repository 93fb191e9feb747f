from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from neuropriors.replication.core.claims import Claim, swapped
from neuropriors.replication.core.findings import Findings
from neuropriors.replication.core.intervals import estimate
from neuropriors.replication.core.verdicts import Finding, Value

HIGH, LOW, WIDE = [0.9, 1.0, 1.1], [-1.1, -1.0, -0.9], [-1.0, 0.1, 1.0]


@Claim(
    "Fig 0",
    "The score is positive",
    test="Above 0",
    paper_value="1",
    panels=(),
    readings={"graph": ("whole", "positive"), "weight_cost": lambda t: t["runs"].cost.unique()},
)
def made_up(tables, graph, weight_cost):
    runs = tables["runs"].query("graph == @graph and cost == @weight_cost")
    return Finding.of(
        Value("seeds", len(runs), "d"), Value("score", estimate(runs.score)).positive()
    )


def judged(*scores):
    cells = [(graph, cost) for graph in ("whole", "positive") for cost in (0.1, 1.0)]
    rows = [(*cell, x) for cell, own in zip(cells, scores, strict=True) for x in own]
    tables = {"runs": pd.DataFrame(rows, columns=["graph", "cost", "score"])}
    return [(made_up, made_up.judge(tables))]


@pytest.mark.parametrize(
    ("scores", "verdict", "depends_on"),
    [
        ((HIGH, HIGH, HIGH, HIGH), "holds", ""),
        ((LOW, LOW, LOW, LOW), "fails", ""),
        ((HIGH, HIGH, LOW, LOW), "depends", "graph"),
        ((HIGH, LOW, HIGH, LOW), "depends", "weight cost"),
        ((HIGH, LOW, LOW, LOW), "depends", "graph, weight cost"),
        ((HIGH, WIDE, WIDE, LOW), "depends", "graph, weight cost"),
        ((HIGH, WIDE, HIGH, WIDE), "holds", ""),
        ((WIDE, LOW, LOW, LOW), "fails", ""),
        ((WIDE, WIDE, WIDE, WIDE), "inconclusive", ""),
    ],
)
def test_a_claim_depends_only_if_one_reading_holds_and_another_fails(scores, verdict, depends_on):
    (row,) = Findings.of(judged(*scores)).claims.itertuples()
    assert (row.claim, row.kind) == ("made-up", "paper")
    assert (row.verdict, row.depends_on) == (verdict, depends_on)


@pytest.mark.parametrize(
    ("authors", "verdict", "counts"),
    [
        ({"graph": "whole"}, "depends", [True, True, False, False]),
        ({"graph": "positive"}, "fails", [False, False, True, True]),
        ({"graph": "whole", "weight_cost": 0.1}, "holds", [True, False, False, False]),
        ({"weight_cost": 7}, "untested", [False] * 4),
    ],
)
def test_the_authors_setting_decides_and_the_others_stand_beside_it(authors, verdict, counts):
    ((test, judgement),) = judged(HIGH, LOW, LOW, LOW)
    shown = [(test, replace(judgement, authors=authors))]
    assert Findings.of(shown).claims.verdict.item() == verdict
    assert Findings.of(shown).readings.counts.tolist() == counts


def test_every_value_is_stored_with_the_verdict_on_it_alone():
    def two_parts(tables):
        parts = Value("rise", estimate(HIGH)).positive(), Value("fall", estimate(LOW)).positive()
        return Finding.of(*parts, Value("step", 40, "d"))

    test = Claim("Fig 0", "Made up", "Two parts", "none", ())(two_parts)
    table = Findings.of([(test, test.judge({}))]).values
    shown = [(row.quantity, row.verdict, f"{row.value:{row.format}}") for row in table.itertuples()]
    assert shown == [("rise", "holds", "1.000"), ("fall", "fails", "-1.000"), ("step", "", "40")]


def test_each_reading_stores_its_deciding_value_as_numbers():
    table = Findings.of(judged(HIGH, LOW, WIDE, HIGH)).readings
    assert table.reading[1] == "graph: whole, weight cost: 1.0"
    assert table.verdict.tolist() == ["holds", "fails", "inconclusive", "holds"]
    assert set(table.quantity) == {"score"}
    half = 4.302653 * 0.1 / np.sqrt(3)  # Student's t with two degrees of freedom
    assert table.loc[1, ["value", "low", "high"]].tolist() == pytest.approx(
        [-1, -1 - half, -1 + half]
    )


def test_a_control_exchanges_two_labels_and_leaves_the_tables_alone():
    tables = {"runs": pd.DataFrame({"kind": ["a", "b", "c"]})}
    assert swapped("runs", "kind", "a", "b")(tables)["runs"].kind.tolist() == ["b", "a", "c"]
    assert tables["runs"].kind.tolist() == ["a", "b", "c"]
