"""A sweep builds each point once, and is refused before any job if it is wrong."""

import re
from pathlib import Path

import pandas as pd
import pytest

from neuropriors.errors import InputError
from neuropriors.replication.core.manifest import Score
from neuropriors.replication.pipeline.stages.draw import plot_sweep

ROOT = Path(__file__).parents[3]


@pytest.fixture
def points(plan_of):
    def plan(vary, experiment="what-where", per_job="null"):
        sweep = f"{{experiment: {experiment}, vary: {vary}}}"
        return plan_of(f"{{seeds_per_job: {per_job}, sweeps: {{s: {sweep}}}}}")

    return plan


def test_the_overlay_in_the_manual_has_three_points(plan_of):
    overlay = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/sweeps.md").read_text(), re.DOTALL)[1]
    costs = [point.settings.train.energy_cost for point in plan_of(overlay).sweeps["energy"]]
    assert costs == [0.001, 0.01, 0.1]


def test_points_share_what_their_settings_leave_alone(points):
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


def test_lists_get_distinct_folders_that_slurm_can_name(points):
    swept = points("{train.cost_falls_between: [[0.1, 0.2], [0.1, 0.25]], seeds: [1, 3]}")
    paths = {point.path() for point in swept.sweeps["s"]}
    assert len(paths) == 4
    assert all(re.fullmatch(r"[a-z0-9/=._-]+", path) for path in paths)
    assert swept.sweeps["s"][1].cells == {"train.cost_falls_between": "[0.1, 0.2]", "seeds": 3}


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
        (f"{{seeds: [999, 1000], train.steps: {[*range(1, 9)]}}}", "10,000 training jobs"),
    ],
)
def test_a_wrong_sweep_is_named(points, vary, message):
    with pytest.raises(InputError, match=message):
        points(vary, per_job=1)


def test_a_sweep_of_an_unknown_experiment_is_named(points):
    with pytest.raises(InputError, match="Did you mean 'what-where'"):
        points("{seeds: [1]}", "whatwhere")


def test_the_figure_averages_within_a_seed_and_marks_unsolved_runs():
    table = pd.DataFrame(
        [(0.1, 0, 1.0, True), (0.1, 0, 3.0, True), (0.1, 1, 4.0, True), (10, 0, 5.0, False)],
        columns=["train.lr", "seed", "score", "solved"],
    )
    (axes,) = plot_sweep(table, Score("scores", "score", "modularity"), ["train.lr"], "", "").axes
    curve, *_, crosses = axes.lines
    assert curve.get_xydata().tolist() == [[0.1, 3], [10, 5]]
    assert crosses.get_xydata().tolist() == [[10, 5]]
    assert axes.get_xscale() == "log"


def test_the_figure_has_a_plot_for_each_value_of_a_second_setting():
    table = pd.DataFrame({"a": [1, 2, 3] * 2, "b": ["x"] * 3 + ["[1]"] * 3, "score": range(6)})
    figure = plot_sweep(table, Score("scores", "score", "modularity"), ["b", "a"], "", "")
    drawn = {axes.get_title(): list(axes.lines[0].get_ydata()) for axes in figure.axes}
    assert drawn == {"b = x": [0, 1, 2], "b = [1]": [3, 4, 5]}
