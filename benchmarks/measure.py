"""How the time and memory of `neuropriors measure` grow with trials and with neurons."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import Timing
from neuropriors.replication.experiments.calibration.poisson import balanced_trials, spike_counts

SIZES = [(1_000, 1_000), (10_000, 1_000), (1_000, 10_000)]
# The peak comes from /proc, because getrusage would count the memory of the parent process too.
COMMAND = """
import re, time
from neuropriors.cli.main import main
assert main() == 0
print(time.process_time(), re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def run() -> list[Timing]:
    return [timed(trials, neurons) for trials, neurons in SIZES]


def timed(trials: int, neurons: int) -> Timing:
    """The whole command in a process of its own, imports included."""
    sources, rng = balanced_trials(5, trials // 25), np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        table, activity = Path(folder, "trials.csv"), Path(folder, "counts.npy")
        np.savetxt(table, sources, "%d", ",", header="a,b", comments="")
        blocks = [
            spike_counts("mixed", sources, 100, 4, 4, rng).astype(np.uint8)
            for _ in range(neurons // 100)
        ]
        np.save(activity, np.hstack(blocks))
        options = [str(table), "--vars", "a", "b", "--activity", str(activity)]
        command = [sys.executable, "-c", COMMAND, "measure", *options]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    cpu_s, peak_kb = map(float, printed.split()[-2:])
    name = f"measure-{trials}x{neurons}"
    return Timing(name, cpu_s, peak_mb=peak_kb / 1024, note="trials x neurons, from .npy")
