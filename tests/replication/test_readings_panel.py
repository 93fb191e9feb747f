import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from neuropriors.replication.core.findings import Findings
from neuropriors.replication.experiments.shared.readings import FILLS, x11


def drawn(claims, readings):
    figure = Figure()
    x11(figure.subfigures(), {"claims": claims, "readings": readings})
    return figure.axes[0]


def test_a_claim_has_a_cell_for_each_reading_and_one_without_readings_has_none():
    claims = pd.DataFrame({"claim": ["open", "plain"], "verdict": ["depends", "holds"]})
    readings = pd.DataFrame(
        [
            ("open", "graph: a", "holds", 0.5),
            ("open", "graph: b", "fails", -2),
            ("plain", "", "holds", 1),
        ],
        columns=["claim", "reading", "verdict", "value"],
    )
    axes = drawn(claims.assign(depends_on=["graph", ""]), readings.assign(counts=True))
    assert [text.get_text() for text in axes.texts] == [
        "graph: a\nholds (0.5)",
        "graph: b\nfails (-2)",
    ]
    colours = [box.get_facecolor()[:3] for box in axes.patches]
    assert colours == [to_rgb(FILLS["holds"]), to_rgb(FILLS["fails"])]
    assert [label.get_text() for label in axes.child_axes[0].get_yticklabels()] == [
        "depends on graph"
    ]


def test_the_panel_says_so_if_no_claim_has_readings():
    assert "No claim" in drawn(Findings.of([]).claims, Findings.of([]).readings).texts[0].get_text()
