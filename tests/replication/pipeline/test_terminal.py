"""What a run shows: its progress, and its closing summary."""

import os
import pty
import re
from contextlib import suppress

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tutorial")]

PANEL = "results/quick/panels/extra/x99.png"


def in_a_terminal(project, *arguments):
    """The exit status, and the lines that are left on the screen."""
    screen, terminal = pty.openpty()
    process = project.start(*arguments, output=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # Linux's way to say that the run has ended
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    return process.wait(), [line.split("\r")[-1] for line in shown.decode().split("\r\n")][:-1]


def test_a_terminal_shows_one_bar_and_then_the_tally_and_the_report(project):
    project.edit(project.shrinkage / "claims.py", '    kind="ours",\n', "")
    status, lines = in_a_terminal(project)
    assert status == 0
    assert len(lines) < 10
    assert re.match(r"100%\|.+\| 6 of 6 jobs", lines[-3])
    assert "holds 1" in lines[-2] and "results/quick/report.html" in lines[-1]


def test_a_failed_job_ends_with_its_cause_and_its_log(project):
    project.edit(project.shrinkage / "panels.py", "    axes = ", "    axes = 1 / 0, ")
    status, lines = in_a_terminal(project, PANEL, "--profile", "workflow/profiles/local")
    log = "results/quick/logs/panel/extra/x99.log"
    assert status == 1
    assert len(lines) < 15
    assert PANEL in lines[-2] and "ZeroDivisionError" in lines[-2] and log in lines[-1]
    assert "Traceback" in (project.root / log).read_text()
