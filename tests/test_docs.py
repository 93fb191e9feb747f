import re
from importlib import import_module
from pathlib import Path

import pytest
import yaml

from neuropriors.replication.pipeline.config import load, merged

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "results/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@pytest.mark.parametrize("module", ["theory", "metrics", "nn", "nn.gem"])
def test_the_interface_page_lists_just_what_is_exported(module):
    page = (ROOT / "docs/interface.md").read_text()
    row = re.search(rf"^\| `neuropriors\.{module}` \|(.+?)\|", page, re.MULTILINE)[1]
    assert set(re.findall(r"`(\w+)`", row)) == set(import_module(f"neuropriors.{module}").__all__)


def test_the_overlay_on_the_pipeline_page_loads():
    overlay = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/pipeline.md").read_text(), re.DOTALL)[1]
    defaults = yaml.safe_load((ROOT / "config.yaml").read_text())
    presets = load(merged(defaults, yaml.safe_load(overlay)))[1]
    assert presets["mine"].experiments["what-where"].train.lr == 0.01
