import os
import re
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from neuropriors.replication.pipeline.config import load, merged
from neuropriors.replication.pipeline.sweeps import Plan

ROOT = Path(__file__).parents[3]
SHIPPED = yaml.load((ROOT / "config.yaml").read_bytes(), yaml.CSafeLoader)


@dataclass
class Project:
    """A folder to run Snakemake in. `checkout` has the Snakefile and the source."""

    root: Path
    checkout: Path

    @property
    def shrinkage(self):
        return self.checkout / "src/neuropriors/replication/experiments/theory/shrinkage"

    def start(self, *arguments, config=(), output=subprocess.PIPE):
        options = "--snakefile", self.checkout / "Snakefile", "--cores=1", "--scheduler=greedy"
        settings = ["--config", *config] if config else []
        return subprocess.Popen(
            [sys.executable, "-m", "snakemake", *options, *arguments, *settings],
            cwd=self.root,
            env=os.environ | {"PYTHONPATH": str(self.checkout / "src")},
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # A shell's background jobs ignore Ctrl-C, and so would their children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def run(self, *arguments, config=(), status=0):
        process = self.start(*arguments, config=config)
        output = process.communicate(timeout=600)[0]
        assert process.returncode == status, output
        return output

    def planned(self, *targets, config=()):
        """The first output of each job that would run, below results/PRESET/."""
        output = self.run(*targets, "--dry-run", config=config)
        return set(re.findall(r"^ +output: results/\w+/([^,\s]+)", output, re.MULTILINE))

    def edit(self, path, old, new):
        text = path.read_text()
        assert old in text
        path.write_text(text.replace(old, new))


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A copy of the project whose one experiment is the tutorial's, built at `quick`."""
    root = tmp_path_factory.mktemp("built") / "my résultats"
    for name in ("src", "workflow", "envs", "docs/results"):
        shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns("*.nb[ci]"))
    shutil.copy(ROOT / "Snakefile", root)
    top = {key: value for key, value in SHIPPED.items() if key != "experiments"}
    (root / "config.yaml").write_text(yaml.safe_dump(top) + "experiments:\n")
    project = Project(root, root)
    project.shrinkage.mkdir()
    tutorial = (ROOT / "docs/tutorial.md").read_text().replace("\\_", "_")
    for name, code in re.findall(r"\*\*([\w.]+)\*\*.*?```\w+\n(.*?)```", tutorial, re.DOTALL):
        with ((root if name == "config.yaml" else project.shrinkage) / name).open("a") as file:
            file.write(code)
    project.run()
    return project


@pytest.fixture
def project(built, tmp_path):
    """A test's own copy of `built`, in a folder with a space and an accent in its name."""
    root = shutil.copytree(built.root, tmp_path / built.root.name)
    return Project(root, root)


@pytest.fixture
def empty(tmp_path):
    """An empty folder in which to run this checkout."""
    return Project(tmp_path, ROOT)


@pytest.fixture
def plan_of(tmp_path, monkeypatch):
    """`plan_of(overlay)`: the plan of `smoke`, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def plan(overlay="{}", preset="smoke"):
        config, presets = load(merged(SHIPPED, yaml.safe_load(overlay)))
        return Plan(config, presets[preset], SHIPPED, [])

    return plan
