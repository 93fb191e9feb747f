import json
import shlex
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from neuropriors import measure
from neuropriors.analysis import forecast
from neuropriors.cli.main import main
from neuropriors.theory import mixing

GRID = pd.DataFrame(np.indices((4, 4)).reshape(2, -1).T, columns=["x", "y"])
TRIANGLE, BAND = GRID[GRID.x <= GRID.y], GRID[(GRID.x - GRID.y).abs() <= 1]
pytestmark = pytest.mark.usefixtures("no_cinfom")

PURE = [(1, 0), (0, -1)]


def recording(conditions, weights, each=25, repeats=30, modulation=5, curve=lambda drive: drive):
    """Trials in random order, and `each` Poisson neurons for each row of `weights`."""
    trials = conditions.loc[conditions.index.repeat(repeats)].sample(frac=1, random_state=0)
    drive = trials.to_numpy() @ np.repeat(weights, each, axis=0).T
    rates = 2 + modulation * curve((drive - drive.min(axis=0)) / np.ptp(drive, axis=0))
    return trials.reset_index(drop=True), np.random.default_rng(0).poisson(rates)


def theory(trials, counts, **options):
    return measure(trials, ["x", "y"], counts, **options).theory


@pytest.mark.parametrize(
    ("conditions", "weights", "verdict"),
    [
        (TRIANGLE, [*PURE, (-1, 1)], "agrees"),
        (TRIANGLE, PURE, "disagrees"),
        (TRIANGLE, [*PURE, (1, 1)], "disagrees"),
        (TRIANGLE, [*PURE, (1, -1)], "disagrees"),
        (TRIANGLE, [(-1, 1)], "disagrees"),
        (BAND, [*PURE, (1, -1)], "agrees"),
        (BAND, [*PURE, (-1, 1)], "agrees"),
        (GRID, PURE, "agrees"),
        (GRID, [(1, 1), (1, -1)], "disagrees"),
    ],
)
def test_the_verdict(conditions, weights, verdict):
    assert theory(*recording(conditions, weights))["agreement"] == verdict


def test_the_expected_range_runs_from_sharing_equally_to_sharing_by_energy():
    energy = (mixing(TRIANGLE / TRIANGLE.std(ddof=0)).code.encoder ** 2).sum(axis=1)
    by_energy = 1 - energy.min() / energy.sum()  # the weakest direction is the evenly mixed one
    found = theory(*recording(TRIANGLE, [*PURE, (-1, 1)], modulation=50))
    assert found["expected"] == pytest.approx((2 / 3, by_energy), abs=0.02)
    assert found["direction"]["predicted"] == 25


def test_weak_signal_raises_the_range_as_the_weaker_mixed_neurons_are_missed():
    assert theory(*recording(TRIANGLE, [*PURE, (-1, 1)], modulation=1.5))["expected"][1] > 0.8


def test_modular_neurons_with_curved_tuning_do_not_pass_for_mixed():
    found = theory(*recording(TRIANGLE, PURE, each=50, curve=lambda drive: drive**4))
    assert found["agreement"] == "disagrees"
    assert found["direction"]["predicted"] + found["direction"]["contrary"] <= 5


@pytest.mark.parametrize("modulation", [0, 1])
def test_a_few_weak_neurons_are_underpowered(modulation):
    found = theory(*recording(TRIANGLE, [*PURE, (-1, 1)], each=3, modulation=modulation))
    assert found["agreement"] == "underpowered"
    assert found["expected"][0] < 0.7


@pytest.mark.parametrize("conditions", [GRID, TRIANGLE])
def test_neurons_that_encode_one_variable_say_nothing_of_the_theory(conditions):
    found = theory(*recording(conditions, [(1, 0)], each=60))
    assert found["agreement"] == "underpowered"
    assert "hardly respond to 'y'" in found["summary"]


def test_the_verdict_ignores_the_order_of_trials_neurons_and_variables():
    trials, counts = recording(TRIANGLE, [*PURE, (-1, 1)], modulation=2)
    before = theory(trials, counts)
    assert theory(trials[::-1].reset_index(drop=True), counts[::-1, ::-1]) == before
    swapped = measure(trials, ["y", "x"], counts).theory
    assert swapped["expected"] == pytest.approx(before["expected"], abs=0.04)
    assert swapped["direction"]["predicted"] == before["direction"]["predicted"]


def test_neurons_with_their_own_trials_and_binned_variables_are_tested():
    rng = np.random.default_rng(0)
    trials = pd.DataFrame(np.sort(rng.random((900, 2))), columns=["x", "y"])
    drive = np.column_stack([trials.x, 1 - trials.y, trials.y - trials.x]).repeat(20, axis=1)
    counts = rng.poisson(2 + 10 * drive).astype(float)
    counts[:450, ::2] = counts[450:, 1::2] = np.nan
    assert theory(trials, counts, bins=4)["agreement"] == "agrees"


def test_categories_are_tested_on_the_score_alone():
    pairs = pd.DataFrame([*permutations("abc", 2), ("a", "a")], columns=["x", "y"])
    trials = pairs.sample(300, replace=True, random_state=0).reset_index(drop=True)
    rates = 2 + 8 * np.tile(pd.get_dummies(trials), 15)
    found = theory(trials, np.random.default_rng(0).poisson(rates))
    assert (found["alternative"]["code"], found["direction"]) == ("modular", None)
    assert found["agreement"] == "disagrees"


def test_an_undecided_design_gets_no_verdict(monkeypatch):
    def gives_up(*design):
        found = mixing(*design)
        return replace(found, prediction=replace(found.prediction, verdict="undecided"))

    monkeypatch.setattr(forecast, "mixing", gives_up)
    trials, counts = recording(GRID, PURE, each=5)
    found = measure(trials, ["x", "y"], counts)
    assert (found.theory["agreement"], found.theory["expected"]) == (None, None)
    assert found.plot_theory().axes[0].get_yticklabels()[0].get_text().endswith("no verdict")


def test_the_command_tests_each_group_and_draws_the_weights(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trials, counts = recording(TRIANGLE, [*PURE, (-1, 1), *PURE], each=20)
    trials.to_csv("trials.csv", index=False)
    np.savez("spikes.npz", counts=counts, area=np.repeat(["PFC", "V1"], [60, 40]))
    command = shlex.split("measure trials.csv --vars x y --activity spikes.npz:counts --by area")
    assert main([*command, "--json"]) == 0
    groups = json.loads(capsys.readouterr().out)["groups"]
    assert [groups[area]["theory"]["agreement"] for area in ("PFC", "V1")] == [
        "agrees",
        "disagrees",
    ]
    assert main([*command, "--out", "out"]) == 0
    assert "The theory's code would score" in capsys.readouterr().out
    assert (tmp_path / "out/theory.png").stat().st_size > 10_000
