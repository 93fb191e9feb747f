import os
from pathlib import Path

# Before NumPy and PyTorch load: tests run in parallel, and jobs use one thread too.
os.environ["OMP_NUM_THREADS"] = "1"

import pytest
import yaml
from hypothesis import HealthCheck, settings

from neuropriors.replication.pipeline.config import resolve
from neuropriors.replication.pipeline.machine import use_widest_vectors

# Before Numba loads: kernels then round as they do in a training job.
use_widest_vectors()

ROOT = Path(__file__).parents[1]

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=25,
    deadline=None,  # no test may fail because the machine is busy
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Reference material that is kept beside the checkout, not in it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference material in ../shared")
    return folder


@pytest.fixture(scope="session")
def settings_of():
    """`settings_of(experiment, preset)`: what config.yaml sets."""
    sections = yaml.safe_load((ROOT / "config.yaml").read_text())["experiments"]
    line = ("paper", "quick", "smoke")

    def look_up(experiment, preset):
        lineage = ("paper", "gpu") if preset == "gpu" else line[: line.index(preset) + 1]
        return resolve(experiment, sections[experiment], lineage)

    return look_up
