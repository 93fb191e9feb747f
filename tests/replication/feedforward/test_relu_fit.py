import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

from neuropriors.replication.experiments.feedforward.relu_fit import relu_fit
from neuropriors.replication.experiments.shared.lattice import lattice

SOURCES = 8 * lattice([9, 9])
KINKS = np.arange(-4.0, 5.0)


@given(st.integers(0, 1), st.sampled_from([1, -1]), st.integers(-3, 3), st.floats(0.01, 100))
def test_a_relu_is_recovered(source, sign, kink, gain):
    neuron = gain * np.maximum(sign * (SOURCES[:, [source]] - 4 - kink), 0)
    fit = relu_fit(neuron, SOURCES, KINKS).iloc[0]
    assert fit.tolist() == pytest.approx([source, sign, kink, 1])


def test_a_whole_range_line_is_no_half_plane():
    # For x = 0..8, the ReLU of x - 4 leaves 204 - 70^2 / 30 of a spread of 60.
    fit = relu_fit(SOURCES[:, [0]], SOURCES)
    assert fit.explained[0] == pytest.approx(1 - (204 - 70**2 / 30) / 60)


def test_a_mixed_neuron_matches_a_regression_without_intercept():
    neuron = np.maximum(SOURCES @ [1.0, 0.6] - 6, 0)
    curve = np.maximum(SOURCES[:, [0]] - 4, 0)
    expected = LinearRegression(fit_intercept=False).fit(curve, neuron).score(curve, neuron)
    assert relu_fit(neuron[:, None], SOURCES).explained[0] == pytest.approx(expected)
    assert expected < 0.9


def test_a_silent_neuron_has_no_fit():
    assert relu_fit(np.zeros((81, 1)), SOURCES, KINKS).explained.isna().all()
