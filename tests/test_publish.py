"""The committed results page against the code that writes it."""

from pathlib import Path

import pandas as pd
import pytest

from neuropriors.errors import InputError
from publish.page import EXPLANATIONS, as_text, current, explained, explanations_in, render, tally
from publish.record import CLAIMS, recorded, update

DOCS = Path(__file__).parents[1] / "docs"
CAUSES = {
    "holds": {""},
    "fails": {"error", "setting", "not replicated", "threshold"},
    "inconclusive": {"setting", "undecided"},
    "untested": {"untested"},
}


def test_every_explanation_is_of_a_claim_and_under_a_heading_that_fits_its_verdict():
    for claim in explanations_in(EXPLANATIONS).fillna("").itertuples():
        assert claim.Index in CLAIMS.index
        assert claim.why and claim.cause in CAUSES[claim.verdict], claim.Index


def test_the_committed_page_is_what_the_record_gives():
    page = (DOCS / "results.md").read_text("utf-8")
    assert page == render(DOCS / "results")
    assert all(f"`{claim}`" in page for claim in CLAIMS.index)


def test_every_published_number_comes_from_a_clean_commit():
    made = recorded(DOCS / "results/claims.tsv").tables_at
    assert made.str.split().explode().str.fullmatch("[0-9a-f]{7}").all()


def test_the_readme_has_the_tally_of_the_results_page():
    blocks = (DOCS / "results.md").read_text("utf-8").split("\n\n")
    table = next(block for block in blocks if block.startswith("| paper |"))
    assert table in (DOCS.parent / "README.md").read_text("utf-8")


def test_publishing_one_experiment_keeps_the_others(tmp_path):
    path = tmp_path / "claims.tsv"
    first = {"claim": ["gem-pca", "theorem"], "verdict": "fails", "our_value": ["1.00", "NA"]}
    update(path, pd.DataFrame(first))
    update(path, pd.DataFrame({"claim": ["gem-pca"], "verdict": "holds", "our_value": "0.50"}))
    assert list(recorded(path)[["verdict", "our_value"]].itertuples(name=None)) == [
        ("theorem", "fails", "NA"),
        ("gem-pca", "holds", "0.50"),
    ]


def test_a_changed_or_unexplained_verdict_stops_the_page(tmp_path):
    path = tmp_path / "explanations.yaml"
    path.write_text("{theorem: {verdict: holds, why: So.}, one-point: {verdict: holds, why: So.}}")
    verdicts = {"theorem": "fails", "one-point": "holds", "gem-pca": "holds"}
    with pytest.raises(InputError, match=r"of: theorem, gem-pca\. "):
        explained(pd.DataFrame({"verdict": verdicts}), path)


def test_values_stay_text_in_markdown():
    assert as_text("|W| <b> 2*3") == r"\|W\| &lt;b> 2\*3"


def test_a_verdict_from_another_test_or_other_readings_is_not_shown():
    found = CLAIMS.loc[["theorem", "one-point", "cut-size"], ["test", "settings"]]
    found.loc["one-point", "test"] = "A looser one"
    found.loc["cut-size", "settings"] = "grid"
    assert current(found).index.tolist() == ["theorem"]


def test_a_tally_counts_only_what_a_paper_states():
    kinds = ["paper", "paper", "ours", "by construction"]
    every = pd.DataFrame({"paper": "gem", "kind": kinds, "standing": ["holds", "depends"] * 2})
    assert tally(every).loc["gem"].tolist() == [1, 0, 1, 0, 0]


def test_a_claim_that_holds_by_a_statistical_test_has_a_control_that_fails_or_says_why_not():
    found, controls = (recorded(DOCS / "results" / name) for name in ("claims.tsv", "controls.tsv"))
    held = current(found).query("verdict == 'holds'")
    claims = CLAIMS.loc[held.index[held.our_value.str.contains("[", regex=False)]]
    for claim in claims.query("kind == 'paper'").itertuples():
        assert claim.control, claim.Index
    # A control that is not yet recorded shows as pending.
    assert set(controls.verdict[controls.index.isin(claims.index)]) == {"fails"}
