"""What a long training does now and then. None of it changes a result, so none of it retrains."""

import logging
from collections.abc import Iterator
from datetime import timedelta
from time import monotonic

REPORT_EVERY_S = 15
SAVE_EVERY_S = 180

log = logging.getLogger(__name__)


def now_and_then(seconds: float) -> Iterator[bool]:
    """True each time that so many seconds have passed since it last was."""
    last = monotonic()
    while True:
        due = monotonic() - last > seconds
        yield due
        if due:
            last = monotonic()


def with_progress(steps: range, runs: int) -> Iterator[int]:
    """Each of `steps`, with the time left logged now and then."""
    started = monotonic()
    for step, due in zip(steps, now_and_then(REPORT_EVERY_S), strict=False):
        yield step
        if due:
            pace = (monotonic() - started) / (step + 1 - steps.start)
            left = timedelta(seconds=round(pace * (steps.stop - step - 1)))
            log.info("step %d of %d for %d runs, %s left", step + 1, steps.stop, runs, left)
