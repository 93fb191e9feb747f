"""Whatever goes wrong, no partial or stale output passes as finished, and nothing whole is lost."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tutorial")]

MODELS = "results/quick/models/shrinkage/all/seeds-0-3.npz"
SLOPES = "results/quick/tables/shrinkage/slopes.parquet"


def test_a_job_whose_runs_all_diverge_fails_and_says_so(project):
    wild = ["experiments={shrinkage: {quick: {train: {lr: 1e30}}}}"]
    assert f"{MODELS} was not made. Every run diverged" in project.run(config=wild, status=1)
    assert not (project.root / MODELS).exists()


def test_a_lone_run_that_diverges_is_counted_beside_the_others(project):
    project.edit(project.shrinkage / "train.py", "2 + cost", "2 / min(shard.seeds.start, 1) + cost")
    lone = ["seeds_per_job=1", "experiments={shrinkage: {quick: {train: {costs: [1]}}}}"]
    assert "1 of the 1 runs" in project.run(SLOPES, config=lone)
    slopes = pd.read_parquet(project.root / SLOPES)
    assert slopes.failed.equals(slopes.seed == 0) and slopes.slope.isna().equals(slopes.failed)

    lone[1] = lone[1].replace("costs", "lr: 1e30, costs")
    assert "Every run diverged (4 of 4)" in project.run(SLOPES, config=lone, status=1)


def test_ctrl_c_leaves_no_output_no_lock_and_no_process(project):
    endless = ["experiments={shrinkage: {quick: {train: {steps: 1e9}}}}"]
    snakemake = project.start(SLOPES, config=endless)
    while (project.root / MODELS).exists():  # Snakemake removes it as the job starts
        assert snakemake.poll() is None
        time.sleep(0.1)
    time.sleep(1)
    os.killpg(snakemake.pid, signal.SIGINT)
    snakemake.communicate(timeout=60)
    assert snakemake.returncode == 1
    assert not (project.root / MODELS).exists()
    assert not list(project.root.glob(".snakemake/locks/*"))
    with pytest.raises(ProcessLookupError):
        os.killpg(snakemake.pid, 0)


def test_a_full_disk_leaves_no_half_file(project, built):
    table = project.root / SLOPES
    table.with_name(".slopes.parquet.partial").symlink_to("/dev/full")
    assert "No space left on device" in project.run(SLOPES, "--force", status=1)
    assert not list(project.root.glob("results/**/*slopes.parquet*"))
    project.run(SLOPES)
    pd.testing.assert_frame_equal(pd.read_parquet(table), pd.read_parquet(built.root / SLOPES))


def test_a_damaged_file_is_named_and_left_alone(project):
    path = project.root / MODELS
    path.write_bytes(cut := path.read_bytes()[:-100])
    output = project.run("--forceall", status=2)
    assert f"rm {MODELS} && neuropriors run {MODELS}" in output and "Traceback" not in output
    assert path.read_bytes() == cut


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["results/quick/tables/shrinkage/slope.parquet"], "mean 'shrinkage/slopes'?"),
        (["--configfile", "twice.yaml"], "presets.mine is given twice"),
    ],
)
def test_bad_input_stops_with_one_message_before_any_job(built, arguments, message):
    (built.root / "twice.yaml").write_text("presets:\n  mine: {}\n  mine: {extends: quick}\n")
    output = built.run(*arguments, status=2)
    assert message in output
    assert "Traceback" not in output and "Execute" not in output


def test_a_read_only_folder_gives_one_message(tmp_path):
    tmp_path.chmod(0o555)
    # Root may write anywhere, until it gives up that right.
    drop = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if drop and not shutil.which("setpriv"):
        pytest.skip("as root, needs setpriv")
    command = [*drop, Path(sys.executable).with_name("neuropriors"), "run", "--cores=1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert f"{tmp_path} is read-only" in done.stderr and "Traceback" not in done.stderr
