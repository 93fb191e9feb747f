from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuropriors.errors import InputError
from neuropriors.metrics.difference_scheme import difference_scheme
from neuropriors.metrics.subspaces import (
    half_neuron_spread,
    principal_angles,
    size_ratio,
    split_half_correlation,
    subspace_correlation,
)

PHASES = np.arange(6) * np.pi / 3
CIRCLE = np.column_stack([np.cos(PHASES), np.sin(PHASES)])


def planes(degrees, neurons=12):
    """A circle of items in each of two planes at these principal angles, zero-mean over neurons."""
    draws = np.random.default_rng(0).normal(size=(neurons, 4))
    axes = np.linalg.qr(draws - draws.mean(axis=0))[0].T
    angles = np.radians(np.broadcast_to(degrees, 2))[:, None]
    return CIRCLE @ axes[:2], CIRCLE @ (np.cos(angles) * axes[:2] + np.sin(angles) * axes[2:])


@given(st.floats(0, 90), st.floats(0, 90))
def test_principal_angles_are_those_the_planes_were_built_with(one, other):
    first, second = planes([one, other])
    assert principal_angles(first + 3, second) == pytest.approx(sorted([one, other]), abs=1e-4)


def test_principal_angles_keep_the_leading_components():
    first, second = planes(72)
    noise = np.random.default_rng(0).normal(scale=1e-3, size=first.shape)
    assert principal_angles(first + noise, second, 2) == pytest.approx([72, 72], abs=0.2)
    with pytest.raises(InputError, match="spans 2 dimensions"):
        principal_angles(first, second, 3)


@given(st.floats(0, 180))
def test_the_correlation_is_the_cosine_of_the_angle(degrees):
    assert subspace_correlation(*planes(degrees)) == pytest.approx(np.cos(np.radians(degrees)))


def test_the_correlation_is_pearsons_averaged_over_items():
    first, second = np.random.default_rng(0).uniform(size=(2, 5, 9))
    pairs = zip(first - first.mean(axis=0), second - second.mean(axis=0), strict=True)
    expected = np.mean([np.corrcoef(pair)[0, 1] for pair in pairs])
    assert subspace_correlation(first, second) == pytest.approx(expected)


def test_noise_shrinks_the_correlation_but_not_its_split_half_form():
    truth = np.array(planes(60, neurons=400))
    noise = np.random.default_rng(0).normal(scale=0.06, size=(50, 2, *truth.shape))
    plain = [subspace_correlation(*halves.mean(axis=0)) for halves in truth + noise]
    split = [split_half_correlation(*halves) for halves in truth + noise]
    assert np.mean(plain) < 0.35
    assert np.mean(split) == pytest.approx(0.5, abs=0.02)


def test_a_code_that_the_halves_disagree_on_has_no_correlation():
    first, second = planes(60)
    assert np.isnan(split_half_correlation((first, second), (-first, second)))


def test_size_ratio_ignores_the_mean_activity():
    first, second = planes(30)
    assert size_ratio(1.16 * first + 5, second) == pytest.approx(1.16)


def test_half_of_the_neurons_spread_as_a_sample_of_them_all_does():
    first, second = np.random.default_rng(0).normal(size=(2, 6, 200))
    mean, spread = half_neuron_spread(subspace_correlation, first, second)
    assert mean == pytest.approx(subspace_correlation(first, second), abs=0.01)
    assert spread == pytest.approx(1 / np.sqrt(5 * 200), rel=0.2)


@pytest.mark.parametrize("sequences", [permutations(range(6), 2), product(range(6), repeat=2)])
def test_the_difference_scheme_is_exact_on_additive_activity(sequences):
    rng = np.random.default_rng(0)
    items = np.array(list(sequences))
    items = items.repeat(rng.integers(1, 4, len(items)), axis=0)
    codes = rng.normal(size=(2, 6, 7))
    estimates = difference_scheme(codes[0, items[:, 0]] + codes[1, items[:, 1]] + 2, items)
    assert np.array(estimates) == pytest.approx(codes - codes.mean(axis=1, keepdims=True))


def test_two_items_without_replacement_cannot_be_separated():
    with pytest.raises(InputError, match="same partner"):
        difference_scheme(np.eye(2), [[0, 1], [1, 0]])


def test_encodings_of_different_shapes_are_refused():
    with pytest.raises(InputError, match=r"\(6, 12\), \(12, 6\)"):
        subspace_correlation(planes(10)[0], planes(10)[1].T)
