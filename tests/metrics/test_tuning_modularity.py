import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuropriors.errors import InputError
from neuropriors.metrics import cinfom, tuning_modularity
from neuropriors.metrics.recorded_cinfom import recorded_cinfom
from neuropriors.replication.experiments.calibration.poisson import (
    balanced_trials,
    correlated_trials,
    spike_counts,
)

BALANCED = balanced_trials(5, 20)
DESIGNS = {
    "balanced": BALANCED,
    "correlated": correlated_trials(5, 20, 0.6, np.random.default_rng(0)),
    "corner cut": BALANCED[BALANCED.sum(axis=1) >= 3],
}
SMALL = correlated_trials(3, 12, 0.4, np.random.default_rng(0))


def recording(population, trials, neurons=100, modulation=4):
    return spike_counts(population, trials, neurons, 4, modulation, np.random.default_rng(1))


def small_recording():
    kinds = ["modular", "mixed", "untuned"]
    return np.hstack([recording(kind, SMALL, 4, modulation=12) for kind in kinds]).astype(float)


def everything(activity, sources):
    result = tuning_modularity(activity, sources)
    chance = recorded_cinfom(activity, sources).scores()
    return [
        result.score,
        *result.interval,
        *result.reference.values(),
        result.additive_score,
        *chance,
    ]


@pytest.mark.parametrize("design", DESIGNS)
def test_modular_and_mixed_poisson_neurons_score_at_the_ends(design):
    trials = DESIGNS[design]
    modular = tuning_modularity(recording("modular", trials), trials)
    mixed = tuning_modularity(recording("mixed", trials), trials)
    assert modular.score >= 0.9
    assert mixed.score <= 0.25
    assert modular.reference["modular"] == pytest.approx(modular.score, abs=0.05)
    assert mixed.reference["mixed"] == pytest.approx(mixed.score, abs=0.1)


def test_weakly_tuned_modular_neurons_are_freed_of_the_bias_from_selection():
    result = tuning_modularity(recording("modular", BALANCED, 300, modulation=1.2), BALANCED)
    assert result.to_frame()["selectivity"].mean() < 0.85 < 0.9 < result.score


def test_half_modular_and_half_mixed_is_within_its_interval_of_a_half():
    halves = [recording(kind, BALANCED, 50) for kind in ("modular", "mixed")]
    low, high = tuning_modularity(np.hstack(halves), BALANCED).interval
    assert 0.3 < low < 0.5 < high < 0.7


def test_variances_are_those_of_an_analysis_of_variance():
    counts = recording("mixed", BALANCED, 3)
    result = tuning_modularity(counts, BALANCED)
    cells = (counts / counts.std(axis=0)).reshape(5, 5, 20, 3)
    means, error = cells.mean(axis=2), cells.var(axis=2, ddof=1).mean(axis=(0, 1)) / 20
    expected = [means.var(axis=axis).mean(axis=0) - 4 / 5 * error for axis in (0, 1)]
    assert result.matrix == pytest.approx(np.array(expected))


@given(st.floats(0, 1))
def test_exact_activations_score_by_their_shares_of_variance(share):
    trials = balanced_trials(2, 2)
    result = tuning_modularity(trials @ np.sqrt([share, 1 - share]), trials)
    assert result.score == pytest.approx(abs(2 * share - 1), abs=1e-9)


def test_an_exact_neuron_gets_no_credit_for_a_correlated_variable():
    trials = DESIGNS["correlated"]
    result = tuning_modularity(np.sin(trials), trials)
    assert result.score == pytest.approx(1)
    assert result.to_frame()["preferred"].tolist() == ["source 0", "source 1"]


def test_a_pure_interaction_is_mixed():
    trials = balanced_trials(2, 2)
    assert tuning_modularity(trials.sum(axis=1) % 2, trials).score == pytest.approx(0, abs=1e-9)


def test_three_variables_keep_the_scale():
    rng = np.random.default_rng(0)
    trials = rng.integers(3, size=(540, 3))
    modular, mixed = np.tile(trials, 30), trials @ rng.choice([-1, 1], (3, 90)) / np.sqrt(3)
    assert tuning_modularity(rng.normal(modular), trials).score > 0.95
    assert tuning_modularity(rng.normal(mixed), trials).score < 0.05


def test_types_units_gains_row_order_and_level_names_change_nothing():
    rng, counts = np.random.default_rng(0), small_recording()
    expected, order = pytest.approx(everything(counts, SMALL)), rng.permutation(len(SMALL))
    assert everything(counts.astype(np.uint8), SMALL) == expected
    assert everything(counts * rng.lognormal(0, 3, 12) - 5, SMALL) == expected
    assert everything(counts[order], np.array(["z", "a", "m"])[SMALL[order]]) == expected


def test_the_order_of_neurons_and_of_variables_changes_nothing():
    counts, order = small_recording(), np.random.default_rng(0).permutation(12)
    counts[:20, :5] = np.nan
    first, second = (
        tuning_modularity(counts, SMALL),
        tuning_modularity(counts[:, order], SMALL[:, ::-1]),
    )
    for key in "score", "interval", "additive_interval", "reference", "kinds":
        assert getattr(second, key) == pytest.approx(getattr(first, key))
    assert second.matrix[::-1] == pytest.approx(first.matrix[:, order])
    assert tuning_modularity(counts, SMALL, seed=1).interval != first.interval


def test_evenly_mixed_means_equal_variance_over_levels_however_rare_some_are():
    trials = balanced_trials(3, 1).repeat([90, 2, 2, 40, 3, 2, 20, 2, 5], axis=0)
    neuron = np.array([0, 1, 5])[trials[:, 0]] + np.array([5, 0, 1])[trials[:, 1]]
    assert tuning_modularity(neuron, trials).score == pytest.approx(0, abs=1e-9)


def test_levels_that_no_condition_links_earn_another_variable_nothing():
    trials = np.vstack([balanced_trials(2, 2), balanced_trials(2, 2) + 2])
    assert tuning_modularity(trials**2, trials).score == pytest.approx(1)


def test_kinds_and_main_effects_of_noisy_neurons():
    a, b = BALANCED.T / 2 - 1
    means = np.repeat(np.transpose([a, a + b, b + a * b]), [10, 20, 30], axis=1)
    result = tuning_modularity(np.random.default_rng(0).normal(means), BALANCED)
    assert result.kinds == pytest.approx({"pure": 10, "additive": 20, "interacting": 30}, abs=2)
    assert result.additive_interval[0] < 40 / 60 < result.additive_interval[1]
    assert result.interval[0] < (10 + 30 * 0.5) / 60 < result.interval[1]


def test_the_rotated_reference_of_two_modular_neurons_is_the_mean_of_a_cosine():
    trials = balanced_trials(2, 2)
    rotated = tuning_modularity(trials, trials).reference["rotated"]
    assert rotated == pytest.approx(2 / np.pi, abs=0.03)


def test_a_high_score_from_one_variable_alone_is_said_to_be_that():
    counts = recording("modular", SMALL, 20, modulation=12)
    one_sided = tuning_modularity(counts[:, ::2], SMALL, interleaved=True)
    assert "None of the 10 used neurons prefer 'source 1'" in one_sided.notes[0]
    assert one_sided.reference["rotated"] > 0.85
    assert tuning_modularity(counts, SMALL).notes == ()


def test_two_neurons_that_agree_give_a_wide_interval():
    twice = recording("mixed", BALANCED, 1, modulation=30).repeat(2, axis=1)
    assert np.ptp(tuning_modularity(twice, BALANCED).interval) > 0.7


def test_sessions_that_differ_widen_the_interval():
    counts = np.hstack([recording(kind, BALANCED, 30, 10) for kind in ("modular", "mixed")])
    alike, unlike = (
        np.ptp(tuning_modularity(counts, BALANCED, sessions=sessions).interval)
        for sessions in (np.arange(60) % 6, np.arange(60) // 10)
    )
    assert alike < 0.35 < 0.8 < unlike


@pytest.mark.parametrize(("spread", "doubted"), [(0.25, True), (1, False)])
def test_a_covariate_that_the_variables_mostly_explain_is_doubted(spread, doubted):
    rng = np.random.default_rng(0)
    trials = rng.permutation(BALANCED)
    speed = trials[:, 0] + spread * rng.normal(size=len(trials))
    explained = np.corrcoef(speed, trials[:, 0])[0, 1] ** 2
    notes = tuning_modularity(recording("mixed", trials, 10), trials, covariates=speed).notes
    quoted = [int(each) for each in re.findall(r"(\d+)% of a covariate", " ".join(notes))]
    assert quoted == pytest.approx([100 * explained] if doubted else [], abs=1.5)


def test_covariates_are_taken_out_as_an_analysis_of_covariance_does():
    rng = np.random.default_rng(0)
    speed = rng.normal(BALANCED[:, :1] / 2)
    running = rng.normal(speed, size=(500, 20))
    assert tuning_modularity(running, BALANCED).score > 0.9
    assert tuning_modularity(running, BALANCED, covariates=speed).score is None
    tuned = running + BALANCED[:, 1:] / 2
    assert tuning_modularity(tuned, BALANCED).score < 0.2
    assert tuning_modularity(tuned, BALANCED, covariates=speed).score > 0.95


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"covariates": SMALL[:, 0]}, "never varies within a condition"),
        ({"covariates": np.r_[np.nan, 1:108]}, "missing or infinite"),
        ({"covariates": np.arange(108).astype(str)}, "108 different values"),
        ({"covariates": np.arange(5)}, "have 5 rows"),
        ({"sessions": [1, 2]}, "2 labels for 12 neurons"),
    ],
)
def test_bad_covariates_and_sessions_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        tuning_modularity(small_recording(), SMALL, **arguments)


def test_a_neuron_padded_with_nan_is_measured_on_its_own_trials():
    counts = small_recording()
    counts[70:, 0] = np.nan
    padded, alone = tuning_modularity(counts, SMALL), tuning_modularity(counts[:70, 0], SMALL[:70])
    assert padded.matrix[:, :1] == pytest.approx(alone.matrix)
    assert padded.to_frame()["trials"].tolist() == [70] + [108] * 11
    expected = cinfom(counts[:70, 0], SMALL[:70]).score
    assert recorded_cinfom(counts, SMALL).observed[0] == pytest.approx(expected)


def test_each_neuron_left_out_has_a_reason():
    counts, trial = recording("modular", BALANCED, 1)[:, 0], np.arange(500)
    neurons = {
        "used": counts,
        "constant": np.full(500, 0.1),
        "nearly constant": trial % 200 == 0,
        "no detectable tuning": trial % 2,
        "too few trials": np.where(BALANCED[:, 0] == 0, counts, np.nan),
    }
    table = tuning_modularity(pd.DataFrame(neurons), BALANCED).to_frame()
    assert table["status"].tolist() == list(neurons)
    assert table["selectivity"].notna().tolist() == [True, False, False, False, False]


def test_silent_and_unrecorded_neurons_get_no_score_and_no_information():
    activity = np.tile([0, np.nan], (500, 1))
    assert tuning_modularity(activity, BALANCED).score is None
    assert recorded_cinfom(activity, BALANCED).scores() == (0, 0)


def test_negative_variances_stay_in_the_table_and_selectivities_in_range():
    table = tuning_modularity(recording("modular", BALANCED, 30), BALANCED).to_frame()
    assert table["variance_source 0"].min() < 0
    assert table["selectivity"].between(0, 1).all()


def test_neurons_in_several_blocks_score_as_in_one(monkeypatch):
    expected = everything(small_recording(), SMALL)
    monkeypatch.setattr("neuropriors.metrics.responses.BLOCK", 500)
    assert everything(small_recording(), SMALL) == pytest.approx(expected)


def test_single_trials_are_refused():
    with pytest.raises(InputError, match="needs repeats"):
        tuning_modularity(np.arange(25), balanced_trials(5, 1))


def test_the_error_of_a_covariates_slope_does_not_pass_for_a_preference():
    rng = np.random.default_rng(0)
    trials = rng.permutation(BALANCED)
    speed = trials[:, :1] + 0.75 * rng.normal(size=(len(trials), 1))  # a correlation of 0.88
    activity = trials.sum(axis=1, keepdims=True) / 4 + rng.normal(size=(len(trials), 200))
    assert tuning_modularity(activity, trials, covariates=speed).interval[0] == 0
