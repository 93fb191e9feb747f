"""The targets and commands that the releases' manuals show, and the releases' configs."""

from pathlib import Path

import pytest
import yaml

from neuropriors.replication.pipeline.config import load, merged

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


@pytest.mark.parametrize("release", ["a5e0ecb", "f988413"])
def test_a_releases_whole_config_is_an_overlay(release):
    paths = ROOT / "config.yaml", HERE / release / "config.yaml"
    ours, theirs = (yaml.load(path.read_bytes(), yaml.CSafeLoader) for path in paths)
    presets = load(merged(ours, theirs), ours)[1]
    for name, section in theirs["experiments"].items():
        settings = presets["paper"].experiments[name]
        assert getattr(settings, "seeds", None) == section["paper"].get("seeds")


@pytest.mark.slow
def test_every_target_can_be_planned_with_the_released_keys_and_profile(neuropriors, tmp_path):
    targets = (HERE / "a5e0ecb/targets.txt").read_text().split()
    targets += ["results/smoke/models/crossing/encodings/seeds-1-1.npz", "panels", "sweeps"]
    options = "--dry-run", "--quiet", "all", "--profile", "workflow/profiles/slurm"
    keys = "preset=smoke", "data_dir=.", "device=cpu", "seeds_per_job=1"
    neuropriors(tmp_path, "run", *targets, *options, "--config", *keys)
