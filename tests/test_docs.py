import inspect
import re
import shlex
from dataclasses import is_dataclass
from functools import reduce
from importlib import import_module
from operator import getitem
from pathlib import Path

import pytest
import yaml

from neuropriors.cli.main import parser
from neuropriors.replication.pipeline.config import load, merged

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "results/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
MODULES = ["theory", "metrics", "nn", "nn.gem"]


def links(page):
    """The file and the anchor of each link or image that stays within the project."""
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    found = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', prose)
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"


def test_every_page_is_within_two_clicks_of_the_readme():
    reached = {ROOT / "README.md"}
    for _ in range(2):
        reached |= {target for page in reached & set(PAGES) for target, _ in links(page)}
    assert set(ROOT.glob("docs/**/*.md")) <= reached


@pytest.mark.parametrize("module", MODULES)
def test_the_interface_page_lists_just_what_is_exported(module):
    page = (ROOT / "docs/interface.md").read_text()
    row = re.search(rf"^\| `neuropriors\.{module}` \|(.+?)\|", page, re.MULTILINE)[1]
    assert set(re.findall(r"`(\w+)`", row)) == set(import_module(f"neuropriors.{module}").__all__)


@pytest.mark.parametrize("module", ["neuropriors", *(f"neuropriors.{name}" for name in MODULES)])
def test_a_public_docstring_describes_each_argument_and_groups_only_those_alike(module):
    module = import_module(module)
    for public in (getattr(module, name) for name in module.__all__):
        if is_dataclass(public):
            continue
        section = inspect.getdoc(public).split("Parameters\n----------\n")[1].split("\n\n")[0]
        groups = [names.split(", ") for names in re.findall(r"^(\w.*?) : .*\n    ", section, re.M)]
        arguments = inspect.signature(public).parameters
        assert {name for group in groups for name in group} == set(arguments), public
        # The API reference gives a whole group the default of its first argument.
        for group in groups:
            assert len({arguments[name].default for name in group}) == 1, group


def test_each_command_in_the_manual_parses():
    manual = "".join(page.read_text() for page in PAGES).replace("\\\n", "")
    commands = re.findall(
        r"^(?:    |\$ )neuropriors ((?:predict|measure) (?!TABLE).*)", manual, re.M
    )
    assert len(commands) >= 5
    assert all(parser().parse_args(shlex.split(command)).trials for command in commands)


@pytest.mark.parametrize(
    ("page", "preset", "experiment", "setting", "value"),
    [
        ("pipeline", "mine", "what-where", "train.lr", 0.01),
        ("experiments/frequency", "quick", "frequency", "data.examples.harmonic", (3, 9)),
    ],
)
def test_a_pages_overlay_changes_its_setting(page, preset, experiment, setting, value):
    text = (ROOT / f"docs/{page}.md").read_text()
    overlay = re.search(r"```yaml\n(.*?)```", text, re.DOTALL)[1]
    defaults = yaml.safe_load((ROOT / "config.yaml").read_text())
    presets = load(merged(defaults, yaml.safe_load(overlay)))[1]
    settings = presets[preset].experiments[experiment].model_dump()
    assert reduce(getitem, setting.split("."), settings) == value
