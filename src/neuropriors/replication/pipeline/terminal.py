"""What a run shows: a progress bar in a terminal, and a closing summary.

Both follow the events that Snakemake logs for its logger plugins. The Snakefile adds this handler
itself, because a plugin would have to be named on every command line.
"""

import atexit
import logging
import sys
from pathlib import Path
from shutil import get_terminal_size
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

BAR = "{percentage:3.0f}%|{bar}| {n} of {total} jobs in {elapsed}"
PREAMBLE = LogEvent.WORKFLOW_STARTED, LogEvent.RESOURCES_INFO, LogEvent.RUN_INFO
# Snakemake follows a failed job with its whole command, and with a request to look above.
REPEATS = "RuleException", "Exiting because", "Error in group"
NO_CAUSE = "It left no message, so it was killed, or ran out of memory, time or disk."


class Terminal(logging.Handler):
    """With `bar`, this takes the place of Snakemake's log, which stays in .snakemake/log/."""

    def __init__(self, logger: logging.Logger, bar: bool) -> None:
        super().__init__()
        screens = [each for each in logger.handlers if getattr(each, "stream", None) is sys.stderr]
        self.shown = bar and bool(screens) and sys.stderr.isatty()
        self.bar: Any = None
        self.total = 0
        self.jobs: dict[int, Any] = {}  # the record of each job that started
        self.failed: set[int] = set()
        for screen in screens if self.shown else ():
            screen.addFilter(lambda record: self.bar is None and event(record) not in PREAMBLE)
        logger.addHandler(self)

    def start(self) -> None:
        if self.shown:
            width, height = get_terminal_size()
            self.bar = tqdm(total=self.total, bar_format=BAR, ncols=width - 1, nrows=height)

    def emit(self, record: Any) -> None:
        match event(record):
            case LogEvent.RUN_INFO:
                self.total = record.stats["total"]
            case LogEvent.JOB_INFO:
                self.jobs[record.jobid] = record
                self.failed.discard(record.jobid)  # it is being tried again
            case LogEvent.JOB_ERROR:
                self.failed.add(record.jobid)
                # A cluster gives its reason, such as a time limit.
                self.write(f"Failed: {', '.join(record.output)}. {record.rule_msg or ''}")
            case LogEvent.PROGRESS if self.bar is not None:
                self.bar.n = record.done
                self.bar.refresh()
            case _ if record.levelno >= logging.WARNING:
                self.write(record.getMessage())

    def write(self, text: str) -> None:
        if self.bar is not None and not text.startswith(REPEATS):
            tqdm.write(text, sys.stderr)

    def conclude(self) -> None:
        """Say what the jobs warned of, and then where the report is or why a job failed."""
        if self.bar is not None:
            self.bar.close()
        lines = [line for job in self.jobs.values() for line in logged(job, "WARNING")]
        for number, job in self.jobs.items():
            if number in self.failed:
                cause = " ".join(logged(job, "ERROR")) or NO_CAUSE
                target = next(iter(job.output), job.rule_name)
                lines += [f"\n{target} was not made. {cause}", f"Its log is {job.log[0]}"]
            elif job.rule_name == "report_page":
                lines.append(f"The report is {job.output[0]}")
        # At exit, and so after Snakemake's own last lines.
        atexit.register(sys.stderr.writelines, [f"{line}\n" for line in lines])


def event(record: logging.LogRecord) -> LogEvent | None:
    return getattr(record, "event", None)


def logged(job: Any, level: str) -> list[str]:
    """The messages of one level in a job's log."""
    logs = (path.read_text("utf-8", "replace") for path in map(Path, job.log) if path.exists())
    lines = (line for log in logs for line in log.splitlines() if line.startswith(f"{level}: "))
    return [line.removeprefix(f"{level}: ") for line in lines]
