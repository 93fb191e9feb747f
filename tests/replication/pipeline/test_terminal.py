"""What a run shows: its order, its progress, and its last words."""

import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

from neuropriors.replication.pipeline.stages.draw import paint

pytestmark = pytest.mark.xdist_group("tutorial")

SLOPES = "results/quick/tables/shrinkage/slopes.parquet"
MODELS = "results/quick/models/shrinkage/all/seeds-0-3.npz"


def in_a_terminal(project, *arguments):
    """The exit status, and the lines that are left on the screen."""
    screen, terminal = pty.openpty()
    process = project.start(*arguments, output=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # Linux's way to say that the run has ended
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    return process.wait(), [line.split("\r")[-1] for line in shown.decode().split("\r\n")][:-1]


def test_a_terminal_shows_one_bar_and_then_the_tally_and_the_report(project):
    project.edit(project.experiments / "shrinkage/claims.py", '    kind="ours",\n', "")
    status, lines = in_a_terminal(project)
    assert status == 0
    assert len(lines) < 10
    assert re.fullmatch(r"100%\|.+\| 5 of 5 jobs in \d\d:\d\d", lines[-3])
    assert lines[-2:] == ["The papers' claims: holds 1.", "The report is results/quick/report.html"]


def test_a_failed_job_ends_with_its_cause_and_its_log(project):
    project.edit(project.experiments / "shrinkage/measure.py", "    rows = ", "    rows = 1 / 0, ")
    status, lines = in_a_terminal(project, SLOPES, "--profile", "workflow/profiles/local")
    log = "results/quick/logs/measure/shrinkage/slopes.log"
    assert status == 1
    assert len(lines) < 15
    assert lines[-2:] == [
        f"{SLOPES} was not made. ZeroDivisionError('division by zero')",
        f"Its log is {log}",
    ]
    assert "Traceback" in (project.root / log).read_text()


def test_ctrl_c_gives_one_message_and_leaves_no_lock(project):
    endless = ["experiments={shrinkage: {quick: {train: {steps: 1e9}}}}"]
    snakemake = project.start(SLOPES, config=endless)
    while (project.root / MODELS).exists():  # Snakemake removes it as the job starts
        assert snakemake.poll() is None
        time.sleep(0.1)
    time.sleep(1)
    os.killpg(snakemake.pid, signal.SIGINT)
    output = snakemake.communicate(timeout=60)[0]
    assert snakemake.returncode == 2
    assert output.endswith("Interrupted. The same command will do only what is left.\n")
    assert "Traceback" not in output and "Error" not in output
    assert not list(project.root.glob(".snakemake/locks/*"))


def test_a_read_only_folder_gives_one_message(tmp_path):
    tmp_path.chmod(0o555)
    # Root may write anywhere, until it gives up that right.
    drop = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if drop and not shutil.which("setpriv"):
        pytest.skip("as root, needs setpriv")
    command = [*drop, Path(sys.executable).with_name("neuropriors"), "run", "--cores=1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    *snakemakes, ours = done.stderr.splitlines()
    assert ours == f"{tmp_path} is read-only. Pass --directory another folder."
    assert len(snakemakes) <= 1  # that it can't open its log, before it reads the Snakefile


def test_when_every_run_diverges_the_run_and_the_panel_say_so(project):
    wild = ["experiments={shrinkage: {quick: {train: {lr: 1e30}}}}"]
    output = project.run("results/quick/panels/extra/x99.png", config=wild)
    assert output.endswith("No run solved its task in results/quick/tables/shrinkage: slopes.\n")

    figure, module = Figure(), "neuropriors.replication.experiments.feedforward.what_where.panels"
    paint(figure, module, "fig2b", {"slopes": pd.read_parquet(project.root / SLOPES)})
    assert not figure.axes
    assert figure.texts[-1].get_text() == "No run solved its task: all diverged"


def test_the_first_figures_go_first_and_then_the_cheap_experiments(built):
    plan = built.run("--dry-run", config=["only=null", "preset=paper"])
    jobs = re.findall(r"output: results/paper/([^,\s]+).*?priority: (\w+)", plan, re.DOTALL)
    first = {path for path, priority in jobs if priority == "highest"}
    assert {"figures/range/fig1.png", "panels/range/fig2b.png"} <= first
    trained = {"/".join(path.split("/")[1:3]) for path in first if path.startswith("models/")}
    assert trained == {"linear-autoencoder/all", "what-where/sweep", "what-where/minibatch"}

    def priority(start):
        return max(int(rank) for path, rank in jobs if path.startswith(start) and rank.isdigit())

    assert priority("panels/") > priority("models/cued-memory") > priority("models/qlae")
