"""The targets and commands that the releases' manuals show, and the releases' configs."""

from pathlib import Path

import pytest
import yaml

from neuropriors.replication.pipeline.config import load, merged
from neuropriors.replication.pipeline.origins import leaves

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


@pytest.mark.parametrize("release", ["a5e0ecb", "f988413"])
def test_a_releases_whole_config_gives_each_preset_the_values_that_it_had(release):
    paths = ROOT / "config.yaml", HERE / release / "config.yaml"
    ours, theirs = (yaml.load(path.read_bytes(), yaml.CSafeLoader) for path in paths)
    presets = load(merged(ours, theirs), theirs)[1]
    for name, section in theirs["experiments"].items():
        for preset in presets.values():
            then = {}
            for each in preset.lineage:
                then |= leaves(section.get(each, {}))
            now = dict(leaves(preset.experiments[name].model_dump(mode="json")))
            assert {key: now[key] for key in then} == then, (name, preset.name)


def test_todays_whole_config_as_an_overlay_changes_nothing():
    ours = yaml.load((ROOT / "config.yaml").read_bytes(), yaml.CSafeLoader)
    assert load(ours, ours)[0] == load(ours)[0]


def test_a_small_overlay_on_paper_leaves_what_quick_sets_itself():
    ours = yaml.load((ROOT / "config.yaml").read_bytes(), yaml.CSafeLoader)
    overlay = {"experiments": {"qlae": {"paper": {"seeds": 77}}}}
    presets = load(merged(ours, overlay), overlay)[1]
    assert presets["paper"].experiments["qlae"].seeds == 77
    assert presets["quick"].experiments["qlae"] == load(ours)[1]["quick"].experiments["qlae"]


@pytest.mark.slow
def test_every_target_can_be_planned_with_the_released_keys_and_profile(neuropriors, tmp_path):
    targets = (HERE / "a5e0ecb/targets.txt").read_text().split()
    targets += ["results/smoke/models/crossing/encodings/seeds-1-1.npz", "panels", "sweeps"]
    options = "--dry-run", "--quiet", "all", "--profile", "workflow/profiles/slurm"
    keys = "preset=smoke", "data_dir=.", "device=cpu", "seeds_per_job=1"
    neuropriors(tmp_path, "run", *targets, *options, "--config", *keys)
