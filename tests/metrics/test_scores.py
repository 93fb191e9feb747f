"""Scores of populations whose truth is known, and differences between them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.signal import lfilter

from neuropriors.errors import InputError
from neuropriors.metrics import cinfom, tuning_modularity
from neuropriors.metrics.estimator import (
    Session,
    Variable,
    change_p_value,
    compare,
    fit_tuning,
    summarise,
)
from neuropriors.metrics.recorded import recorded_cinfom

A, B = 2.0 * np.random.default_rng(0).permutation([(0, 0), (0, 1), (1, 0), (1, 1)] * 50).T - 1
TASK = {"a": A, "b": B}


def code(shares):
    """Neurons of unit variance, with these shares of it from a."""
    return np.outer(A, np.sqrt(shares)) + np.outer(B, np.sqrt(1 - np.asarray(shares)))


def noisy(shares, seed=0, noise=1.0, **labels):
    activity = code(shares) + noise * np.random.default_rng(seed).normal(size=(200, len(shares)))
    return fit_tuning(Session(activity, TASK), **labels)


def split(tuning, labels):
    return [(label, tuning.take(labels == label)) for label in sorted(set(labels))]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_exact_neurons_score_their_mean_squared_selectivity(shares):
    found = summarise(fit_tuning(Session(code(shares) * np.arange(1, len(shares) + 1) ** 3, TASK)))
    assert found.score == approx(np.mean((2 * np.array(shares) - 1) ** 2), abs=1e-6)
    assert found.variable_shares["a"] == approx(np.mean(shares), abs=0.01)


def test_an_interaction_is_mixed_and_has_no_main_effect():
    found = tuning_modularity(np.column_stack([A, B, A + B, A * B]), pd.DataFrame(TASK))
    assert (found.score, found.additive_score) == approx((1 / 2, 2 / 3))
    assert found.summary.interaction_share == approx(1 / 4, abs=0.01)


def test_three_variables_keep_the_scale():
    sources = 2 * np.indices((2, 2, 2, 2)).reshape(4, -1).T[:, :3] - 1
    a, b, c = sources.T
    neurons = [a, a + b, a * b, a + b + c, a * b * c]
    scores = [tuning_modularity(each, sources).score for each in neurons]
    assert scores == approx([1, 1 / 4, 1 / 4, 0, 0])


def test_evenly_mixed_means_equal_variance_over_levels_however_rare_some_are():
    rng = np.random.default_rng(0)
    sources = np.column_stack([rng.random(400) < 0.1, rng.random(400) < 0.5]).astype(int)
    found = tuning_modularity(sources @ [[1, 1], [1, -1]], sources)
    assert found.score == approx(0, abs=1e-6)
    assert found.tuning.tuning_curves("source 0")[1][0] == approx(
        sources[:, 1].mean() + np.array([0, 1])
    )


def test_a_correlated_continuous_variable_earns_nothing():
    rng = np.random.default_rng(0)
    sources = rng.multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 500)
    activity = np.tile(np.tanh(sources), 15) + 0.3 * rng.normal(size=(500, 30))
    assert tuning_modularity(activity, sources).score > 0.97


def test_neurons_that_follow_a_covariate_along_a_curve_get_no_score():
    rng = np.random.default_rng(0)
    speed = np.exp(A + 0.6 * rng.normal(size=200))
    activity = np.outer(speed / (speed + 1), rng.normal(0, 4, 60)) + rng.normal(size=(200, 60))
    assert tuning_modularity(activity, pd.DataFrame(TASK)).score > 0.9
    assert tuning_modularity(activity, pd.DataFrame(TASK), covariates=speed).score is None


def test_noise_too_loud_to_show_any_one_neuron_does_not_bias_the_score():
    for shares, truth in (([0, 1], 1), ([0.25, 0.75], 0.25), ([0.5, 0.5], 0)):
        found = summarise(noisy(shares * 500, noise=5))
        assert found.score == approx(truth, abs=0.08)


def unit_curves(rng, levels, neurons):
    curves = rng.normal(size=(levels, neurons))
    return (curves - curves.mean(axis=0)) / curves.std(axis=0)


@pytest.mark.parametrize(("levels", "trials"), [(13, 260), (24, 480), (120, 480)])
def test_numbers_that_are_labels_score_as_categories_do(levels, trials):
    rng = np.random.default_rng(0)
    image, cue = np.divmod(rng.permutation(trials) % (2 * levels), 2)
    activity = (
        unit_curves(rng, levels, 12)[image] + 2 * cue[:, None] + rng.normal(size=(trials, 12))
    )
    numbered = tuning_modularity(activity, pd.DataFrame({"image": image, "cue": cue}))
    named = tuning_modularity(activity, pd.DataFrame({"image": image.astype(str), "cue": cue}))
    assert numbered.score == approx(0, abs=0.05) and numbered.tuning.too_fine == ["image"]
    assert numbered.interval == approx(named.interval, abs=1e-4)


def test_labels_are_recognised_in_samples_of_time():
    rng = np.random.default_rng(0)
    image, cue = rng.integers(30, size=300).repeat(4), rng.integers(2, size=200).repeat(6)
    noise = lfilter([0.7], [1, -0.7], rng.normal(size=(1200, 20)), axis=0)
    activity = unit_curves(rng, 30, 20)[image] + 2 * cue[:, None] + noise
    assert tuning_modularity(activity, np.column_stack([image, cue])).score == approx(0, abs=0.05)


@pytest.mark.parametrize(("periods", "is_finer"), [(1, False), (6, True)])
def test_a_curve_gets_more_detail_only_if_the_tuning_has_it(periods, is_finer):
    rng = np.random.default_rng(0)
    x, y = rng.random((2, 1000, 1))
    activity = np.sqrt(2) * np.cos(2 * np.pi * (periods * x + rng.random(20))) + np.sqrt(12) * y
    found = tuning_modularity(activity + rng.normal(size=activity.shape), np.hstack([x, y]))
    assert found.score == approx(0, abs=0.05)
    assert [basis.detail > 1 for basis in found.tuning.terms.bases] == [is_finer, False]


def test_neurons_that_follow_a_numbered_covariate_get_no_score():
    rng = np.random.default_rng(0)
    label = 2 * rng.integers(15, size=200) + (A + rng.normal(size=200) > 0)
    activity = np.outer(label % 2, rng.normal(0, 2, 30)) + rng.normal(size=(200, 30))
    assert tuning_modularity(activity, pd.DataFrame(TASK)).score > 0.9
    assert tuning_modularity(activity, pd.DataFrame(TASK), covariates=label).score is None


def test_tuning_that_no_curve_can_hold_is_refused():
    rng = np.random.default_rng(0)
    image, cue = np.divmod(rng.permutation(2400) % 1200, 2)
    activity = unit_curves(rng, 600, 8)[image] + rng.normal(size=(2400, 8))
    with pytest.raises(InputError, match="finer"):
        tuning_modularity(activity, np.column_stack([image, cue]))


def too_many_conditions(shares):
    """Pure neurons on a 20 x 20 grid, but for these shares of interaction."""
    rng, shares = np.random.default_rng(0), np.array(shares)
    conditions = rng.permutation(2400) % 400
    sources = np.column_stack(np.divmod(conditions, 20))
    pure = np.hstack([unit_curves(rng, 20, len(shares) // 2)[levels] for levels in sources.T])
    joint = rng.normal(size=(20, 20, len(shares)))
    joint = stats.zscore(stats.zscore(joint, axis=0), axis=1).reshape(400, -1)[conditions]
    rates = np.sqrt(1 - shares) * pure + np.sqrt(shares) * joint
    return tuning_modularity(rates + rng.normal(size=rates.shape), sources.astype(str))


@pytest.mark.parametrize("share", [0, 0.1, 0.25])
def test_interactions_that_are_too_many_to_fit_still_count_as_mixing(share):
    found = too_many_conditions([share] * 20)
    assert not found.tuning.terms.interactions
    assert (found.score, found.additive_score) == approx(((1 - share) ** 2, 1), abs=0.05)


def test_the_interval_holds_wherever_unfitted_interactions_lie():
    low, high = too_many_conditions([0, 0, 0, 0, 1] * 4).interval
    assert low < 0.8 < high


def test_mostly_unfitted_interactions_leave_only_the_additive_score():
    found = too_many_conditions([0.6] * 20)
    assert found.score is None and "interactions" in found.summary.reason
    assert found.additive_score == approx(1, abs=0.05)


def test_fine_interactions_of_continuous_variables_count_as_mixing():
    rng = np.random.default_rng(0)
    x, y = rng.random((2, 2000, 1))
    checks = 2 * np.cos(2 * np.pi * (3 * np.array([x, y]) + rng.random((2, 1, 20)))).prod(axis=0)
    activity = np.sqrt(12 * 0.85) * x + np.sqrt(0.15) * checks + 0.5 * rng.normal(size=(2000, 20))
    found = tuning_modularity(activity, np.hstack([x, y]))
    assert found.score == approx(0.85**2, abs=0.1)
    assert found.summary.interaction_share == approx(0.15, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize(("levels", "is_fitted"), [(100, True), (200, False)])
def test_many_labels_times_a_gain_are_partly_mixed(levels, is_fitted):
    rng = np.random.default_rng(0)
    x, labels = rng.random((2000, 1)), rng.permutation(2000) % levels
    found = tuning_modularity(unit_curves(rng, levels, 8)[labels] * x, np.column_stack([labels, x]))
    # A quarter of the variance is interaction, so the labels have 7 parts in 8.
    # Where it is not fitted, three bins of the gain show eight ninths of it.
    assert found.score == approx(0.75**2 if is_fitted else (1 + 8 / 27) ** -2, abs=0.05)
    assert found.interval[0] < 0.75**2 < found.interval[1]


def test_untuned_neurons_add_nothing_although_few_trials_measure_their_noise():
    rng = np.random.default_rng(0)
    a, b = np.divmod(rng.permutation(50) % 25, 5)
    noise = Session(rng.normal(size=(50, 4000)), {"a": a, "b": b})
    # A clearly tuned neuron adds 1. A first-order allowance for the noise's error leaves 0.007.
    assert fit_tuning(noise).products[:, 0].sum(axis=(1, 2)).mean() == approx(0, abs=0.004)


def test_two_trials_a_condition_in_a_correlated_design_do_not_bias_the_score():
    rng, scores = np.random.default_rng(0), []
    for _ in range(4):
        a, b = np.divmod(rng.permutation(50) % 25, 5)
        b = np.where(rng.random(50) < 0.6, a, b)
        pure = np.hstack([unit_curves(rng, 5, 500)[levels] for levels in (a, b)])
        found = fit_tuning(Session(0.7 * pure + rng.normal(size=pure.shape), {"a": a, "b": b}))
        scores.append(summarise(found).score)
        assert (found.samples == 50).all()
    assert np.mean(scores) == approx(1, abs=0.05)


@pytest.mark.parametrize("trials", [[7] * 30, range(30), np.c_[50:53], np.c_[0:200:50]])
def test_artefacts_are_clipped_and_counted(trials):
    clean = code([0, 1] * 15) + np.random.default_rng(0).normal(size=(200, 30))
    spoiled = clean.copy()
    spoiled[trials, range(30)] += 1000
    before, after = (tuning_modularity(each, pd.DataFrame(TASK)) for each in (clean, spoiled))
    assert after.used.all() and after.score == approx(before.score, abs=0.03)
    assert after.to_frame().artefacts.tolist() == (spoiled != clean).sum(axis=0).tolist()
    assert not before.tuning.artefacts.any()


def test_a_huge_response_to_a_rare_level_is_no_artefact():
    cue = np.where(np.arange(200) % 70 == 9, 2, A)
    activity = 1000 * (cue == 2)[:, None] + np.random.default_rng(0).normal(size=(200, 10))
    found = fit_tuning(Session(activity, {"cue": cue, "b": B}))
    assert found.is_tuned.all() and not found.artefacts.any()


def test_a_rare_levels_unequal_responses_all_stay():
    cue = np.where(np.arange(200) % 100 == 9, 2, A)
    activity = np.random.default_rng(0).normal(size=(200, 10))
    activity[cue == 2] += [[100], [400]]
    assert not fit_tuning(Session(activity, {"cue": cue, "b": B})).artefacts.any()


def test_transients_that_recur_are_no_artefacts_however_sparse():
    rng = np.random.default_rng(0)
    events = 50.0 * (np.arange(3000) % 700 == 50)[:, None]
    activity = lfilter([1], [1, -0.5], events, axis=0) + rng.normal(size=(3000, 5))
    assert not tuning_modularity(activity, rng.random((3000, 2))).tuning.artefacts.any()


def test_one_strong_variable_raises_the_score_but_not_the_segregation():
    found = summarise(noisy([0.9] * 60))
    assert found.interval[0] < 0.64 < found.interval[1] and found.segregation < 0.05
    assert found.rotated_p > 0.2
    assert summarise(noisy([0, 1] * 30)).segregation > 0.97
    assert summarise(noisy([1] * 60)).segregation is None


def test_a_modular_code_beats_rotation_and_a_rotated_one_does_not():
    angles = np.linspace(0, np.pi, 60, endpoint=False)
    modular = summarise(noisy([0, 1] * 30))
    rotated = np.outer(A, np.cos(angles)) + np.outer(B, np.sin(angles))
    assert modular.rotated == approx(0.5, abs=0.03)  # the mean square of a cosine
    assert modular.rotated_p < 1e-6
    assert summarise(fit_tuning(Session(rotated, TASK))).rotated_p == approx(0.5, abs=0.2)


def test_few_neurons_give_a_wide_interval_and_one_gives_no_score():
    assert summarise(noisy([0, 1] * 50, noise=0.01)).interval == approx((0.97, 1), abs=0.002)
    assert summarise(noisy([0, 1], noise=0.01)).interval[0] < 0.2
    alone = summarise(noisy([1]))
    assert alone.score is None and "whole scale" in alone.reason


def test_animals_and_not_their_sessions_are_the_unit_of_replication():
    shares, sessions = [0, 1] * 20 + [0.5] * 20 + [0, 0.5] * 20, np.arange(100) // 5
    labels = [{}, {"sessions": sessions}, {"sessions": sessions, "animals": sessions // 4}]
    widths = [np.diff(summarise(noisy(shares, **each)).interval)[0] for each in labels]
    assert widths[0] * 1.3 < widths[1] < widths[2] / 1.3


def test_noise_that_neurons_share_widens_the_interval():
    rng = np.random.default_rng(0)
    own, shared = rng.normal(size=(200, 200)), rng.normal(size=(200, 1))
    one, other = (
        np.diff(summarise(fit_tuning(Session(code([0.8] * 200) + noise, TASK))).interval)
        for noise in (own, 0.7 * (own + shared))
    )
    assert other > 3 * one


def test_groups_are_compared_with_a_correction_for_their_number():
    tuning = noisy([0, 1] * 15 + [0.2, 0.8] * 15 + [0, 1] * 15)
    groups = {k: summarise(each) for k, each in split(tuning, np.repeat(list("xyz"), 30))}
    differing, alike, _ = compare(groups)
    assert differing.names == ("x", "y") and not differing.paired
    assert differing.interval[0] < 0.64 < differing.interval[1] and differing.p_value < 1e-6
    assert alike.p_value > 0.5
    assert differing.p_value == approx(3 * compare(groups, [("x", "y")])[0].p_value)


def test_groups_from_one_session_each_are_not_replicated():
    labels = np.repeat(["x", "y"], 20)
    groups = split(noisy([0, 1] * 20, sessions=labels), labels)
    assert not compare({name: summarise(each) for name, each in groups})[0].replicated


def test_pairing_finds_a_small_change_in_neurons_that_differ_widely():
    before = np.linspace(0, 1, 80)
    first = summarise(noisy(before, noise=0.2))
    same, others = (
        summarise(noisy(0.05 + 0.9 * before, seed=1, noise=0.2, neurons=np.arange(80) + offset))
        for offset in (0, 80)
    )
    paired, unpaired = (compare({"one": first, "two": each})[0] for each in (same, others))
    assert paired.paired and paired.p_value < 0.01 < unpaired.p_value


def test_a_change_over_windows_is_found_and_none_is_invented():
    steady = [summarise(noisy([0, 0.5, 1] * 20, seed), tests=6) for seed in range(6)]
    changed = summarise(noisy([0.3, 0.5, 1] * 20), tests=6)
    assert change_p_value(steady) > 0.05 > change_p_value([*steady[1:], changed])
    assert change_p_value(steady[:1]) is None
    assert steady[0].interval[0] < summarise(noisy([0, 0.5, 1] * 20)).interval[0]


def test_data_frames_of_any_type_name_the_neuron_table():
    sources = pd.DataFrame({"side": pd.Categorical(A), "cue": np.where(B > 0, "go", "stop")})
    sources.loc[0, "side"], sources.loc[1, "cue"] = None, None
    activity = pd.DataFrame({"n1": 3 * A, "n2": -B, "dead": 0.0})
    table = tuning_modularity(activity, sources).to_frame().set_index("neuron")
    assert table.preferred.tolist()[:2] == ["side", "cue"] and table.status["dead"] == "constant"
    assert table.trials.tolist() == [198] * 3
    assert (table.weight_side["n1"], table.weight_cue["n2"]) == approx((1, 1), abs=0.02)


def test_cinfom_of_a_recording_is_the_papers_and_shuffling_lowers_it():
    activity = code([0, 1] * 4) + 0.3 * np.random.default_rng(0).normal(size=(200, 8))
    observed, shuffled = recorded_cinfom(activity, pd.DataFrame(TASK)).scores()
    assert observed == approx(cinfom(activity, pd.DataFrame(TASK)).score, abs=0.02)
    assert shuffled < observed - 0.2


def test_cinfom_that_cannot_be_computed_is_refused_and_is_not_zero():
    nearly_unique = np.append(np.arange(199), B.tolist().index(B[-1]))
    with pytest.raises(InputError, match="conditions that repeat"):
        recorded_cinfom(code([0, 1]), np.column_stack([nearly_unique, B]))


@pytest.fixture
def open_field(shared):
    recorded = np.load(shared / "data/neural/open_field.npz")
    dx, dy = np.gradient(recorded["xy_cm"], axis=0).T
    heading = Variable(np.arctan2(dy, dx), period=2 * np.pi)
    return recorded["counts"], {"place": recorded["xy_cm"], "heading": heading}


@pytest.mark.slow
def test_a_rats_place_cells_are_scored_but_not_once_shifted_against_its_path(open_field):
    counts, variables = open_field
    found = fit_tuning(Session(counts, variables))
    assert found.is_tuned.sum() > 40 and summarise(found).variable_shares["place"] > 0.8
    for shift in (1000, 2500, 4000):
        shifted = Session(np.roll(counts, shift, axis=0), variables)
        assert summarise(fit_tuning(shifted)).score is None
    with pytest.raises(ValueError, match="contradicts"):
        fit_tuning(shifted, order="interleaved")


@pytest.mark.slow
def test_pure_place_and_heading_cells_on_a_real_path_are_modular(open_field):
    rng, (xy, heading) = np.random.default_rng(0), open_field[1].values()
    fields = np.exp(-((xy[:, None] - rng.choice(xy, 20)) ** 2).sum(axis=2) / 200)
    directions = np.exp(2 * np.cos(heading.values[:, None] - rng.uniform(0, 7, 20)) - 2)
    counts = rng.poisson(0.1 + 2 * np.hstack([fields, directions]))
    assert summarise(fit_tuning(Session(counts, open_field[1]))).score > 0.95


def test_inferotemporal_cortex_is_tuned_after_the_stimulus_and_not_before(shared):
    recorded = np.load(shared / "data/neural/it_cortex.npz")
    sources = pd.DataFrame({name: recorded[name] for name in ("object", "position")})
    after, before = (
        tuning_modularity(recorded[key], sources, interleaved=True)
        for key in ("counts", "baseline")
    )
    assert after.used.sum() == approx(114, rel=0.1)  # as many as a permutation test finds
    assert before.score is None
