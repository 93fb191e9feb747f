"""The whole pipeline at the `smoke` preset: every rule runs and every figure is drawn."""

import json
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
import yaml
from threadpoolctl import threadpool_limits

from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.plan import Plan
from neuropriors.replication.pipeline.provenance import record
from neuropriors.replication.pipeline.stages.context import Context
from neuropriors.replication.pipeline.stages.report import claims_of
from publish import record as publish
from publish.controls import CONTROLS
from publish.page import render

pytestmark = pytest.mark.xdist_group("smoke")

ROOT = Path(__file__).parents[2]
CONFIG = yaml.safe_load((ROOT / "config.yaml").read_text())
EXPERIMENTS = CONFIG["experiments"]
PANELS = [(name, panel) for name in EXPERIMENTS for panel in catalogue.manifest(name).panels]
CLAIMS = [(name, test) for name in EXPERIMENTS for test in claims_of(name)]


def build(folder):
    command = [Path(sys.executable).with_name("neuropriors"), "run", "--config", "preset=smoke"]
    command += ["--profile", "workflow/profiles/local"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smoke")
    build(folder)
    return folder / "results/smoke"


def test_every_panel_and_figure_is_drawn_twice(results):
    for _, panel in PANELS:
        for stem in (f"panels/{panel.paper}/{panel.id}", f"figures/{panel.paper}/{panel.figure}"):
            assert (results / f"{stem}.png").read_bytes().startswith(b"\x89PNG")
            assert (results / f"{stem}.pdf").read_bytes().startswith(b"%PDF")


def test_no_job_warns(results):
    logs = {log: log.read_text() for log in results.glob("logs/**/*.log")}
    assert logs
    assert {log: text for log, text in logs.items() if "Warning" in text} == {}


def test_every_claim_is_computed_and_none_is_decided(results):
    claims = pd.read_parquet(results / "claims.parquet")
    assert list(claims.columns) == [
        "claim",
        "verdict",
        "paper_value",
        "our_value",
        "note",
        "kind",
        "depends_on",
    ]
    assert claims.claim.tolist() == [claim.id for _, claim in CLAIMS]
    released = (ROOT / "tests/released/a5e0ecb/claims.txt").read_text().split()
    assert set(claims.claim) >= set(released)
    assert set(claims.verdict) == {"untested"}
    assert (claims.our_value.str.len() > 0).all()


def test_the_report_is_offline_and_its_links_resolve(results):
    page = (results / "report.html").read_text()
    anchors = set(re.findall(r' id="([^"]+)"', page))
    for link in re.findall(r' href="([^"]+)"', page):
        assert link[1:] in anchors if link.startswith("#") else (results / link).is_file(), link
    sources = re.findall(r' src="(.{5})', page)
    assert sources == ["data:"] * len(catalogue.figures(EXPERIMENTS))


def test_a_whole_run_can_be_published(results, tmp_path):
    publish.record(results, results, tmp_path)
    found, controls = (publish.recorded(tmp_path / name) for name in ("claims.tsv", "controls.tsv"))
    assert list(found.index) == [claim.id for _, claim in CLAIMS]
    assert set(controls.index) == {control.claim for control in CONTROLS}
    assert (controls.our_value != found.our_value[controls.index]).all()

    explanations = tmp_path / "explanations.yaml"
    entry = {"verdict": "untested", "cause": "untested", "why": "It is a test."}
    explanations.write_text(yaml.safe_dump(dict.fromkeys(found.index, entry)))
    page = render(tmp_path, explanations)
    assert page.count("It is a test.") == len(CLAIMS) and "pending" not in page.lower()
    assert page.count("<img") == len(publish.SHOWN)


def test_a_second_build_does_nothing(results):
    assert "Nothing to be done" in build(results.parents[1])


def test_smaller_shards_move_no_score(results, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    jobs = Plan(CONFIG | {"seeds_per_job": 1}).of("smoke").jobs
    # In this process, since a hundred jobs would spend minutes on their imports.
    for path, job in jobs.items():
        if job.stage in ("data", "train", "measure") and not Path(path).exists():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            inputs, outputs = ([*map(Path, paths)] for paths in (job.inputs, job.outputs))
            context = Context(inputs, outputs, record(job.spec), Path("data"), "cpu")
            stage = import_module(f"neuropriors.replication.pipeline.stages.{job.stage}")
            with threadpool_limits(1):
                stage.run(context, **json.loads(job.spec)["arguments"])

    tables = [path.relative_to(results) for path in results.glob("tables/*/*.parquet")]
    assert tables
    for table in tables:
        together, apart = (
            pd.read_parquet(root / table) for root in (results, Path("results/smoke"))
        )
        pd.testing.assert_frame_equal(together, apart, rtol=0, atol=1e-3, obj=str(table))


def test_panels_and_claims_are_those_that_were_fixed_beforehand(shared):
    panels = pd.read_csv(shared / "panels.tsv", sep="\t")[["paper", "panel", "experiment"]]
    ours = [[panel.paper, panel.id, name] for name, panel in PANELS]
    assert all(panel in ours for panel in panels.to_numpy().tolist())
    files = (pd.read_csv(shared / name, sep="\t") for name in ("claims.tsv", "claims-revised.tsv"))
    claims = pd.concat(files).drop_duplicates("claim", keep="last").fillna({"kind": "paper"})
    ours = [[test.id, name, test.claim.kind] for name, test in CLAIMS]
    assert sorted(ours) == sorted(claims[["claim", "experiment", "kind"]].to_numpy().tolist())


def test_every_claim_points_to_panels_that_exist():
    cited = {panel for _, claim in CLAIMS for panel in claim.claim.panels}
    assert cited <= {panel.id for _, panel in PANELS}
