import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def released():
    """The folder of what the release wrote."""
    return Path(__file__).parent / "a5e0ecb"


@pytest.fixture(scope="session")
def neuropriors():
    """`neuropriors(folder, *words)`: run the installed command there, and check its exit status."""

    def run(folder, *words, status=0):
        command = [Path(sys.executable).with_name("neuropriors"), *words]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
        assert done.returncode == status, (done.stdout + done.stderr)[-5000:]
        return done

    return run
