"""The Slurm profile, on a real one-node cluster that listens on loopback alone."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import pytest

from neuropriors.replication.pipeline import catalogue

pytestmark = pytest.mark.cluster

SANDBOX = Path(__file__).with_name("slurm-sandbox.sh")
RUN = [Path(sys.executable).with_name("neuropriors"), "run"]
# The sandbox keeps no accounts, so `sacct` would never answer; and it can be polled often.
ON_SLURM = [
    "--profile=workflow/profiles/slurm",
    "--slurm-status-command=squeue",
    "--slurm-init-seconds-before-status-checks=2",
    "--seconds-between-status-checks=2",
    "--default-resources=slurm_partition=main",
]
PANEL = "results/smoke/panels/range/fig1c.png"
SWEPT = "results/smoke/sweeps/s/networks.parquet"
SCORES = "results/smoke/tables/what-where/scores.parquet"


@pytest.fixture(scope="module")
def inside():
    """The words that run a command inside the cluster."""
    # Munge wants a short path, with every folder on it open to all.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        try:
            subprocess.run([SANDBOX, "start", folder], check=True)
            yield [SANDBOX, "exec", folder]
        finally:
            subprocess.run([SANDBOX, "stop", folder], check=True)


def output_of(*words, cwd=None):
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_the_cluster_builds_a_panel_and_a_sweep_with_the_tables_of_a_local_run(inside, tmp_path):
    cluster, local = tmp_path / "mes résultats", tmp_path / "local"
    cluster.mkdir()
    local.mkdir()
    sweep = "sweeps={s: {experiment: linear-autoencoder, vary: {measure.solved_within: [0.5]}}}"
    config = "--config", "seeds_per_job=1", sweep
    log = output_of(*inside, *RUN, PANEL, SWEPT, *ON_SLURM, *config, cwd=cluster)
    output_of(*RUN, SWEPT, "--cores=1", *config, cwd=local)

    assert log.count("submitted with SLURM jobid") == 4  # two shards, and their analysis twice
    assert (cluster / PANEL).exists()
    pd.testing.assert_frame_equal(*(pd.read_parquet(root / SWEPT) for root in (cluster, local)))


def test_a_cancelled_job_is_tried_again_with_more_and_leaves_no_output(inside, tmp_path):
    endless = "experiments={what-where: {smoke: {train: {steps: 1e9}}}}"
    command = [*inside, *RUN, SCORES, *ON_SLURM, "--retries=1", "--config", endless]
    snakemake = subprocess.Popen(command, cwd=tmp_path)
    try:
        memory = {}
        while snakemake.poll() is None:
            running = output_of(*inside, "squeue", "--noheader", "--states=R", "--format=%i %m")
            for job, asked in map(str.split, running.splitlines()):
                if (
                    log := next(tmp_path.glob("results/smoke/logs/train/*/*/*"), None)
                ) and job not in memory:
                    memory[job] = int(asked.rstrip("M"))
                    log.unlink()
                    output_of(*inside, "scancel", job)
            time.sleep(0.5)
    finally:
        snakemake.kill()

    assert snakemake.returncode == 1
    first, second = memory.values()
    assert second == 2 * first
    assert not list(tmp_path.glob("results/smoke/models/**/*.npz"))
    left = output_of(*RUN, SCORES, "--dry-run", "--config", endless, cwd=tmp_path)
    assert "rule train:" in left
    assert "rule data:" not in left


def submissions(inside, folder, *options, really):
    """The arguments that `sbatch` gets for a solver's job and for a job that could use a GPU."""
    spy, calls = folder / "bin/sbatch", folder / "calls"
    spy.parent.mkdir()
    sbatch = shutil.which("sbatch")
    submit = (
        f'exec {sbatch} "$@"' if really else f'{sbatch} --test-only "$@" && echo accepted >>{calls}'
    )
    spy.write_text(f'#!/bin/sh\necho "$*" >>{calls}\n{submit}\nexit 1\n')
    spy.chmod(0o755)
    shards = "cued-memory/all/seeds-0-1", "crossing/encodings/seeds-0-1"
    targets = [f"results/smoke/models/{shard}.npz" for shard in shards]
    # Without its hooks, Snakemake doesn't ask whether this PyTorch can use a GPU.
    command = [*inside, *RUN, *targets, *ON_SLURM, "--retries=0", "--no-hooks", *options]
    path = {"PATH": f"{spy.parent}:{os.environ['PATH']}"}
    subprocess.run(command, cwd=folder, env=os.environ | path, timeout=400)
    lines = calls.read_text().splitlines()
    assert really or lines.count("accepted") == 2
    calls = [line.partition("--wrap")[0] for line in lines]
    return (next(call for call in calls if shard.split("/")[0] in call) for shard in shards)


def test_only_gpu_jobs_ask_for_a_model_and_a_partition_and_use_the_card_that_they_get(
    inside, tmp_path
):
    config = "device=cuda:99", "gpu_model=a100", "gpu_partition=cards"
    options = "--set-resources", "train:runtime=77", "--config", *config
    cpu, gpu = submissions(inside, tmp_path, *options, really=True)
    assert "--gpus" not in cpu and " -p main " in cpu and " -t 77 " in cpu
    assert "--gpus=a100:1" in gpu and " -p cards " in gpu and " -t 77 " in gpu
    # Two Snakemake processes of 172 MB each share the job's memory.
    asked = int(cpu.partition("--mem ")[2].split()[0])
    assert asked >= catalogue.manifest("cued-memory").resources.mem_mb + 2 * 172
    assert (tmp_path / "results/smoke/models/cued-memory/all/seeds-0-1.npz").exists()
    log = tmp_path / "results/smoke/logs/train/crossing/encodings/seeds-0-1.log"
    assert "'cuda'" in log.read_text() and "cuda:99" not in log.read_text()


def test_a_gres_takes_the_place_of_gpus(inside, tmp_path):
    options = "--config", "device=cuda", "gpu_gres=gpu:a100:1", "gpu_model=a100"
    cpu, gpu = submissions(inside, tmp_path, *options, really=False)
    assert "--gres" not in cpu and "--gpus" not in cpu
    assert "--gres=gpu:a100:1" in gpu and "--gpus" not in gpu
