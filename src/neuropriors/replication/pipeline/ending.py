"""A run's last words: what its jobs warned of and where the report is, or what stopped it."""

import atexit
import signal
import sys
from pathlib import Path
from typing import Any, NoReturn

from snakemake.logging import logger

NO_CAUSE = "It left no message, so it was killed, or ran out of memory, time or disk."


def logged(job: Any, level: str) -> list[str]:
    logs = (path.read_text("utf-8", "replace") for path in map(Path, job.log) if path.exists())
    lines = (line.partition(f"{level}: ") for log in logs for line in log.splitlines())
    return [message for before, found, message in lines if found and not before]


def conclude(workflow: Any, succeeded: bool) -> None:
    """Have the summary printed at exit, and so after Snakemake's own last lines."""
    if logger.disabled:  # by `interrupted`
        sys.exit(2)
    jobs = sorted(workflow.dag.jobs, key=lambda job: (job.name == "report_page", job.log[:]))
    lines = [line for job in jobs for line in logged(job, "WARNING")]
    for job in workflow.scheduler.failed:
        cause = " ".join(logged(job, "ERROR")) or NO_CAUSE
        target = next(iter(job.output), job.name)
        lines += [f"\n{target} was not made. {cause}", f"Its log is {job.log[0]}"]
    if succeeded:
        lines += [f"The report is {job.output[0]}" for job in jobs if job.name == "report_page"]
    atexit.register(sys.stderr.writelines, [f"{line}\n" for line in lines])


def interrupted(*_: Any) -> NoReturn:
    """Ctrl-C reaches every job too, and Snakemake would report each as a failure."""
    logger.disabled = True
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    atexit.register(sys.stderr.write, "Interrupted. The same command will do only what is left.\n")
    sys.exit(2)
