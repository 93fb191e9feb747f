"""What-where beyond the sweep: the variants, single neurons' tuning and the training recipes."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from neuropriors.replication.core.runs import Run, Shard, labels_in
from neuropriors.replication.experiments.feedforward.what_where import claims, measure_neurons
from neuropriors.replication.experiments.feedforward.what_where.data import make
from neuropriors.replication.experiments.feedforward.what_where.measure import (
    modular_energy,
    modular_loss,
)
from neuropriors.replication.experiments.feedforward.what_where.panels_neurons import pictures
from neuropriors.replication.experiments.feedforward.what_where.train import Condition, train
from neuropriors.replication.experiments.shared import what_where_task as task
from neuropriors.replication.training import perceptron
from neuropriors.replication.training.ensemble import stack
from neuropriors.replication.training.schedules import constant, cosine

SOURCES = task.sources()


@pytest.fixture(scope="module")
def smoke(settings_of):
    settings = settings_of("what-where", "smoke")
    return settings, make(settings.data)


def test_letters_have_five_pixels_and_make_81_independent_images():
    assert task.LETTER_SHAPES[1].tolist() == [[1, 0, 0], [1, 0, 0], [1, 1, 1]]
    images = task.images(task.LETTER_SHAPES)
    assert (images.sum(axis=1) == 5).all()
    assert np.linalg.matrix_rank(images) == 81


@pytest.mark.slow
def test_every_variant_learns_and_only_the_constrained_are_nonnegative(smoke):
    settings, data = smoke
    short = settings.train.model_copy(update={"steps": 400})
    runs = train(short, data, Shard("variants", range(1)))
    assert len(runs) == 6
    for run in runs:
        assert run.arrays["error"] < 0.02
        assert (run.arrays["activity"].min() >= 0) == run.condition.endswith("/constrained")


@given(st.integers(0, 99))
def test_the_categorical_matrix_is_the_variance_of_row_and_column_means(seed):
    tuning = np.random.default_rng(seed).random((9, 9, 3))
    expected = np.array([tuning.mean(axis=1).var(axis=0), tuning.mean(axis=0).var(axis=0)])
    found = measure_neurons.categorical(tuning.reshape(81, 3))
    np.testing.assert_allclose(found.matrix, expected / tuning.var(axis=(0, 1)))


@pytest.mark.parametrize("degrees", [0, 30])
def test_rotated_neurons_in_a_plane_score_two_over_pi(degrees):
    angles = np.radians(degrees + 90 * np.arange(24))
    arrays = {"activity": SOURCES @ [np.cos(angles), np.sin(angles)]}
    run = Run("two-outputs/unconstrained", 0, arrays, labels={"variant": "two-outputs"})
    assert measure_neurons.rotated_score(run, SOURCES) == pytest.approx(2 / np.pi, abs=0.02)


def tuning_tables(smoke, degrees):
    """Tables of networks of four bias-free ReLUs at right angles, turned from the axes."""
    _, data = smoke
    angles = np.radians(degrees + 90 * np.arange(4))
    activity = np.maximum(SOURCES @ [np.cos(angles), np.sin(angles)], 0)
    arrays = {"activity": activity, "w_in": activity.T}
    labels = labels_in(data, "manipulation")
    runs = [Run(name, seed, arrays, labels=labels[name]) for name in labels for seed in range(2)]
    scores = pd.DataFrame(
        {"manipulation": "independent", "level": 0, "seed": [0, 1], "solved": True}
    )
    return measure_neurons.tuning(data, runs) | {"scores": scores}


@pytest.mark.parametrize(("degrees", "verdict"), [(0, "holds"), (30, "fails")])
def test_only_relus_along_the_axes_are_half_planes(smoke, degrees, verdict):
    tables = tuning_tables(smoke, degrees)
    assert claims.half_planes(tables, recipe="full batch").verdict == verdict
    full_grid = tables["neurons"].query("manipulation == 'independent'")
    np.testing.assert_allclose(full_grid.theory_fit, 1)


def test_maps_put_what_in_rows_and_leave_the_cut_corner_empty(smoke):
    maps = tuning_tables(smoke, 0)["neuron_maps"]
    high_what = pictures(maps.query("condition == 'independent-0'"), "tuning")[0]
    np.testing.assert_allclose(high_what, np.maximum(task.WHAT - 4, 0))
    cut = pictures(maps.query("condition == 'corner-8'"), "theory")[0]
    np.testing.assert_array_equal(np.isnan(cut), task.corner(8) == 0)


@given(st.integers(1, 40))
def test_minibatches_are_drawn_evenly_from_the_grid(batch):
    probability = task.diagonal(17).ravel() / 64
    condition = Condition({}, task.diagonal(17).ravel(), 200, batch)
    stimuli, weights = condition.batches(np.random.default_rng(batch))
    drawn = weights * np.eye(81)[stimuli].mean(axis=1)
    np.testing.assert_allclose(drawn.sum(axis=1), 1)
    assert not drawn[:, probability == 0].any()
    assert np.abs(drawn.mean(axis=0) - probability).max() < 0.05 / np.sqrt(batch)


def trained_from_halves(cost):
    """The error and energy of four neurons that start modular, on the full grid."""
    halves = np.maximum(np.hstack([SOURCES, -SOURCES]), 0) + 0.3
    start = {
        "w_in": halves.T @ task.images(),
        "b_in": np.zeros(4),
        "w_out": np.array([[1, 0, -1, 0], [0, 1, 0, -1]]),
        "b_out": np.zeros(2),
    }
    parameters, probability = stack([start]), torch.ones(1, 81) / 81
    task_data = torch.tensor(task.images()).float(), torch.tensor(SOURCES).float(), probability
    problem = perceptron.Problem(*task_data[:2], cosine(0.01, 5000), constant(cost))
    batches = Condition({}, np.ones(81), 5000).batches(None)
    perceptron.compiled_fit(parameters, problem, [batches])
    found = perceptron.outcome(parameters, *task_data)
    return found["error"], found["energy"]


@pytest.mark.slow
def test_a_network_that_starts_modular_ends_at_the_modular_loss():
    error, energy = trained_from_halves(cost=0.5)
    assert error + 0.5 * energy == pytest.approx(modular_loss(SOURCES, 4, 0.5), rel=1e-4)


@pytest.mark.slow
def test_a_network_that_starts_modular_ends_at_the_modular_energy():
    error, energy = trained_from_halves(cost=0.01)
    # To first order, a network saves twice in energy what it pays in error.
    assert energy + 2 * error / 0.01 == pytest.approx(modular_energy(SOURCES, 4), rel=1e-3)
