from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from neuropriors.replication.experiments.theory.designs import random_design
from neuropriors.theory import mixing, optimum
from neuropriors.theory.verdict import mixing_angle

designs = st.builds(
    lambda size, seed: random_design(size, np.random.default_rng(seed)),
    st.integers(2, 4),
    st.integers(0, 2**32),
)


def test_a_full_grid_has_the_closed_form_energy():
    best = optimum(list(product([-1, 0, 1], [0, 4])), weight_cost=0.3)
    variances, edges = np.array([2 / 3, 4]), np.array([1, 2])
    assert best.energy == pytest.approx(2 * np.sqrt(0.3 * (variances + edges**2 + 0.3)).sum())
    assert mixing_angle(best.encoder) == 0


@given(designs, st.sampled_from([1e-3, 0.1, 10]))
def test_the_code_is_nonnegative_and_has_the_energy_that_it_states(design, weight_cost):
    sources, probability = design
    best = optimum(sources, probability, weight_cost)
    activity = (sources - probability @ sources) @ best.encoder.T + best.bias
    weights = np.sum(best.encoder**2) + np.sum(np.linalg.pinv(best.encoder) ** 2)
    assert activity.min(axis=0) == pytest.approx(0, abs=1e-12)
    assert best.energy == pytest.approx(probability @ (activity**2).sum(1) + weight_cost * weights)
    assert 0 <= best.gap < 1e-8 * best.energy


def test_a_dense_fan_of_neurons_comes_close_and_never_below():
    sources = np.array([[0, 0], [0, 1], [1, 2], [3, 0], [3, 2]])
    weights = np.array([5, 100, 2, 1, 5])
    turn = np.radians(np.arange(0, 360, 0.25))
    fan = np.column_stack([np.cos(turn), np.sin(turn)])
    drive = sources @ fan.T
    costs = np.average((drive - drive.min(axis=0)) ** 2, axis=0, weights=weights) + 0.1

    def energy(squares):
        inverse = np.linalg.inv((fan.T * squares) @ fan)
        return costs @ squares + 0.1 * inverse.trace(), costs - 0.1 * ((fan @ inverse) ** 2).sum(1)

    start = np.full(len(fan), 1e-3)
    brute = minimize(energy, start, jac=True, bounds=[(1e-12, None)] * len(fan), tol=1e-10).fun
    best = optimum(sources, weights)
    assert best.energy - best.gap <= brute < best.energy * 1.002


@given(designs)
def test_mixing_saves_energy_just_when_the_verdict_is_mixed(design):
    best = mixing(*design)
    assert best.code.energy == pytest.approx(optimum(*design).energy, rel=1e-8)
    is_mixed = best.prediction.verdict == "mixed"
    assert (best.energy_saving > 0) == (best.angle_deg > 0) == is_mixed


def test_half_factorial_has_one_neuron_a_condition():
    best = mixing([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    assert best.angle_deg == pytest.approx(np.degrees(np.arccos(1 / np.sqrt(3))))
    assert best.energy_saving == pytest.approx(1 - np.sqrt((1 + 1 / 3 + 0.1) / (1 + 1 + 0.1)))


def test_the_angle_is_to_a_group_and_weighted_by_squared_length():
    encoder = np.array([[1.0, 1, 0], [0, 2, 2]])
    assert mixing_angle(encoder, [[0, 1], [2]]) == pytest.approx(45 * 8 / 10)


@pytest.mark.parametrize("depth", [2, 3])
def test_a_mixed_design_can_need_a_spare_neuron_to_mix(depth):
    sources = np.array([cell for cell in product(range(5), repeat=2) if sum(cell) >= depth])
    turn = np.radians(np.arange(360))
    drive = sources @ [np.cos(turn), np.sin(turn)]
    # Two neurons at an angle cost 2 sqrt(lambda c) / |sin angle| each, at their best lengths.
    alone = 2 * np.sqrt(0.1 * (np.mean((drive - drive.min(axis=0)) ** 2, axis=0) + 0.1))
    pairs = (alone + alone[:, None]) / np.maximum(np.abs(np.sin(turn - turn[:, None])), 1e-9)
    best = mixing(sources)
    assert pairs.min() == pytest.approx(best.modular_energy)
    assert best.energy_saving > 1e-3
