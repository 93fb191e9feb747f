"""The published record: what it must show, and the page that is written from it."""

from pathlib import Path

import pandas as pd
import pytest

from neuropriors.errors import InputError
from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.findings import Findings
from neuropriors.replication.core.intervals import Estimate
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.pipeline.stages.report.claims import outcome, read_record, shown_claims
from publish.page import as_text, by_former_rule, render
from publish.record import EXPERIMENTS, explained, updated

DOCS = Path(__file__).parents[1] / "docs"
RECORD = read_record(DOCS / "results")


def test_every_claim_is_published_under_its_present_test():
    claims = shown_claims(EXPERIMENTS, RECORD, RECORD)
    assert [claim.id for claim in claims if claim.full.verdict == "pending"] == []


def test_the_committed_page_is_what_the_record_gives():
    assert (DOCS / "results.md").read_text("utf-8") == render(DOCS / "results")


def test_the_readme_has_the_tally_of_the_results_page():
    blocks = (DOCS / "results.md").read_text("utf-8").split("\n\n")
    table = next(block for block in blocks if block.startswith("| paper |"))
    assert table in (DOCS.parent / "README.md").read_text("utf-8")


def test_every_published_number_comes_from_a_clean_commit():
    assert RECORD.claims.tables_at.str.split().explode().str.fullmatch("[0-9a-f]{7}").all()


def test_a_claim_depends_only_if_a_reading_that_counts_fails():
    counted = RECORD.readings.query("counts").groupby("claim").verdict.agg(set)
    for claim in RECORD.claims.itertuples():
        assert (claim.verdict == "depends") == ({"holds", "fails"} <= counted[claim.claim])


def test_each_tested_claim_in_the_tally_fails_on_its_control():
    tested = RECORD.claims.query("kind == 'paper' and verdict != 'untested'")
    assert tested.claim[tested.control_verdict != "fails"].tolist() == []


def test_quick_agrees_with_paper_or_says_that_it_cannot_tell():
    decided = RECORD.claims.query("quick not in ['inconclusive', 'untested']")
    assert decided.claim[decided.quick != decided.verdict].tolist() == []


def test_publishing_one_experiment_keeps_the_others():
    old = pd.DataFrame({"claim": ["gem-pca", "gem-pca", "theorem", "gone"], "verdict": "fails"})
    new = pd.DataFrame({"claim": ["gem-pca"], "verdict": "holds"})
    assert updated(old, [new]).to_numpy().tolist() == [["theorem", "fails"], ["gem-pca", "holds"]]


def test_a_changed_or_unexplained_verdict_stops_the_publication(tmp_path):
    path = tmp_path / "explanations.yaml"
    path.write_text("{theorem: {verdict: holds, why: So.}, one-point: {verdict: holds, why: So.}}")
    verdicts = {"theorem": "fails", "one-point": "holds", "gem-pca": "holds"}
    with pytest.raises(InputError, match=r"theorem \(fails\), gem-pca \(holds\)\. "):
        explained(pd.DataFrame({"claim": list(verdicts), "verdict": verdicts.values()}), path)


@pytest.mark.parametrize(
    ("lows", "unsolved", "verdict"),
    [
        ([0.91, 0.92], 0, "holds"),
        ([0.91, 0.85], 0, "depends"),
        ([0.85, 0.85], 0, "inconclusive"),
        ([0.91, 0.92], 1, "inconclusive"),
    ],
)
def test_the_former_rule_needs_every_interval_and_every_run(lows, unsolved, verdict):
    @Claim("gem", "Fig 0", "Made up", "Above 0.9", "1", (), readings={"low": lows})
    def made_up(tables, low):
        value = Value("score", Estimate(0.95, low, 1)).above(0.9)
        return Finding("holds", (value,), runs=100, unsolved=unsolved)

    assert (
        by_former_rule(outcome("made-up", Findings.of([(made_up, made_up.judge({}))]))) == verdict
    )


def test_values_stay_text_in_markdown():
    assert as_text("|W| <b> 2*3") == r"\|W\| &lt;b> 2\*3"
