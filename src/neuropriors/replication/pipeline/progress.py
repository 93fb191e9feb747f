"""In a terminal, one progress bar in place of Snakemake's log, which stays in .snakemake/log/.

It listens to the events of Snakemake's logger plugins. The Snakefile attaches it, because a plugin
would have to be named on every command line.
"""

import logging
import sys
from collections.abc import Callable
from shutil import get_terminal_size
from threading import Event, Thread
from time import monotonic
from typing import Any

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

PREAMBLE = LogEvent.WORKFLOW_STARTED, LogEvent.RESOURCES_INFO, LogEvent.RUN_INFO
LAYOUT = "{percentage:3.0f}%|{bar}| {desc}"


class Progress(logging.Handler):
    """Each job fills as much of the bar as it is expected to cost."""

    def __init__(self, settings: Any) -> None:
        """A user who asks for another kind of output, such as `--verbose`, gets that alone."""
        super().__init__()
        screens = [each for each in logger.handlers if getattr(each, "stream", None) is sys.stderr]
        asked = settings.dryrun or settings.verbose or settings.printshellcmds
        silenced = {each.item_to_choice() for each in settings.quiet or ()} & {"all", "progress"}
        self.shown = bool(screens) and sys.stderr.isatty() and not (asked or silenced)
        self.bar: Any = None
        self.costs: dict[int, float] = {}
        self.running: dict[int, float] = {}  # since when
        self.finished: set[int] = set()
        self.ended = Event()
        for screen in screens if self.shown else ():
            screen.addFilter(lambda record: self.bar is None and event(record) not in PREAMBLE)

    def start(self, dag: Any, cost: Callable[[Any], float]) -> None:
        jobs = [job for job in dag.needrun_jobs() if job.output]
        if self.shown and jobs:
            self.costs, self.began = {job.jobid: cost(job) for job in jobs}, monotonic()
            width, height = get_terminal_size()
            total = sum(self.costs.values())
            self.bar = tqdm(total=total, bar_format=LAYOUT, ncols=width - 1, nrows=height)
            logger.addHandler(self)
            Thread(target=self.tick, daemon=True).start()

    def emit(self, record: Any) -> None:
        match event(record):
            case LogEvent.JOB_STARTED:
                self.running |= dict.fromkeys(self.costs.keys() & record.jobs, monotonic())
            case LogEvent.JOB_FINISHED if record.job_id in self.costs:
                self.running.pop(record.job_id, None)
                self.finished.add(record.job_id)
            case LogEvent.JOB_ERROR if (
                record.output
            ):  # a cluster gives its reason, such as a time limit
                self.running.pop(record.jobid, None)
                tqdm.write(f"Failed: {record.output[0]}. {record.rule_msg or ''}", sys.stderr)
            case _ if record.levelno >= logging.WARNING and not repeats_a_failure(record):
                tqdm.write(record.getMessage(), sys.stderr)

    def tick(self) -> None:
        while not self.ended.wait(1):
            self.draw()

    def draw(self) -> None:
        """A job that is running counts for the time that it has had, up to most of its cost."""
        now = monotonic()
        begun = [min(now - at, 0.9 * self.costs[job]) for job, at in self.running.copy().items()]
        self.bar.n = sum(self.costs[job] for job in self.finished.copy()) + sum(begun)
        words = f"{len(self.finished)} of {len(self.costs)} jobs in {clock(now - self.began)}"
        if self.finished and not self.ended.is_set():
            words += f", about {clock((now - self.began) * (self.bar.total / self.bar.n - 1))} left"
        self.bar.total = max(self.bar.total, self.bar.n)  # the two sums may round differently
        self.bar.set_description_str(words)

    def stop(self) -> None:
        if self.bar is not None and not self.ended.is_set():
            logger.removeHandler(self)
            self.ended.set()
            self.draw()
            self.bar.close()


def event(record: logging.LogRecord) -> LogEvent | None:
    return getattr(record, "event", None)


def repeats_a_failure(record: logging.LogRecord) -> bool:
    """Snakemake follows a failed job with its whole command, and with a request to look above."""
    return record.getMessage().startswith(("RuleException", "Exiting because", "Error in group"))


def clock(seconds: float) -> str:
    return tqdm.format_interval(seconds)
