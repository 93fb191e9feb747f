"""What every benchmark shares. A benchmark is a module here with `run() -> list[Timing]`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import process_time

import yaml

from neuropriors.replication.pipeline.config import resolve


@dataclass(frozen=True)
class Timing:
    """Our time and a baseline's for the same work, measured in one run on one thread."""

    name: str
    ours_s: float
    baseline_s: float = float("nan")  # NaN for a row that only reports our time
    peak_mb: float = float("nan")
    note: str = ""


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of several calls, so that compiling and cold caches don't count."""
    times = []
    for _ in range(repeats):
        started = process_time()
        work()
        times.append(process_time() - started)
    return min(times)


def paper_settings(experiment: str):
    """An experiment's settings at the `paper` preset."""
    config = yaml.safe_load((Path(__file__).parents[1] / "config.yaml").read_text())
    return resolve(experiment, config["experiments"][experiment], ("paper",))
