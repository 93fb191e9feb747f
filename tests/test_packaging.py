import os
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]
LOCK = (ROOT / "envs/requirements.txt").read_text().lower()
PINS = dict(re.findall(r"^([\w.-]+)==(\S+)", LOCK, re.MULTILINE))


def test_the_conda_environment_has_the_lock_files_pins_for_all_that_jobs_need():
    environment = yaml.safe_load((ROOT / "envs/environment.yaml").read_text())
    assert environment["channels"] == ["conda-forge"]
    *conda, pip = environment["dependencies"]
    renamed = {"pytorch": "torch", "matplotlib-base": "matplotlib"}
    pins = [re.split("=+", line) for line in conda + pip["pip"] if not re.match("pip|python", line)]
    pins = {renamed.get(name, name): version for name, version in pins}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = {re.match(r"[\w-]+", line)[0] for line in project["dependencies"]}
    outside_jobs = {"pyyaml", "snakemake", "snakemake-executor-plugin-slurm"}
    assert pins == {name: PINS[name] for name in needed - outside_jobs}


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_load_no_library(flag):
    command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("neuropriors")]
    done = subprocess.run([*command, flag], capture_output=True, text=True, check=True)
    assert "neuropriors" in done.stdout
    assert not re.search(r"\b(numpy|pandas|pydantic|snakemake|torch)\b", done.stderr)


def test_a_wheel_builds_a_panel_in_an_empty_folder_and_leaves_its_installation_alone(tmp_path):
    environment, work = tmp_path / "environment", tmp_path / "work"
    venv.create(environment)
    work.mkdir()
    pip = [sys.executable, "-m", "pip", "--quiet"]
    offline = ["--no-deps", "--no-index"]
    subprocess.run(
        [*pip, "wheel", *offline, "--no-build-isolation", "-w", tmp_path, ROOT], check=True
    )
    pip += ["--python", environment / "bin/python"]
    subprocess.run([*pip, "install", "--compile", *offline, *tmp_path.glob("*.whl")], check=True)
    # Borrow the dependencies. A folder named in a .pth file does not bring its own .pth files, so
    # the checkout stays out of reach.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    before = set(environment.rglob("*"))

    panel = "results/smoke/panels/range/fig2b.png"
    command = [
        environment / "bin/neuropriors",
        "run",
        panel,
        "--profile",
        "workflow/profiles/local",
    ]
    subprocess.run(command, cwd=work, env=os.environ | {"PATH": os.defpath}, check=True)
    assert (work / panel).exists()
    assert set(environment.rglob("*")) == before
