import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_a_closed_pipe_ends_a_command_without_a_traceback(tmp_path):
    table = tmp_path / "trials.csv"
    table.write_text("a,b\n0,0\n0,1\n1,0\n")
    command = [Path(sys.executable).with_name("neuropriors"), "predict", table, "--vars", "a", "b"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 1
