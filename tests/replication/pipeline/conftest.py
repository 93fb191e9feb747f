import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@dataclass
class Project:
    """A copy of the project that a test may edit, with the tutorial's experiment added."""

    root: Path

    @property
    def experiments(self):
        return self.root / "src/neuropriors/replication/experiments/theory"

    def start(self, *arguments, config=(), output=subprocess.PIPE):
        settings = ["--config", "only=shrinkage", *config]
        return subprocess.Popen(
            [
                sys.executable,
                "-m",
                "snakemake",
                "--cores=1",
                "--scheduler=greedy",
                *arguments,
                *settings,
            ],
            cwd=self.root,
            env=os.environ | {"PYTHONPATH": str(self.root / "src")},
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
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


def copy_project(root):
    for name in ("src", "workflow", "envs"):
        shutil.copytree(ROOT / name, root / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, root)
    project = Project(root)
    folder = project.experiments / "shrinkage"
    folder.mkdir()
    (folder / "__init__.py").touch()
    tutorial = (ROOT / "docs/tutorial.md").read_text()
    for name, code in re.findall(r"\*\*([\w.]+)\*\*.*?```\w+\n(.*?)```", tutorial, re.DOTALL):
        with ((root if name == "config.yaml" else folder) / name).open("a") as file:
            file.write(code)
    return project


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The tutorial's experiment built at `quick`, beside one what-where table at `smoke`."""
    project = copy_project(tmp_path_factory.mktemp("built") / "my résultats")
    project.run("all", "results/smoke/tables/what-where/scores.parquet")
    return project


@pytest.fixture
def project(built, tmp_path):
    """A test's own copy of `built`, in a folder with a space and an accent in its name."""
    return Project(shutil.copytree(built.root, tmp_path / built.root.name))
