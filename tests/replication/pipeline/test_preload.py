import json
import subprocess
import sys

import pytest
from PIL import Image

from neuropriors.replication.pipeline import preload

pytestmark = pytest.mark.xdist_group("tutorial")


def test_without_a_server_a_job_is_left_to_its_own_process(monkeypatch, tmp_path):
    monkeypatch.setenv(preload.ADDRESS, str(tmp_path / "gone"))
    assert preload.delegate(["panel"]) is None


@pytest.mark.slow
def test_a_panel_is_the_same_from_a_fork_and_from_a_process_of_its_own(built, tmp_path):
    (spec,) = (
        p for p in built.root.glob(".snakemake/specs/*/panel.json") if "x99" in p.read_text()
    )
    table = built.root / "results/quick/tables/shrinkage/slopes.parquet"
    words = "panel", spec, "--tables", table, "--output", tmp_path / "a.png", tmp_path / "a.pdf"
    command = [sys.executable, "-m", "neuropriors.replication", *words]
    subprocess.run(command, cwd=built.root / "src", check=True)
    paths = tmp_path / "a.png", built.root / "results/quick/panels/extra/x99.png"
    with Image.open(paths[0]) as alone, Image.open(paths[1]) as forked:
        assert alone.tobytes() == forked.tobytes()
        # This panel has no use for SciPy, so it was the server that loaded it.
        assert "scipy" in json.loads(forked.info["neuropriors"])["libraries"]
        assert "scipy" not in json.loads(alone.info["neuropriors"])["libraries"]
