"""The manual's pages on networks run, and show what they say."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def run_page(tmp_path, monkeypatch):
    def run(name):
        page = (Path(__file__).parents[2] / "docs" / name).read_text(encoding="utf-8")
        names = {}
        exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
        return names

    monkeypatch.chdir(tmp_path)
    return run


def test_the_tutorials_constraints_disentangle(run_page):
    found = run_page("tutorials/network.md")
    assert found["plain"].rotated_p > 0.01
    assert found["constrained"].score > 0.9 and found["constrained"].error < 0.05
    assert found["encoded"].error < 0.1


def test_the_constrained_example_runs(run_page):
    assert run_page("constraints.md")["table"].score[0] > 0.9


def test_the_encoded_example_learns(run_page):
    assert run_page("encode.md")["accuracy"] > 0.75
