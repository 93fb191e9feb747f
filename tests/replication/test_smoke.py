"""The whole pipeline at the `smoke` preset: every rule runs and every figure is drawn."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import yaml
from threadpoolctl import threadpool_limits

from neuropriors.replication.core.claims import Control
from neuropriors.replication.pipeline import catalogue, digest, launch
from neuropriors.replication.pipeline.stages.report.claims import claims_of
from neuropriors.replication.pipeline.stages.report.tables import meaning
from neuropriors.replication.pipeline.stages.sweep_figure import plot
from publish import record as publish
from publish.page import render

pytestmark = pytest.mark.xdist_group("smoke")

ROOT = Path(__file__).parents[2]
CONFIG = yaml.safe_load((ROOT / "config.yaml").read_text())
EXPERIMENTS = CONFIG["experiments"]
PANELS = [pair for mosaic in catalogue.figures(EXPERIMENTS).values() for pair in mosaic]
CLAIMS = [(name, test) for name in EXPERIMENTS for test in claims_of(name)]


def build(folder, *words):
    command = [Path(sys.executable).with_name("neuropriors"), "run", "--config", "preset=smoke"]
    witness = {"PYTHONPATH": Path(__file__).with_name("witness"), "WITNESS_FOLDER": "witness"}
    done = subprocess.run(
        [*command, *words], cwd=folder, env=os.environ | witness, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smoke")
    (folder / "witness").mkdir()
    build(folder, "--profile", "workflow/profiles/local")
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
    links = set(re.findall(r' href="([^"?]+)', page))
    papers = {"https://arxiv.org/abs/2410.06232", "https://doi.org/10.1038/s41467-023-37980-1"}
    assert links - {f"#{anchor}" for anchor in anchors} == papers
    assert {f"file-{name}" for name in re.findall(r' data-download="([^"]+)"', page)} <= anchors
    assert re.findall(r' src="(.{5})', page) == ["data:"] * len(PANELS)
    assert len(page.encode()) < 25e6


def test_the_report_can_explain_every_column(results):
    paths = [*results.glob("tables/*/*.parquet"), *results.glob("*.parquet")]
    columns = [(path, column) for path in paths for column in pq.read_schema(path).names]
    names = {path: f"{path.parent.name}/{path.stem}".removeprefix("smoke") for path in paths}
    assert columns
    assert [(names[path], name) for path, name in columns if not meaning(names[path], name)] == []


def test_a_whole_run_can_be_published(results, tmp_path):
    publish.record(results, results, tmp_path)
    found, controls = (publish.recorded(tmp_path / name) for name in ("claims.tsv", "controls.tsv"))
    claims = pd.read_parquet(results / "claims.parquet").set_index("claim")
    assert found.our_value.to_dict() == claims.our_value.to_dict()
    controlled = [test.id for _, test in CLAIMS if isinstance(test.claim.control, Control)]
    assert list(controls.index) == controlled
    # At this size a claim may be unmeasured, or all its scores 0, and then no control can move it.
    measured = found.our_value[controls.index].str.contains("[1-9]")
    assert (controls.our_value != found.our_value[controls.index])[measured].all()

    causes = found.verdict.map(lambda verdict: None if verdict == "holds" else "undecided")
    entries = found[["verdict"]].assign(cause=causes, why="It is a test.").to_dict("index")
    explanations = tmp_path / "explanations.yaml"
    explanations.write_text(yaml.safe_dump(entries))
    page = render(tmp_path, explanations)
    assert page.count("It is a test.") == len(CLAIMS) and "pending" not in page.lower()
    assert page.count("\n![") == len(publish.SHOWN)


def modules_named_by(spec):
    arguments = spec["arguments"]
    named = [arguments["module"]] if "module" in arguments else []
    for experiment in arguments.get("experiments", []):
        named += [catalogue.PACKAGES[experiment], catalogue.module(experiment, "claims")]
    return [launch.module_of(spec["stage"]), *named]


def test_the_digest_leaves_out_no_module_that_a_job_loads(results):
    jobs = [json.loads(path.read_text()) for path in results.parents[1].glob("witness/*.json")]
    assert len(jobs) == len(list(results.glob("logs/**/*.log")))
    records = {f"neuropriors.replication.pipeline.{name}" for name in ("audit", "digest")}
    for job in jobs:
        modules = modules_named_by(job["spec"])
        assert digest.code_digest(*modules) == job["spec"]["code"]
        hashed, only_defined = digest.reach(modules)
        assert set(job["called"]) - records - digest.EXEMPT <= hashed, modules
        assert set(job["loaded"]) - records - digest.EXEMPT <= hashed | only_defined, modules
        assert launch.module_of(job["spec"]["stage"]) in job["called"]


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_a_sweep_can_draw_each_experiments_main_score(results, experiment):
    score = catalogue.manifest(experiment).score
    table = pd.read_parquet(results / f"tables/{experiment}/{score.table}.parquet")
    figure = plot(table.assign(setting=1), score, ["setting"], experiment, "")
    assert np.isfinite([line.get_ydata() for line in figure.axes[0].lines]).any()


def test_a_second_build_does_nothing(results):
    assert "Nothing to be done" in build(results.parents[1], "--cores=1")


def test_smaller_shards_move_no_score(results, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = build(tmp_path, "seeds_per_job=1", "--dry-run", "--printshellcmds", "--scheduler=greedy")
    # In this process, since a hundred jobs would spend minutes on their imports.
    for words in re.findall(r"launch\.py'? (.+) &>", plan):
        job = launch.parser().parse_args(shlex.split(words))
        if json.loads(job.spec)["stage"] in ("data", "train") or job.models:
            Path(job.output[0]).parent.mkdir(parents=True, exist_ok=True)
            with threadpool_limits(1):
                launch.run(job)

    sharded = Path("results/smoke")
    tables = [path.relative_to(sharded) for path in sharded.glob("tables/*/*.parquet")]
    trained = {folder.name for folder in (results / "models").iterdir()}
    assert {table.parent.name for table in tables} == trained
    for table in tables:
        together, apart = (pd.read_parquet(root / table) for root in (results, sharded))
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
