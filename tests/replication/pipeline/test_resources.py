"""What jobs ask for, and which go first. tests/cluster/ checks what that means to Slurm."""

import re

import psutil
import pytest
import torch

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tutorial")]


def planned_jobs(project, *arguments, config):
    """Snakemake's description of each job, by its first output below results/PRESET/."""
    plan = project.run("--dry-run", "--printshellcmds", *arguments, config=config)
    return dict(re.findall(r"output: results/\w+/([^,\s]+)(.*?&>)", plan, re.DOTALL))


def test_first_figures_go_first_and_at_the_gpu_preset_only_qlae_asks_for_a_gpu(empty):
    only = "only=linear-autoencoder,what-where,qlae,cued-memory"
    jobs = planned_jobs(empty, config=["preset=gpu", only])
    assert {path.split("/")[1] for path in jobs if "gpu=1" in jobs[path]} == {"qlae"}

    def priority(start):
        ranks = (re.search(r"priority: (\d+)", jobs[path]) for path in jobs if start in path)
        return max(int(rank[1]) for rank in ranks if rank)

    for first in "models/linear-autoencoder/", "models/what-where/minibatch/", "panels/":
        assert priority(first) > priority("models/what-where/variants")
        assert priority(first) > priority("models/cued-memory") > priority("models/qlae")


def test_a_solver_asks_for_no_gpu_and_keeps_the_default_partition(empty):
    config = "device=cuda:1 only=cued-memory,frequency gpu_partition=cards gpu_model=a100"
    options = "--default-resources", "slurm_partition=main", "--set-resources", "train:runtime=77"
    jobs = planned_jobs(empty, *options, config=config.split())
    shards = {path: job for path, job in jobs.items() if path.startswith("models/")}
    assert {"cued-memory", "frequency"} == {path.split("/")[1] for path in shards}
    for path, job in shards.items():
        wanted = "gpu=1", "gpu_model=a100", "slurm_partition=cards", "--device cuda:1"
        assert {each in job for each in wanted} == {"/frequency/" in path}
        assert ("slurm_partition=main" in job) == ("/frequency/" not in path)
        assert "runtime=77" in job


@pytest.mark.skipif(torch.cuda.device_count() > 0, reason="needs a machine without a GPU")
def test_a_gpu_that_pytorch_cannot_use_is_refused_before_any_job_and_memory_is_limited(project):
    log = project.run("--forceall", config=["device=cuda"], status=2)
    assert "can't train on the GPU" in log and "Execute" not in log
    limit = int(re.search(r"Provided resources:.*mem_mb\D+(\d+)", log)[1])
    assert 0 < limit <= psutil.virtual_memory().total / 1e6
