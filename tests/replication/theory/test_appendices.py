from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize, minimize_scalar

from neuropriors.errors import InputError
from neuropriors.replication.experiments.shared.lattice import lattice
from neuropriors.replication.experiments.theory.designs import random_design
from neuropriors.replication.experiments.theory.theory.cuts import (
    l1_least_energy,
    l1_modular_energy,
)
from neuropriors.replication.experiments.theory.theory.measure import readouts, recurrent_cost
from neuropriors.theory.frequencies import frequency_ratio, mixing_phase
from neuropriors.theory.relu import half_plane_ratio, optimal_tuning

GRID = 2 * lattice([9, 9]) - 1
seeds = st.integers(0, 2**32)


def unit(angles):
    return np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize(("p", "q"), [(1, 2), (1, 3), (1, 5), (2, 3), (2, 5), (3, 4), (3, 1)])
def test_frequency_ratio_matches_a_sweep_of_amplitude_and_phase(p, q):
    t, neurons = np.linspace(0, 2 * np.pi, 1441), unit(np.radians(np.arange(0, 90.1, 0.5)))

    def swept(phase):
        return 1 / (neurons @ np.cos([p * t, q * t + phase])).min(axis=1).max() ** 2

    best = max(map(swept, np.radians(np.arange(0, 360, 15))))
    assert frequency_ratio(p, q) == pytest.approx(best, rel=1e-3)
    assert swept(mixing_phase(p, q)) == pytest.approx(best, rel=1e-3)


def test_an_octave_has_ratio_sixteen_sevenths_at_any_pitch():
    assert frequency_ratio(3, 6) == pytest.approx(16 / 7, rel=1e-5)


@pytest.mark.parametrize("pair", [(2, 2), (0, 1), (1, 2.5)])
def test_frequencies_must_be_whole_and_different(pair):
    with pytest.raises(InputError):
        frequency_ratio(*pair)


def test_one_skewed_source_has_the_slope_of_corrected_eq_97():
    x = np.array([-1.0, -1, -1, 1, 2])
    slope = np.sum(x**2) / np.sum(x[x > 0] ** 2)
    assert optimal_tuning(x[:, None] + 7, [1]) == pytest.approx(slope * np.maximum(x, 0))


@given(seeds)
def test_optimal_tuning_has_the_linear_part_asked_for(seed):
    random = np.random.default_rng(seed)
    points, direction = random_design(2, random)[0], random.standard_normal(2)
    sources = np.repeat(points, random.integers(1, 5, len(points)), axis=0)
    activity = optimal_tuning(sources, direction)
    fitted = np.linalg.lstsq(sources - sources.mean(axis=0), activity)[0]
    assert activity.min() >= 0
    assert fitted == pytest.approx(direction, abs=1e-5)


@pytest.mark.parametrize(
    "kept",
    [
        np.ones(81, dtype=bool),
        GRID.sum(axis=1) > -2,
        GRID.sum(axis=1) > -1,
        np.abs(GRID).sum(axis=1) <= 1,
    ],
    ids=["full", "one cell cut", "corner cut", "four corners cut"],
)
def test_half_plane_criterion_matches_a_search_over_pairs_of_relu_directions(kept):
    sources = GRID[kept] * [1, 2]

    def energy(angles, log_lengths, kinks):
        encoder = unit(angles) * np.exp(log_lengths)[:, None]
        drive = sources @ encoder.T - kinks
        activity = np.maximum(np.hstack([drive, -drive]), 0)
        readout = np.linalg.lstsq(np.c_[activity, np.ones(len(drive))], sources)[0][:-1]
        return np.mean(activity**2) * 4 + 0.1 * (2 * np.sum(encoder**2) + np.sum(readout**2))

    axes = np.array([0, np.pi / 2])
    modular = minimize(lambda z: energy(axes, z[:2], z[2:]), np.zeros(4), tol=1e-7).fun
    free = min(
        minimize(lambda z: energy(z[:2], z[2:4], z[4:]), np.r_[start, 0, 0, 0, 0], tol=1e-7).fun
        for start in ([0.3, 2.0], [-0.8, 0.8])
    )
    # Each direction has two neurons, so its input and its output weights count twice.
    price = np.cov(sources.T, bias=True) + 2 * 0.1 * np.eye(2)
    assert free == pytest.approx(2 * np.sqrt(2 * 0.1 * np.linalg.eigvalsh(price)).sum(), abs=1e-7)
    assert (half_plane_ratio(sources) > 1 + 1e-9) == (free < modular * (1 - 1e-7))


@pytest.mark.parametrize("both_corners", [False, True])
def test_l1_search_matches_a_sweep_over_pairs_of_directions(both_corners):
    diagonal = GRID.sum(axis=1)
    sources = GRID[np.abs(diagonal) <= 0.25 if both_corners else diagonal >= -0.25]
    neurons = unit(np.radians(np.arange(0, 360, 15)))
    bias = -((sources - sources.mean(axis=0)) @ neurons.T).min(axis=0)

    def neuron_energy(bias, sine):
        return minimize_scalar(
            lambda a: bias * a + 0.1 * (a**2 + 1 / (a * sine) ** 2), bounds=(0.01, 10)
        ).fun

    swept = min(
        neuron_energy(bias[a], sine) + neuron_energy(bias[b], sine)
        for a, b in combinations(range(len(neurons)), 2)
        if abs(sine := np.linalg.det(neurons[[a, b]])) > 0.1
    )
    found = l1_least_energy(sources, 0.1, 16, np.random.default_rng(0))
    assert found == pytest.approx(swept, rel=1e-6)
    assert (found < l1_modular_energy(sources, 0.1) - 1e-6) == both_corners


def test_readout_cost_is_eq_14():
    for row in readouts():
        assert row["cost"] == pytest.approx(2 / np.sin(np.radians(row["angle_deg"])) ** 2)


def test_recurrent_cost_is_four_only_if_sine_and_cosine_are_equally_long():
    assert recurrent_cost(np.diag([1, 1, 3, 3]), [0.4, 1.1]) == pytest.approx(4)
    uneven = recurrent_cost(np.diag([1, 2, 3, 3]), [np.pi / 2, 1.1])
    assert uneven == pytest.approx(2**2 + 2**-2 + 2)
