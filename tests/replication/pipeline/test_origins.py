"""Which panels say that they are not at the papers' scale."""

from importlib import import_module
from pathlib import Path

import pytest
import yaml

from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.catalogue import Origins
from neuropriors.replication.pipeline.config import load, merged

SHIPPED = yaml.load((Path(__file__).parents[3] / "config.yaml").read_bytes(), yaml.CSafeLoader)
PANELS = [pair for mosaic in catalogue.figures(SHIPPED["experiments"]).values() for pair in mosaic]


def stamped(preset, overlay="{}"):
    config = merged(SHIPPED, yaml.safe_load(overlay))
    origins = Origins(config, SHIPPED, load(config, SHIPPED)[1][preset])
    return {panel.id for name, panel in PANELS if origins.caveat(name, panel)}


def test_only_the_panels_whose_settings_differ_are_stamped():
    assert stamped("paper") == stamped("gpu") == set()
    assert stamped("quick") >= {"fig2b", "s6a"}
    assert not stamped("smoke") & {"fig6", "fig9", "s1b", "fig4a"}
    assert "fig2a" not in stamped("quick")


@pytest.mark.parametrize(
    ("overlay", "panels"),
    [
        ("{cued-memory: {paper: {seeds: 1}}}", {"fig4d"}),
        ("{cued-memory: {paper: {seeds_per_job: 1}}}", set()),
        ("{theory: {paper: {measure: {most_items: 7}}}}", {"x3"}),
    ],
)
def test_an_overlay_stamps_the_panels_that_it_reaches(overlay, panels):
    assert stamped("paper", f"experiments: {overlay}") - {"x11"} == panels


@pytest.mark.slow
@pytest.mark.parametrize("name", ["grid_cuts", "appendices"])
def test_the_settings_that_no_panel_of_an_analysis_names_leave_their_tables_alone(
    settings_of, name
):
    settings, manifest = settings_of("theory", "smoke").measure, catalogue.manifest("theory")
    (analysis,) = (analysis for analysis in manifest.analyses if analysis.name == name)
    panels = [panel for panel in manifest.panels if set(panel.tables) <= set(analysis.tables)]
    named = {name.removeprefix("measure.") for panel in panels for name in panel.settings}
    others = {name: nudged(value) for name, value in settings if name not in named}
    measure = getattr(import_module(catalogue.module("theory", analysis.module)), name)
    tables, moved = (measure(s, {}, []) for s in (settings, settings.model_copy(update=others)))
    drawn = {name for panel in panels for name in panel.tables}
    changed = {name for name in tables if not tables[name].equals(moved[name])}
    assert changed and not changed & drawn


def nudged(value):
    if isinstance(value, int):
        return value - 1
    return 2 * value if isinstance(value, float) else [nudged(item) for item in value]
