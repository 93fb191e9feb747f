from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from neuropriors import measure, predict
from neuropriors.analysis import forecast
from neuropriors.cli.main import main
from neuropriors.errors import InputError

GRID = pd.DataFrame(np.indices((4, 4)).reshape(2, -1).T, columns=["x", "y"])
TRIANGLE = GRID[GRID.x <= GRID.y]


def power(trials=TRIANGLE, neurons=(30,), repeats=(20,), **options):
    found = predict(
        trials, ["x", "y"], power=True, power_neurons=neurons, power_trials=repeats, **options
    )
    return [size["power"] for size in found.power]


def pilot(modulation):
    rng = np.random.default_rng(0)
    trials = GRID.sample(640, replace=True, random_state=0).reset_index(drop=True)
    counts = rng.poisson(2 + modulation * np.tile(trials / 3, 30))
    return measure(trials, ["x", "y"], counts)


@pytest.mark.slow
def test_power_rises_with_neurons_trials_signal_and_the_share_that_is_tuned():
    neither, more_trials, more_neurons, both = power(neurons=[15, 100], repeats=[5, 30])
    assert neither <= min(more_trials, more_neurons) <= max(more_trials, more_neurons) < 0.8 < both
    size = {"neurons": [100], "repeats": [30]}
    assert max(power(**size, modulation=0.7) + power(**size, tuned=0.1)) < 0.5


@pytest.mark.slow
def test_power_is_for_the_suggested_design():
    options = {"neurons": [20], "repeats": [30], "modulation": 9}
    cut = predict(GRID, ["x", "y"], suggest=True, towards="mixed")
    rest = GRID[[row not in cut.removals for row in GRID.to_dict("records")]]
    suggested = power(GRID, suggest=True, towards="mixed", **options)
    assert suggested == power(rest, **options) != power(GRID, **options)


@pytest.mark.slow
def test_two_tasks_get_their_own_power_and_that_of_their_difference():
    tasks = pd.concat([GRID.assign(task="full"), TRIANGLE.assign(task="cut")])
    sizes = {"power_neurons": [4, 300], "power_trials": [30]}
    found = predict(tasks, ["x", "y"], task="task", power=True, **sizes)
    assert [each.verdict for each in found.tasks.values()] == ["mixed", "modular"]
    for each in found, *found.tasks.values():
        assert [size["power"] for size in each.power] == pytest.approx([0, 1], abs=0.15)


@pytest.mark.slow
def test_a_pilot_gives_the_power_of_the_signal_that_it_has(tmp_path):
    found = pilot(1.5)
    found.neuron_table().to_csv(tmp_path / "neurons.csv", index=False)
    from_pilot = power(GRID, [60], [20], pilot=found)
    assert 0.15 < from_pilot[0] < 0.9
    assert from_pilot == pytest.approx(power(GRID, [60], [20], modulation=1.5), abs=0.15)
    assert from_pilot == pytest.approx(power(GRID, [60], [20], pilot=tmp_path), abs=0.1)


def test_a_pilot_with_no_tuned_neurons_is_refused():
    with pytest.raises(InputError, match="None of the pilot's 60 neurons is detectably tuned"):
        power(pilot=pilot(0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"neurons": range(10, 21)}, "1 to 10 numbers"),
        ({"neurons": [10**6]}, "2 to 2,000"),
        ({"repeats": [1]}, "2 to 1,000"),
        ({"repeats": [2.5]}, "whole numbers"),
        ({"seed": -1}, "0 or more"),
        ({"tuned": 50}, "up to 1,"),
        ({"modulation": float("nan")}, "above 0"),
        ({"pilot": GRID}, "needs a measurement"),
        ({"pilot": "nowhere", "baseline": 3}, "sets the signal"),
        ({"trials": TRIANGLE.assign(x=np.arange(10) ** 2)}, "determined by the other"),
        (
            {"trials": pd.DataFrame({"x": range(1500), "y": np.arange(1500) % 2})},
            "1,000 conditions",
        ),
    ],
)
def test_bad_input_is_refused_with_the_reason(options, message):
    with pytest.raises(InputError, match=message):
        power(**options)


def test_an_undecided_design_has_no_power(monkeypatch):
    solve = forecast.mixing

    def gives_up(*design):
        found = solve(*design)
        return replace(found, prediction=replace(found.prediction, verdict="undecided"))

    monkeypatch.setattr(forecast, "mixing", gives_up)
    with pytest.raises(InputError, match="undecided"):
        power(GRID)


@pytest.mark.slow
def test_the_command_prints_and_draws_the_power_with_no_bar_off_a_terminal(tmp_path, capsys):
    GRID.to_csv(tmp_path / "grid.csv", index=False)
    command = ["predict", str(tmp_path / "grid.csv"), "--vars", "x", "y", "--power-neurons", "150"]
    assert main(command) == 2
    assert "add --power" in capsys.readouterr().err
    command += ["--power", "--power-trials", "25", "--plot", str(tmp_path / "power.svg")]
    assert main(command) == 0
    out, err = capsys.readouterr()
    assert "150 neurons with 25 trials" in out and not err
    assert "neurons recorded" in (tmp_path / "power.svg").read_text()
