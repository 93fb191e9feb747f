"""The released targets, ids, config keys, profiles and `make` targets."""

import html
import json
import re
import subprocess
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
# Snakemake's default scheduler takes seconds to solve for an order that a dry run doesn't need.
DRY_RUN = "--dry-run", "--quiet", "all", "--cores", "1", "--scheduler", "greedy"


@pytest.fixture
def targets(released):
    return (released / "targets.txt").read_text().split()


def test_every_target_can_be_built(neuropriors, targets, tmp_path):
    chosen = [each for each in targets if each.startswith("results/smoke/") or "/models/" in each]
    neuropriors(tmp_path, "run", *chosen, "panels", *DRY_RUN)
    neuropriors(tmp_path, "run", "results/smoke/panels/range/fig0.png", *DRY_RUN, status=2)


def test_the_whole_released_config_is_an_overlay_that_gives_the_released_shards(
    neuropriors, released, targets, tmp_path
):
    shards = [target for target in targets if "/models/" in target]
    assert {Path(shard).parts[1] for shard in shards} == {"smoke", "quick", "paper", "gpu"}
    overlay = "--configfile", released / "config.yaml"
    neuropriors(tmp_path, "run", "all", *shards, *DRY_RUN, *overlay)


def test_the_top_level_keys_and_the_slurm_profile(neuropriors, tmp_path):
    keys = "preset=smoke", "data_dir=.", "device=cpu", "seeds_per_job=1", "only=theory,crossing"
    shard = "results/smoke/models/crossing/encodings/seeds-1-1.npz"
    profile = "--profile", "workflow/profiles/slurm"
    neuropriors(tmp_path, "run", "all", shard, *profile, *DRY_RUN, "--config", *keys)


def test_the_default_target_writes_claims_figures_and_a_report_with_provenance(
    neuropriors, tmp_path
):
    profile = "--profile", "workflow/profiles/local", "--cores", "1"
    neuropriors(tmp_path, "run", *profile, "--config", "preset=smoke", "only=subspace-bias")
    results = tmp_path / "results/smoke"

    for name in "claims", "verdicts/subspace-bias":
        claims = pd.read_parquet(results / f"{name}.parquet")
        assert set(claims) >= {"claim", "verdict", "paper_value", "our_value", "note"}
        assert set(claims["verdict"]) == {"untested"}
    page = (results / "report.html").read_text("utf-8")
    with Image.open(results / "figures/range/fig13.png") as image:
        records = [
            image.info["neuropriors"],
            pq.read_schema(results / "claims.parquet").metadata[b"neuropriors"],
            html.unescape(re.search(r'<meta name="neuropriors" content="([^"]*)"', page)[1]),
        ]
    for record in map(json.loads, records):
        assert set(record) >= {"format", "libraries", "commit", "spec"}
    assert b"/Keywords" in (results / "panels/range/fig13.pdf").read_bytes()


def test_the_published_record_has_every_released_claim(released):
    # tests/replication/test_smoke.py looks for the same ids in a whole build's claims.parquet.
    published = pd.read_csv(ROOT / "docs/results/claims.tsv", sep="\t")
    assert set(published["claim"]) >= set((released / "claims.txt").read_text().split())


@pytest.mark.parametrize(
    "target", ["", "setup", "test", "test-cluster", "lint", "bench", "publish"]
)
def test_each_make_target_has_a_recipe(target):
    command = ["make", "--dry-run", "--always-make", *target.split()]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert ".venv" in done.stdout
