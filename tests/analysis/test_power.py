import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from neuropriors import measure, predict
from neuropriors.analysis import forecast
from neuropriors.cli.main import main
from neuropriors.errors import InputError

pytestmark = pytest.mark.usefixtures("no_cinfom")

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


def test_power_rises_with_neurons_trials_signal_and_the_share_that_is_tuned():
    neither, more_trials, more_neurons, both = power(neurons=[15, 100], repeats=[9, 30])
    assert neither + 0.2 < min(more_trials, more_neurons)
    assert both > 0.9
    assert max(power(modulation=1) + power(tuned=0.3)) + 0.2 < power()[0]


def test_a_point_does_not_depend_on_the_rest_of_the_grid():
    assert power(neurons=[20, 30])[1] == power()[0]


def test_a_pilot_gives_the_power_of_the_signal_that_it_has(tmp_path):
    found = pilot(1.5)
    found.neuron_table().to_csv(tmp_path / "neurons.csv", index=False)
    from_pilot = power(GRID, [20], [12], pilot=found)
    assert 0.15 < from_pilot[0] < 0.9
    assert from_pilot == pytest.approx(power(GRID, [20], [12], modulation=1.5), abs=0.15)
    assert from_pilot == pytest.approx(power(GRID, [20], [12], pilot=tmp_path), abs=0.01)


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
        ({"pilot": GRID}, "what `measure` found"),
        ({"pilot": "nowhere", "baseline": 3}, "sets the signal"),
        ({"trials": GRID.assign(x=np.arange(16) ** 2)}, "determined by the others"),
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


def test_the_command_shows_progress_and_says_what_it_compares(tmp_path, capsys):
    GRID.to_csv(tmp_path / "grid.csv", index=False)
    command = ["predict", str(tmp_path / "grid.csv"), "--vars", "x", "y", "--power-neurons", "40"]
    assert main(command) == 2
    assert "add --power" in capsys.readouterr().err
    command += ["--power", "--power-trials", "20"]
    assert main([*command, "--plot", str(tmp_path / "power.svg")]) == 0
    out, err = capsys.readouterr()
    assert "randomly mixed" in out
    assert "reaches 0.8 at 40 neurons with 20 trials" in out
    assert "Simulating" in err
    assert "neurons recorded" in (tmp_path / "power.svg").read_text()
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["power"] == [
        {"neurons": 40, "trials": 20, "power": pytest.approx(1, abs=0.05)}
    ]
