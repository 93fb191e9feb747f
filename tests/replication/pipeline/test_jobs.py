"""What each job reads, and what is in its spec."""

import os
from dataclasses import replace
from pathlib import Path

import pytest

from neuropriors.errors import InputError
from neuropriors.replication.pipeline import catalogue, jobs


def test_one_panel_needs_only_its_own_tables(plan_of):
    needed = {job.outputs[0] for job in jobs.panel(plan_of(), "range", "fig2a").lineage()}
    assert needed == {
        "results/smoke/data/what-where/data.npz",
        "results/smoke/tables/what-where/distributions.parquet",
        "results/smoke/panels/range/fig2a.png",
    }


def test_a_setting_moves_the_specs_of_its_stage_and_of_all_after_it(plan_of):
    def specs(overlay):
        plan = plan_of(f"experiments: {overlay}")
        return {job.stage: job.spec for job in jobs.panel(plan, "range", "fig1c").lineage()}

    usual, other = specs("{}"), specs("{linear-autoencoder: {smoke: {train: {lr: 0.5}}}}")
    assert {stage for stage in usual if usual[stage] != other[stage]} == {
        "train",
        "measure",
        "panel",
    }
    assert specs("{what-where: {smoke: {train: {lr: 0.5}}}}") == usual


def test_the_content_of_a_users_table_is_in_the_spec_whatever_its_date(plan_of):
    def spec(text):
        Path("my counts.csv").write_text(text)
        os.utime("my counts.csv", (0, 0))
        plan = plan_of("experiments: {what-where: {smoke: {data: {counts: my counts.csv}}}}")
        return jobs.data(plan, "", "what-where").spec

    assert spec("what,where,count\n1,1,2\n") != spec("what,where,count\n1,1,3\n")


@pytest.mark.parametrize(
    ("stage", "wildcards", "message"),
    [
        (jobs.panel, ("range", "FIG2B"), "mean 'range/fig2b'"),
        (jobs.figure, ("range", "fig 2"), "mean 'range/fig2'"),
        (jobs.data, ("", "subspace-bias"), "subspace-bias has no data.py"),
        (jobs.verdicts, ("whatwhere",), "mean 'what-where'"),
        (jobs.sweep, ("energy",), "no sweep 'energy'"),
    ],
)
def test_a_target_that_does_not_exist_is_named(plan_of, stage, wildcards, message):
    with pytest.raises(InputError, match=message):
        stage(plan_of(), *wildcards)


def test_a_panel_that_needs_a_users_file_is_in_its_figure_only_with_it(plan_of, monkeypatch):
    manifest = catalogue.manifest("what-where")
    panels = manifest.panels | {"fig2a": replace(manifest.panels["fig2a"], files=("mine.*",))}
    monkeypatch.setattr(
        catalogue.module("what-where", "MANIFEST"), replace(manifest, panels=panels)
    )

    def shown():
        return {
            Path(path).stem for path in jobs.figure(plan_of(), "range", "fig2").inputs["panels"]
        }

    without = shown()
    Path("data").mkdir()
    Path("data/mine.csv").touch()
    assert shown() - without == {"fig2a"}
