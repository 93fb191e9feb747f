"""What every benchmark shares. A benchmark is a module here with `run() -> list[Timing]`."""

from collections.abc import Callable
from dataclasses import dataclass
from time import process_time


@dataclass(frozen=True)
class Timing:
    """Our time and a baseline's for the same work, measured in one run on one thread."""

    name: str
    ours_s: float
    baseline_s: float = float("nan")  # NaN for a row that only reports our time
    target: float = float("nan")  # the least ratio that we accept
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
