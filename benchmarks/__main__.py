"""`python -m benchmarks [MODULE ...]`: time our code against its baselines.

With no module named, all run and results/benchmarks.parquet is written. The exit status is 1 if a
ratio is below its floor.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"  # before NumPy and PyTorch load

import sys
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pandas as pd

from neuropriors.replication.pipeline.machine import use_widest_vectors

FOLDER = Path(__file__).parent
SHARED = {"__main__", "jax_peer", "peak", "timing"}  # modules that are not benchmarks
# Set a fifth below the least ratio seen on an EPYC (Zen 3 or 5) or a Xeon (Ice Lake).
FLOORS = {
    "what-where-jax": 1.1,
    "source-autoencoder-jax": 1.4,
    "frequency-rnn-jax": 3.8,
    "student-rnn-jax": 2.5,
    "gem-training-factored": 5.3,
    "louvain-igraph": 5.3,
    "optimum-cvxpy": 7.4,
    "memory-solver": 10,
    "count-spikes-pynapple": 18,
    "what-where": 140,
    "what-where-minibatch": 37,
    "source-autoencoder": 13,
    "frequency-rnn": 430,
    "student-rnn": 8.8,
    "constraints": 0.71,
    "constraints-conv": 0.79,
    "cinfom": 160,
    "detection": 380,
    "count-spikes": 110,
}


def main(chosen: list[str]) -> int:
    use_widest_vectors()
    every = sorted({module.name for module in iter_modules([FOLDER])} - SHARED)
    timings = []
    for name in chosen or every:
        print(f"timing {name}", file=sys.stderr)
        timings += import_module(f"benchmarks.{name}").run()
    table = pd.DataFrame(timings)
    table.insert(3, "ratio", table.baseline_s / table.ours_s)
    table.insert(4, "floor", table.name.map(FLOORS))
    print(table.to_string(index=False, float_format="{:.4g}".format, na_rep=""))
    if not chosen:
        table.to_parquet(FOLDER.parent / "results" / "benchmarks.parquet", index=False)
    missed = table.name[table.ratio < table.floor]
    if len(missed):
        print(f"Below the floor: {', '.join(missed)}", file=sys.stderr)
    return int(len(missed) > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
