"""`python -m benchmarks [MODULE ...]`: time our code against its baselines.

With no module named, all run and results/benchmarks.parquet is written. The exit status is 1 if a
ratio is below its target.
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


def main(chosen: list[str]) -> int:
    use_widest_vectors()
    every = sorted({module.name for module in iter_modules([FOLDER])} - SHARED)
    timings = []
    for name in chosen or every:
        print(f"timing {name}", file=sys.stderr)
        timings += import_module(f"benchmarks.{name}").run()
    table = pd.DataFrame(timings)
    table.insert(3, "ratio", table.baseline_s / table.ours_s)
    print(table.to_string(index=False, float_format="{:.4g}".format, na_rep=""))
    if not chosen:
        table.to_parquet(FOLDER.parent / "results" / "benchmarks.parquet", index=False)
    missed = table.name[table.ratio < table.target]
    if len(missed):
        print(f"Below target: {', '.join(missed)}", file=sys.stderr)
    return int(len(missed) > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
