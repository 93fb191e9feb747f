import numpy as np
import pytest
from scipy import stats

from neuropriors.metrics.comparison import compare_groups
from neuropriors.metrics.estimate import Calibration, Estimate, estimate
from neuropriors.metrics.twins import _cosines, deconvolve


def with_error(score, error, freedom=500, bias=0.0, signal=1.0):
    margin = stats.t.ppf(0.975, freedom) * error
    return Estimate(score, (score - margin, score + margin), freedom, bias, signal)


def test_exact_neurons_of_two_kinds_get_clopper_and_pearsons_interval():
    selectivities, rng = np.repeat([1.0, 0], [6, 14]), np.random.default_rng(0)
    found = estimate(selectivities, np.zeros(20), 0, Calibration.of(None), np.inf, rng)
    assert found.interval == pytest.approx(stats.binomtest(6, 20).proportion_ci(), abs=0.015)


def test_a_mean_allows_every_truth_from_a_mixture_of_the_ends_to_identical_neurons():
    calibration = Calibration(np.array([0, 0.5, 1]), np.array([0, 0.2, 0.8]), np.zeros(3), 1)
    assert (calibration.least(0.2), calibration.greatest(0.2)) == pytest.approx((0.25, 0.5))


def test_cosines_are_those_of_the_von_mises_fisher_distribution():
    expected = stats.vonmises_fisher(np.eye(5)[0], 7).rvs(3000, random_state=0)[:, 0]
    found = _cosines(np.full(3000, 7.0), 5, np.random.default_rng(0))
    assert stats.ks_2samp(found, expected).pvalue > 0.01


def test_the_signal_of_the_luckiest_neurons_is_shrunk_to_the_truth():
    observed = np.random.default_rng(0).noncentral_chisquare(15, 20, 2000)
    lucky = observed > 45
    signal = deconvolve(observed, np.full(2000, 15), np.full(2000, 1e6))
    assert observed[lucky].mean() - 15 > 35
    assert signal.expected[lucky].mean() == pytest.approx(20, abs=3)


def test_with_two_trials_a_condition_a_low_estimate_of_noise_is_not_taken_for_signal():
    observed = 63 * np.random.default_rng(0).noncentral_f(63, 64, 128, 2000)
    lucky = observed > 240
    signal = deconvolve(observed, np.full(2000, 63), np.full(2000, 64))
    assert observed[lucky].mean() - 63 > 200
    assert signal.expected[lucky].mean() == pytest.approx(128, abs=15)


def test_a_comparison_is_a_t_test_with_bonferronis_correction():
    groups = {"a": with_error(0.3, 0.05), "b": with_error(0.5, 0.05), "c": with_error(0.31, 0.05)}
    found = compare_groups(groups | {"untuned": None})
    assert [each.groups for each in found] == [("b", "c"), ("b", "a"), ("c", "a")]
    error = 0.05 * np.sqrt(2)
    assert found[1].p_value == pytest.approx(6 * stats.t.sf(0.2 / error, 1000), rel=0.02)
    assert found[1].interval == pytest.approx(
        stats.t.interval(1 - 0.05 / 3, 1000, 0.2, error), abs=0.01
    )


@pytest.mark.parametrize(
    ("signal", "bias", "could"), [(3, 0.3, True), (1, 0.3, False), (3, 0, False)]
)
def test_unequal_signal_could_explain_only_a_difference_within_its_bias(signal, bias, could):
    groups = {"a": with_error(0.7, 0.03, signal=signal), "b": with_error(0.4, 0.03, bias=bias)}
    assert compare_groups(groups)[0].signal_could_explain is could
