"""The whole pipeline at the `smoke` preset: every rule runs and every figure is drawn."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import yaml

from neuropriors.replication.core.runs import Shard
from neuropriors.replication.pipeline import catalogue, digest, stored
from neuropriors.replication.pipeline.stages import STAGES
from neuropriors.replication.pipeline.stages.draw import plot_sweep
from neuropriors.replication.pipeline.stages.experiment import blank_if_failed, called
from neuropriors.replication.pipeline.stages.report.claims import claims_of, read_record
from neuropriors.replication.pipeline.stages.report.tables import meaning
from neuropriors.replication.pipeline.storage import read_arrays, read_runs
from publish.page import render
from publish.record import record

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("smoke")]

ROOT = Path(__file__).parents[2]
CONFIG = yaml.safe_load((ROOT / "config.yaml").read_text())
EXPERIMENTS = CONFIG["experiments"]
PANELS = catalogue.panels(EXPERIMENTS)
DRAWN = [panel for panel in PANELS if not panel.files]
CLAIMS = [(name, test) for name in EXPERIMENTS for test in claims_of(name)]
TRAINED = [name for name in EXPERIMENTS if digest.source_file(catalogue.module(name, "train"))]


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
    if earlier := os.environ.get("SMOKE_FOLDER"):  # to spare the build, while working on a test
        return Path(earlier, "results/smoke")
    folder = tmp_path_factory.mktemp("smoke")
    (folder / "witness").mkdir()
    build(folder, "--profile", "workflow/profiles/local")
    return folder / "results/smoke"


def test_every_panel_and_figure_is_drawn_twice(results):
    for panel in DRAWN:
        for stem in (f"panels/{panel.paper}/{panel.id}", f"figures/{panel.paper}/{panel.figure}"):
            assert (results / f"{stem}.png").read_bytes().startswith(b"\x89PNG")
            assert (results / f"{stem}.pdf").read_bytes().startswith(b"%PDF")


def test_no_job_warns(results):
    logs = {log: log.read_text() for log in results.glob("logs/**/*.log")}
    assert logs
    assert {log: text for log, text in logs.items() if "Warning" in text} == {}


def test_every_claim_is_computed_and_none_is_decided(results):
    claims = pd.read_parquet(results / "claims.parquet")
    assert set(claims) >= {"claim", "verdict", "paper_value", "our_value", "note", "kind"}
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
    assert re.findall(r' src="(.{5})', page) == ["data:"] * len(DRAWN)
    assert len(page.encode()) < 25e6


def test_the_report_can_explain_every_column(results):
    paths = [*results.glob("tables/*/*.parquet"), *results.glob("*.parquet")]
    columns = [(path, column) for path in paths for column in pq.read_schema(path).names]
    names = {path: f"{path.parent.name}/{path.stem}".removeprefix("smoke") for path in paths}
    assert columns
    assert [(names[path], name) for path, name in columns if not meaning(names[path], name)] == []


def modules_named_by(spec):
    arguments = spec["arguments"]
    named = [arguments["module"]] if "module" in arguments else []
    for experiment in arguments.get("experiments", []):
        named += [catalogue.module(experiment, part) for part in ("MANIFEST", "claims")]
    return [STAGES[spec["stage"]], *named]


def test_the_digest_leaves_out_no_module_that_a_job_loads(results):
    jobs = [json.loads(path.read_text()) for path in results.parents[1].glob("witness/*.json")]
    assert len(jobs) == len(list(results.glob("logs/**/*.log")))
    for job in jobs:
        modules = modules_named_by(job["spec"])
        assert digest.code_digest(*modules) == job["spec"]["code"]
        hashed, only_defined = digest.reach(modules)
        assert set(job["called"]) - digest.EXEMPT <= hashed, modules
        assert set(job["loaded"]) - digest.EXEMPT <= hashed | only_defined, modules


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_a_sweep_can_draw_each_experiments_main_score(results, experiment):
    score = catalogue.manifest(experiment).score
    table = pd.read_parquet(results / f"tables/{experiment}/{score.table}.parquet")
    figure = plot_sweep(table.assign(setting=1), score, ["setting"], experiment, "")
    assert any(np.isfinite(line.get_xydata()[:, 1]).any() for line in figure.axes[0].lines)


def test_a_second_build_does_nothing(results):
    assert "Nothing to be done" in build(results.parents[1], "--cores=1")


def function_behind(path):
    """The experiment's function that made a file, with its settings, and the job's arguments."""
    arguments = stored.provenance(path)["spec"]["arguments"]
    named = (arguments[key] for key in ("module", "function", "settings"))
    return partial(called, *named), arguments


def data_of(results, experiment):
    path = results / f"data/{experiment}/data.npz"
    return read_arrays(path) if path.exists() else {}


@pytest.mark.parametrize("experiment", TRAINED)
def test_a_seed_trains_alone_as_it_does_among_others(results, experiment):
    for path in results.glob(f"models/{experiment}/*/seeds-0-1.npz"):
        (train, arguments), data = function_behind(path), data_of(results, experiment)
        alone = list(train(data=data, shard=Shard(arguments["group"], range(1, 2))))
        together = {run.condition: run for run in read_runs([path]) if run.seed == 1}
        assert {run.condition for run in alone} == set(together)
        for run in alone:
            for name, array in run.arrays.items():
                if array.dtype.kind == "f":
                    theirs = together[run.condition].arrays[name]
                    np.testing.assert_allclose(array, theirs, 1e-3, 1e-3, err_msg=f"{path} {name}")


@pytest.mark.parametrize("experiment", TRAINED)
def test_a_run_that_diverged_is_counted_as_unsolved_and_has_no_value(results, experiment):
    faults = []
    for analysis in catalogue.manifest(experiment).analyses.values():
        shards = (results.glob(f"models/{experiment}/{group}/*.npz") for group in analysis.groups)
        runs = read_runs(sorted({path for some in shards for path in some}), analysis.skips)
        if len(runs) < 2:
            continue
        lost = {(run.condition, run.seed) for run in runs[::2]}
        runs = [blank_if_failed(replace(r, failed=(r.condition, r.seed) in lost)) for r in runs]
        paths = {name: results / f"tables/{experiment}/{name}.parquet" for name in analysis.tables}
        measure, _ = function_behind(next(iter(paths.values())))
        tables = measure(data=data_of(results, experiment), runs=runs, files=[])
        for name, table in tables.items():
            if "failed" in table:
                rows = table[table.failed.astype(bool)]
            elif {"condition", "seed"} <= set(table):
                rows = table.loc[
                    [key in lost for key in zip(table.condition, table.seed, strict=True)]
                ]
            else:
                continue
            # A number that the healthy table has too describes the condition, and not the run.
            healthy, numbers = pd.read_parquet(paths[name]), rows.select_dtypes("number")
            kept = [c for c in numbers if not numbers[c].dropna().isin(healthy[c]).all()]
            kept += [c for c in ("solved", "learned") if c in rows and rows[c].any()]
            faults += [f"{name}.{column}" for column in kept]
    assert faults == []


def test_panels_and_claims_are_those_that_were_fixed_beforehand(shared):
    panels = pd.read_csv(shared / "panels.tsv", sep="\t")[["paper", "panel", "experiment"]]
    ours = [[panel.paper, panel.id, panel.experiment] for panel in PANELS]
    assert all(panel in ours for panel in panels.to_numpy().tolist())
    files = (pd.read_csv(shared / name, sep="\t") for name in ("claims.tsv", "claims-revised.tsv"))
    claims = pd.concat(files).drop_duplicates("claim", keep="last").fillna({"kind": "paper"})
    fixed = {row.claim: (row.experiment, row.kind) for row in claims.itertuples()}
    # What the review of the first verdicts added, and took out of the tally.
    fixed["cued-correlated"], fixed["small-qlae-corner"] = (
        ("cued-memory", "paper"),
        ("qlae", "ours"),
    )
    fixed["gem-pca"] = "compression", "ours"
    for claim in "time-and-image", "gem-q", "difference-scheme", "orthogonal-inputs":
        fixed[claim] = fixed[claim][0], "by construction"
    assert {test.id: (name, test.claim.kind) for name, test in CLAIMS} == fixed


def test_a_whole_run_can_be_published(results, tmp_path):
    folder = shutil.copytree(ROOT / "docs/results", tmp_path / "record")
    explanations = tmp_path / "explanations.yaml"
    untested = {test.id: {"verdict": "untested", "why": "It is a test."} for _, test in CLAIMS}
    explanations.write_text(yaml.safe_dump(untested))
    record(results, results, folder, explanations)
    published = read_record(folder).claims.set_index("claim").our_value
    built = pd.read_parquet(results / "claims.parquet").set_index("claim").our_value
    assert published.to_dict() == built.to_dict()
    assert render(folder).count("It is a test.") == len(CLAIMS)


def test_every_claim_points_to_panels_that_exist():
    cited = {panel for _, claim in CLAIMS for panel in claim.claim.panels}
    assert cited <= {panel.id for panel in PANELS}
