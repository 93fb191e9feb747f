import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from neuropriors.errors import InputError
from neuropriors.metrics import cinfom, tuning_modularity
from neuropriors.metrics.recorded_cinfom import recorded_cinfom
from neuropriors.replication.calibration.poisson import (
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
    return [result.score, *result.interval, *result.reference.values(), *chance]


@pytest.mark.parametrize("design", DESIGNS)
def test_modular_and_mixed_poisson_neurons_score_at_the_ends(design):
    trials = DESIGNS[design]
    modular = tuning_modularity(recording("modular", trials), trials)
    mixed = tuning_modularity(recording("mixed", trials), trials)
    assert modular.score >= 0.9
    assert mixed.score <= 0.25
    assert modular.reference["modular"] == pytest.approx(modular.score, abs=0.05)
    assert mixed.reference["mixed"] == pytest.approx(mixed.score, abs=0.1)


def test_the_reference_falls_with_the_score_of_weakly_tuned_modular_neurons():
    result = tuning_modularity(recording("modular", BALANCED, 300, modulation=1.2), BALANCED)
    assert result.reference["modular"] < 0.9
    assert result.reference["modular"] == pytest.approx(result.score, abs=0.1)


def test_half_modular_and_half_mixed_is_within_its_interval_of_a_half():
    halves = [recording(kind, BALANCED, 50) for kind in ("modular", "mixed")]
    low, high = tuning_modularity(np.hstack(halves), BALANCED).interval
    assert 0.3 < low < 0.5 < high < 0.7


@pytest.mark.parametrize(
    "noise",
    [
        lambda rng, shape: rng.poisson(4, shape),
        lambda rng, shape: rng.poisson(0.03, shape),
        lambda rng, shape: rng.lognormal(0, 1.5, shape),
        lambda rng, shape: rng.poisson(rng.gamma(4, 1, (shape[0], 1)), shape),
    ],
    ids=["poisson", "sparse", "outliers", "shared gain"],
)
def test_untuned_populations_get_no_score(noise):
    rng, trials = np.random.default_rng(0), correlated_trials(5, 8, 0.6, np.random.default_rng(0))
    scores = [tuning_modularity(noise(rng, (200, 20)), trials).score for _ in range(100)]
    assert scores.count(None) >= 95


def test_variances_and_p_values_are_those_of_an_analysis_of_variance():
    counts = recording("mixed", BALANCED, 3)
    result = tuning_modularity(counts, BALANCED)
    cells = (counts / counts.std(axis=0)).reshape(5, 5, 20, 3)
    means, error = cells.mean(axis=2), cells.var(axis=2, ddof=1).mean(axis=(0, 1)) / 20
    expected = [means.var(axis=axis).mean(axis=0) - 4 / 5 * error for axis in (0, 1)]
    assert result.matrix == pytest.approx(np.array(expected))
    p_values = stats.f_oneway(*cells.reshape(25, 20, 3)).pvalue
    assert np.log(result.to_frame()["p_value"].to_numpy()) == pytest.approx(np.log(p_values))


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


def test_bootstrap_draws_without_a_tuned_neuron_are_skipped_and_counted():
    counts = np.hstack([recording("modular", BALANCED, 2), recording("untuned", BALANCED, 18)])
    result = tuning_modularity(counts, BALANCED)
    assert result.draws_skipped / 2000 == pytest.approx(0.9**20, abs=0.03)
    assert np.isfinite(result.interval).all()


def test_neurons_in_several_blocks_score_as_in_one(monkeypatch):
    expected = everything(small_recording(), SMALL)
    monkeypatch.setattr("neuropriors.metrics.responses.BLOCK", 500)
    assert everything(small_recording(), SMALL) == pytest.approx(expected)


def test_single_trials_are_refused():
    with pytest.raises(InputError, match="needs repeats"):
        tuning_modularity(np.arange(25), balanced_trials(5, 1))
