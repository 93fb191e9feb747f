"""A sweep builds each point once, and is refused before any job if it is wrong."""

import re
from pathlib import Path

import pandas as pd
import pytest
import yaml

from neuropriors.errors import InputError
from neuropriors.replication.core.manifest import Score
from neuropriors.replication.pipeline.config import load, merged
from neuropriors.replication.pipeline.stages.sweep_figure import plot
from neuropriors.replication.pipeline.sweeps import Points

ROOT = Path(__file__).parents[3]
DEFAULTS = yaml.safe_load((ROOT / "config.yaml").read_text())


def points(vary, experiment="what-where"):
    sweep = {"experiment": experiment, "vary": yaml.safe_load(vary)}
    config, presets = load(merged(DEFAULTS, {"sweeps": {"s": sweep}}))
    return Points(config, presets["smoke"])


@pytest.mark.xdist_group("tutorial")
def test_the_overlay_in_the_docs_builds_and_a_new_value_trains_alone(project):
    page = (ROOT / "docs/sweeps.md").read_text()
    overlay = re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]
    assert len(overlay.splitlines()) == 5
    (project.root / "energy.yaml").write_text(overlay)
    target = "results/smoke/sweeps/energy.png", "--configfile", "energy.yaml"
    project.run(*target)

    results = project.root / "results/smoke"
    swept = pd.read_parquet(results / "sweeps/energy/scores.parquet")
    by_cost = dict(list(swept.groupby("train.energy_cost")))
    assert list(by_cost) == [0.001, 0.01, 0.1]
    usual = by_cost[0.01].drop(columns="train.energy_cost").reset_index(drop=True)
    pd.testing.assert_frame_equal(
        usual, pd.read_parquet(results / "tables/what-where/scores.parquet")
    )
    assert by_cost[0.1].energy.mean() < by_cost[0.001].energy.mean()

    project.edit(project.root / "energy.yaml", "[0.001,", "[1e-4, 0.001,")
    assert project.planned(*target) == {
        "sweeps/energy/train.energy_cost=0.0001/models/what-where/sweep/seeds-0-1.npz",
        "sweeps/energy/train.energy_cost=0.0001/tables/what-where/scores.parquet",
        "sweeps/energy/scores.parquet",
        "sweeps/energy.png",
    }


def test_points_share_what_their_settings_leave_alone():
    swept = points(
        "{measure.solved_below: [0.1, 0.2], recipes.steps: [7], data.corner_depths: [[2]]}"
    )
    first, second = (point.path() for point in swept.sweeps["s"])
    assert swept.of_data(first, "what-where") == swept.of_data(second, "what-where") != ""
    assert swept.of_shards(first, "what-where") == swept.of_shards(second, "what-where")
    assert "" not in swept.of_shards(first, "what-where").values()

    swept = points("{recipes.steps: [7]}")
    shards = swept.of_shards("/sweeps/s/recipes.steps=7", "what-where")
    assert shards["sweep/seeds-0-1"] == ""
    assert shards["recipes/seeds-0-1"] == "/sweeps/s/recipes.steps=7"


def test_lists_get_distinct_folders_that_slurm_can_name():
    swept = points("{train.cost_falls_between: [[0.1, 0.2], [0.1, 0.25]], seeds: [1, 3]}")
    paths = {point.path() for point in swept.sweeps["s"]}
    assert len(paths) == 4
    assert all(re.fullmatch(r"[a-z0-9/=._-]+", path) for path in paths)
    assert swept.values("s")[1] == {"train.cost_falls_between": "[0.1, 0.2]", "seeds": 3}


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ("{train.energy: [1]}", "sweeps.s.train: .* Did you mean 'energy_cost'"),
        ("{lr: [1]}", "sweeps.s: there is no setting 'lr'"),
        ("{train.lr: [0.1, fast]}", "sweeps.s.train.lr: .*'fast'"),
        ("{train.lr.peak: [1]}", "sweeps.s.train.lr: .*number"),
        ("{train.lr: 0.1}", "sweeps.s.vary.train.lr: .*list"),
        ("{train.lr: []}", "sweeps.s.vary.train.lr: .*at least 1"),
        ("{}", "sweeps.s.vary: .*at least 1"),
        ("{train.lr: [0.01, 1e-2]}", "twice"),
        ("{device: [cpu, cuda]}", "only says where"),
        ("{data.counts: [absent.csv]}", "data.counts: .*file.*'absent.csv'"),
        (f"{{seeds: {[*range(1, 8)]}, train.steps: {[*range(1, 144)]}}}", "1,001 points"),
    ],
)
def test_a_wrong_sweep_is_named(vary, message):
    with pytest.raises(InputError, match=message):
        points(vary)


def test_a_sweep_of_an_unknown_experiment_is_named():
    with pytest.raises(InputError, match="Did you mean 'what-where'"):
        points("{seeds: [1]}", "whatwhere")


def test_the_figure_averages_within_a_seed_and_marks_unsolved_runs():
    table = pd.DataFrame(
        [(0.1, 0, 1.0, True), (0.1, 0, 3.0, True), (0.1, 1, 4.0, True), (10, 0, 5.0, False)],
        columns=["train.lr", "seed", "score", "solved"],
    )
    figure = plot(table, Score("scores", "score", "modularity"), ["train.lr"], "title", "")
    curve, crosses = figure.axes[0].lines
    assert curve.get_xydata().tolist() == [[0.1, 3], [10, 5]]
    assert crosses.get_xydata().tolist() == [[10, 5]]
    assert figure.axes[0].get_xscale() == "log"
    assert "3 of 4 runs solved" in " ".join(figure.get_supxlabel().split())


def test_the_figure_says_when_no_setting_moved_the_score():
    table = pd.DataFrame({"a": [1, 2, 1, 2], "b": ["x", "x", "[1]", "[1]"], "score": 0.5})
    figure = plot(table, Score("scores", "score", "modularity"), ["a", "b"], "title", "")
    assert [axes.get_title() for axes in figure.axes] == ["b = x", "b = [1]"]
    assert "same at every point" in " ".join(figure.get_supxlabel().split())
