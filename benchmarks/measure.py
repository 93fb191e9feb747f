"""How the time and memory of `neuropriors measure` grow with trials, neurons and windows."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import Timing

SIZES = [(1_000, 1_000, 1), (10_000, 1_000, 1), (1_000, 10_000, 1), (300, 1_000, 20)]
# The peak comes from /proc, because getrusage would count the memory of the parent process too.
COMMAND = """
import re, time
from neuropriors.cli.main import main
assert main() == 0
print(time.process_time(), re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def run() -> list[Timing]:
    return [timed(*size) for size in SIZES]


def timed(trials: int, neurons: int, windows: int) -> Timing:
    """The whole command in a process of its own, imports included."""
    rng = np.random.default_rng(0)
    sources = rng.integers(5, size=(trials, 2))
    rates = 4 + sources @ rng.random((2, neurons))
    counts = np.dstack([rng.poisson(rates).astype(np.uint8) for _ in range(windows)])
    with TemporaryDirectory() as folder:
        table, activity = Path(folder, "trials.csv"), Path(folder, "counts.npy")
        np.savetxt(table, sources, "%d", ",", header="a,b", comments="")
        np.save(activity, counts.squeeze())
        options = [str(table), "--vars", "a", "b", "--activity", str(activity)]
        if windows == 1:
            options += ["--axes", "trials", "neurons"]
        else:
            options += ["--axes", "trials", "neurons", "time", "--bin-width", "1", "--step", "1"]
            options += ["--window", "0", str(windows)]
        command = [sys.executable, "-c", COMMAND, "measure", *options]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    cpu_s, peak_kb = map(float, printed.split()[-2:])
    name = f"measure-{trials}x{neurons}" + (f"-{windows}-windows" if windows > 1 else "")
    return Timing(name, cpu_s, peak_mb=peak_kb / 1024, note="trials x neurons, from .npy")
