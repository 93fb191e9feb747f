import os
import re
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
LOCK = (ROOT / "envs/requirements.txt").read_text().lower()
PINS = dict(re.findall(r"^([\w.-]+)==(\S+)", LOCK, re.MULTILINE))
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
REQUIREMENTS = [Requirement(line) for line in PROJECT["dependencies"]]
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def required_on(system, machine):
    platform = {"sys_platform": system, "platform_machine": machine}
    return [each for each in REQUIREMENTS if not each.marker or each.marker.evaluate(platform)]


def test_each_dependency_has_a_lower_bound_that_the_lock_file_meets_and_no_pin():
    for requirement in required_on("linux", "x86_64"):
        operators = {clause.operator for clause in requirement.specifier}
        assert ">=" in operators and "==" not in operators, requirement
        assert PINS[requirement.name] in requirement.specifier, requirement


def test_an_intel_mac_is_asked_for_nothing_that_pypi_lacks_for_it():
    intel, arm = required_on("darwin", "x86_64"), required_on("darwin", "arm64")
    assert {each.name for each in arm} - {each.name for each in intel} == {"torch"}
    assert "snakemake-executor-plugin-slurm" not in {each.name for each in intel}
    numba = [each.specifier for each in intel if each.name == "numba"]
    assert all("0.62.1" in bounds for bounds in numba)
    assert not all("0.63.0" in bounds for bounds in numba)


def test_the_conda_environment_has_the_lock_files_pins_for_all_that_jobs_need():
    environment = yaml.safe_load((ROOT / "envs/environment.yaml").read_text())
    assert environment["channels"] == ["conda-forge"]
    *conda, pip = environment["dependencies"]
    # conda would pick PyTorch's CPU build on a login node, which has no GPU driver.
    assert f"torch=={PINS['torch']}" in pip["pip"]
    renamed = {"matplotlib-base": "matplotlib"}
    pins = [
        re.split("=+", line) for line in conda + pip["pip"] if not re.match("pip$|python=", line)
    ]
    pins = {renamed.get(name, name): version for name, version in pins}
    needed = {requirement.name for requirement in REQUIREMENTS}
    outside_jobs = {"pyyaml", "snakemake", "snakemake-executor-plugin-slurm"}
    assert pins == {name: PINS[name] for name in needed - outside_jobs}


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_load_no_library(flag):
    command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("neuropriors")]
    done = subprocess.run([*command, flag], capture_output=True, text=True, check=True)
    assert "neuropriors" in done.stdout
    assert not re.search(r"\b(numpy|pandas|pydantic|snakemake|torch)\b", done.stderr)


def git_url(folder):
    """A new repository with all that git does not ignore, so that uncommitted edits count."""
    subprocess.run(["git", "init", "--quiet", "--bare", folder], check=True)
    git = ["git", "--git-dir", folder, "--work-tree", ROOT]
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "add", "--all"], cwd=ROOT, check=True)
    subprocess.run([*git, *author, "commit", "--quiet", "--no-gpg-sign", "-m", "Test"], check=True)
    return f"git+{folder.as_uri()}"


@pytest.mark.slow
def test_an_installation_builds_a_panel_in_an_empty_folder_and_is_left_alone(tmp_path):
    environment, work = tmp_path / "environment", tmp_path / "work"
    venv.create(environment)
    work.mkdir()
    # Borrow the dependencies. A folder named in a .pth file does not bring its own .pth files, so
    # the checkout stays out of reach.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(str(Path(yaml.__file__).parents[1]))
    install = [*PIP, "--python", environment / "bin/python", "install", "--compile", *OFFLINE]
    subprocess.run([*install, "--ignore-installed", git_url(tmp_path / "source")], check=True)
    assert (packages / "neuropriors/project/Snakefile").exists()
    assert (packages / "neuropriors/project/docs/results/claims.tsv").exists()
    before = set(environment.rglob("*"))

    target = "results/smoke/panels/range/fig12.png"
    command = [environment / "bin/neuropriors", "run", target]
    profile = ["--profile", "workflow/profiles/local"]
    subprocess.run(command + profile, cwd=work, env=os.environ | {"PATH": os.defpath}, check=True)
    assert (work / target).exists()
    assert set(environment.rglob("*")) == before
