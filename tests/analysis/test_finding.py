from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from neuropriors import measure, predict
from neuropriors.analysis import forecast
from neuropriors.errors import InputError
from neuropriors.theory import mixing

XY, PURE = ["x", "y"], [(1, 0), (0, -1)]
OPTIMAL = [*PURE, (-1, 1)]  # on the triangle


def theory(trials, counts, **options):
    return measure(trials, XY, counts, **options).theory


@pytest.mark.parametrize(
    ("design", "weights", "finding"),
    [
        ("triangle", OPTIMAL, "as predicted"),
        ("triangle", PURE, "more modular"),
        ("triangle", [*PURE, (1, 1)], "other signs"),
        ("triangle", [*PURE, (1, -1)], "other signs"),
        ("triangle", [(-1, 1)], "more mixed"),
        ("band", [*PURE, (1, -1)], "as predicted"),
        ("band", [*PURE, (-1, 1)], "as predicted"),
        ("full", PURE, "as predicted"),
        ("full", [(1, 1), (1, -1)], "more mixed"),
    ],
)
def test_the_finding(record, design, weights, finding):
    found = theory(*record(design, weights))
    assert found["finding"] == finding
    assert found["gap_interval"][0] <= found["gap"] <= found["gap_interval"][1]
    assert ("merged units" in found["summary"]) is (finding != "as predicted")


def test_strong_neurons_are_expected_to_score_from_equal_sharing_to_sharing_by_energy(
    record, designs
):
    energy = (mixing(designs.triangle / designs.triangle.std(ddof=0)).code.encoder ** 2).sum(axis=1)
    by_energy = 1 - energy.min() / energy.sum()  # the weakest direction is the evenly mixed one
    found = theory(*record("triangle", OPTIMAL, modulation=50))
    assert found["expected"] == approx((2 / 3, by_energy), abs=0.02)
    assert found["direction"]["predicted"] == 25


@pytest.mark.slow
@pytest.mark.parametrize("design", ["triangle", "band"])
def test_many_weak_optimal_neurons_are_not_held_against_the_theory(record, design):
    found = theory(*record(design, OPTIMAL, each=700, repeats=10, modulation=1.5))
    assert found["finding"] in ("as predicted", "unresolved")
    assert abs(found["gap"]) < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("repeats", [10, 25])
def test_however_many_randomly_mixed_neurons_are_not_as_predicted_on_a_band(record, repeats):
    weights = np.random.default_rng(0).normal(size=(2000, 2))
    assert theory(*record("band", weights, 1, repeats, modulation=2))["finding"] != "as predicted"


def test_a_slight_gap_counts_for_nothing_in_a_large_sample(record):
    found = theory(*record("full", [*PURE * 20, (1, 1)], each=20, repeats=10, modulation=20))
    assert found["gap_interval"][1] < 0
    assert found["finding"] == "as predicted"


def test_a_half_interacting_code_is_not_as_predicted(record):
    trials, counts = record("full", PURE, each=50)
    product = ((trials.x - 1.5) * (trials.y - 1.5)).to_numpy()[:, None]
    counts[:, ::2] = np.random.default_rng(0).poisson(5 + product, (len(trials), 50))
    found = measure(trials, XY, counts)
    assert (found.additive_score, found.score) == approx((1, 0.5), abs=0.1)
    assert found.theory["finding"] == "more mixed"


def test_modular_neurons_with_curved_tuning_do_not_pass_for_mixed(record):
    found = theory(*record("triangle", PURE, each=50, curve=lambda drive: drive**4))
    assert found["finding"] == "more modular"
    assert found["direction"]["predicted"] + found["direction"]["contrary"] <= 10


@pytest.mark.parametrize("modulation", [0, 1])
def test_a_few_weak_neurons_are_unresolved(record, modulation):
    found = theory(*record("triangle", OPTIMAL, each=3, modulation=modulation))
    assert found["finding"] == "unresolved"


@pytest.mark.parametrize("design", ["full", "triangle"])
def test_neurons_that_encode_one_variable_say_nothing_of_the_theory(record, design):
    found = theory(*record(design, [(1, 0)], each=60))
    assert found["finding"] == "unresolved"
    assert "hardly encode 'y'" in found["summary"]


def test_the_finding_ignores_units_and_the_order_of_neurons_and_variables(record):
    trials, counts = record("triangle", OPTIMAL, modulation=3)
    before = theory(trials, counts)
    after = measure(trials * [-3, 0.1], ["y", "x"], counts[:, ::-1] / 7).theory
    assert after["finding"] == before["finding"] == "as predicted"
    assert after["expected"] == approx(before["expected"], abs=0.02)
    assert after["direction"]["predicted"] == before["direction"]["predicted"]


def test_continuous_variables_and_neurons_with_their_own_trials():
    rng = np.random.default_rng(0)
    trials = pd.DataFrame(np.sort(rng.random((900, 2))), columns=XY)
    drive = np.column_stack([trials.x, 1 - trials.y, trials.y - trials.x]).repeat(30, axis=1)
    counts = rng.poisson(2 + 10 * drive).astype(float)
    counts[:450, ::2] = counts[450:, 1::2] = np.nan
    assert theory(trials, counts)["finding"] == "as predicted"


def test_categories_are_judged_on_the_score_alone():
    pairs = pd.DataFrame([*permutations("abc", 2), ("a", "a")], columns=XY)
    trials = pairs.sample(300, replace=True, random_state=0).reset_index(drop=True)
    rates = 2 + 8 * np.tile(pd.get_dummies(trials), 15)
    found = theory(trials, np.random.default_rng(0).poisson(rates))
    assert (found["alternative"]["code"], found["direction"]) == ("modular", None)
    assert found["finding"] == "more modular"


def test_a_filter_leaves_the_prediction_alone_and_another_design_changes_it(record, designs):
    trials, counts = record("full", PURE)
    options = {"where": "hard=0"}
    trials["hard"] = (trials.x > trials.y).astype(int)
    found = measure(trials, XY, counts, **options)
    assert (found.prediction["verdict"], found.theory["finding"]) == ("modular", "as predicted")
    for design in designs.triangle, predict(trials, XY, **options):
        found = measure(trials, XY, counts, design=design, **options)
        assert (found.prediction["verdict"], found.theory["finding"]) == ("mixed", "more modular")


def test_a_code_for_a_wider_range_is_scored_on_the_samples(record, designs):
    # Halving y's range quarters its variance, so the even mixture scores (3/5)^2.
    trials, counts = record("full", OPTIMAL, modulation=50)
    found = measure(trials.assign(y=trials.y / 2), XY, counts, design=designs.triangle)
    assert found.theory["expected"][0] == approx((2 + 0.36) / 3, abs=0.02)


def test_a_design_must_have_the_recordings_categories(record, designs):
    with pytest.raises(InputError, match="no trial on which 'x' is '3'"):
        theory(*record("full", PURE), categorical=["x"], design=designs.full.query("x < 3"))


def test_an_undecided_design_gets_no_finding(record, monkeypatch):
    def gives_up(*design):
        found = mixing(*design)
        return replace(found, prediction=replace(found.prediction, verdict="undecided"))

    monkeypatch.setattr(forecast, "mixing", gives_up)
    found = theory(*record("full", PURE, each=5))
    assert (found["finding"], found["expected"]) == (None, None)
