"""Which panels say that they are not at the papers' scale."""

import shlex

import pytest

from neuropriors.replication.pipeline import catalogue, origins
from neuropriors.replication.pipeline.stages.experiment import called


@pytest.fixture
def stamped(plan_of):
    def ids(preset, overlay="{}"):
        plan = plan_of(overlay, preset)
        return {p.id for p in catalogue.panels(plan.config.chosen) if origins.caveat(plan, p)}

    return ids


@pytest.mark.parametrize(
    ("preset", "overlay", "departs"),
    [
        ("paper", "experiments: {what-where: {paper: {seeds: 1}}}", True),
        ("gpu", "experiments: {qlae: {gpu: {seeds: 1}}}", True),
        ("paper", "experiments: {qlae: {gpu: {seeds: 1}}}", False),
        ("mine", "presets: {mine: {extends: paper}}", False),
        ("quick", "{}", True),
    ],
)
def test_a_run_has_a_caveat_if_any_setting_is_not_the_papers(plan_of, preset, overlay, departs):
    assert bool(origins.caveat(plan_of(overlay, preset))) == departs


def test_a_panels_command_has_just_the_overlays_that_reach_it(plan_of):
    plan = plan_of("experiments: {what-where: {quick: {seeds: 1}, paper: {seeds: 3}}}", "paper")
    panels = {panel.id: panel for panel in catalogue.panels(plan.config.chosen)}
    ours, other = (shlex.split(origins.command(plan, panels[id])) for id in ("fig2b", "fig1a"))
    assert ours[-2:] == ["--config", 'experiments={"what-where": {"paper": {"seeds": 3}}}']
    assert other[2:] == ["results/paper/panels/range/fig1a.png", "--cores", "all"]


def test_only_the_panels_whose_settings_differ_are_stamped(stamped):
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
def test_an_overlay_stamps_the_panels_that_it_reaches(stamped, overlay, panels):
    assert stamped("paper", f"experiments: {overlay}") - {"x11"} == panels


@pytest.mark.slow
@pytest.mark.parametrize("name", ["grid_cuts", "appendices"])
def test_the_settings_that_no_panel_of_an_analysis_names_leave_their_tables_alone(
    settings_of, name
):
    settings, manifest = settings_of("theory", "smoke").measure, catalogue.manifest("theory")
    analysis = manifest.analyses[name]
    panels = [
        panel for panel in manifest.panels.values() if set(panel.tables) <= set(analysis.tables)
    ]
    named = {name.removeprefix("measure.") for panel in panels for name in panel.settings}
    others = {name: nudged(value) for name, value in settings if name not in named}
    module, usual = catalogue.module("theory", analysis.module), settings.model_dump()
    tables, moved = (called(module, name, s, data={}, runs=[]) for s in (usual, usual | others))
    drawn = {name for panel in panels for name in panel.tables}
    changed = {name for name in tables if not tables[name].equals(moved[name])}
    assert changed and not changed & drawn


def nudged(value):
    if isinstance(value, int):
        return value + 1
    return 2 * value if isinstance(value, float) else [nudged(item) for item in value]
