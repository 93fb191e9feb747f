"""Which jobs ask for a GPU. tests/cluster/ checks what that means to Slurm."""

import re
from collections import defaultdict

import pytest

pytestmark = pytest.mark.xdist_group("tutorial")

MODELS = "results/quick/models/shrinkage/all/seeds-0-3.npz"


def groups_by_rule(plan):
    groups = defaultdict(set)
    for rule, group in re.findall(r"^rule (train\w*):.*?/models/([^/]+/[^/]+)", plan, re.M | re.S):
        groups[rule].add(group)
    return groups


def test_the_gpu_preset_gives_a_gpu_to_qlae_alone(built):
    groups = groups_by_rule(built.run("-n", config=["preset=gpu", "only=qlae,crossing"]))
    assert {group.split("/")[0] for group in groups["train_gpu"]} == {"qlae"}
    assert {group.split("/")[0] for group in groups["train"]} == {"crossing"}


def test_a_solver_gets_no_gpu_and_options_for_train_reach_both_rules(built):
    options = "--set-resources", "train:runtime=77", "--set-threads", "train=3", "--cores", "4"
    config = ["device=cuda:1", "only=sequence-memory"]
    plan = built.run("--dry-run", "--printshellcmds", *options, config=config)
    groups = groups_by_rule(plan)
    assert "sequence-memory/authors" in groups["train_gpu"]
    assert {"sequence-memory/sweep", "cued-memory/all"} <= groups["train"]
    for rule, job in re.findall(r"^rule (train\w*):(.*?&>)", plan, re.M | re.S):
        assert "runtime=77" in job and "threads: 3" in job
        assert ("gpu=1" in job) == ("--device cuda:1" in job) == (rule == "train_gpu")


def test_forcing_train_forces_a_gpu_job(built):
    assert "rule train_gpu:" in built.run(MODELS, "-n", "-R", "train", config=["device=cuda"])


def test_the_local_profile_runs_one_gpu_job_at_a_time(project):
    # Each job stops at once for want of a GPU, which is enough to show when it was started.
    options = "--profile", "workflow/profiles/local", "--cores", "2"
    log = project.run(*options, config=["device=cuda:99", "seeds_per_job=2"], status=1)
    assert re.findall(r"Execute (\d+) jobs", log) == ["1", "1"]
    assert "was not made. The device is set to 'cuda:99'" in log
