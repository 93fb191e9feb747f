import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuropriors.replication.experiments.gem.measures import morans_i, weight_smoothness


def by_definition(field):
    cells = np.argwhere(np.ones_like(field))
    adjacent = np.abs(cells[:, None] - cells).sum(axis=-1) == 1
    z = field.ravel() - field.mean()
    return len(z) / adjacent.sum() * (z @ adjacent @ z) / (z @ z)


def test_a_checkerboard_scores_minus_one():
    assert morans_i(np.indices((8, 8)).sum(axis=0) % 2) == pytest.approx(-1)


def test_a_ramp_has_its_closed_form():
    # Along a ramp of n cells I is (n - 3) / (n - 1), and at right angles to it 1.
    ramp = np.indices((28, 28))[0]
    assert morans_i(ramp) == pytest.approx((25 / 27 + 1) / 2)


def test_noise_scores_its_expectation():
    noise = np.random.default_rng(0).normal(size=(4000, 8, 8))
    assert morans_i(noise) == pytest.approx(-1 / 63, abs=0.005)


@pytest.mark.parametrize("value", [0.1, np.nan])
def test_a_flat_or_diverged_map_has_no_score(value):
    assert np.isnan(morans_i(np.full((3, 7), value)))


@given(st.integers(1, 7), st.integers(2, 7), st.integers(0, 99))
def test_it_matches_the_definition_by_adjacency_matrix(rows, columns, seed):
    field = np.random.default_rng(seed).normal(5, 3, size=(rows, columns))
    assert morans_i(field) == pytest.approx(by_definition(field))


def test_smoothness_within_neurons_is_told_from_smoothness_across_them():
    ramp = np.indices((12, 12))[0].ravel() - 5.5
    weights = np.outer(np.random.default_rng(0).normal(size=400), ramp)
    assert weight_smoothness(weights)["moran_within"] > 0.9
    assert abs(weight_smoothness(weights)["moran_across"]) < 0.1
    assert weight_smoothness(weights.T)["moran_across"] > 0.9
