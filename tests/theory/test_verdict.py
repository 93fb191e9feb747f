from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from neuropriors.errors import InputError
from neuropriors.replication.experiments.theory.designs import random_design
from neuropriors.theory import mixing, optimum, predict, search
from tests.theory.reference import brute_ratio, inequality, ratios

seeds = st.integers(0, 2**32)
HALF_FACTORIAL = [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]
SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]


def skewed_design(seed):
    """A random design with weights uneven enough that F is often indefinite."""
    random = np.random.default_rng(seed)
    sources = random_design(random.integers(2, 4), random)[0][:24]
    return sources, np.exp(random.normal(0, random.uniform(0, 2.5), len(sources)))


def one_hot(rows):
    codes = [np.eye(column.max() + 1)[column] for column in np.transpose(rows)]
    ends = np.cumsum([code.shape[1] for code in codes])
    return {"sources": np.hstack(codes), "groups": np.split(np.arange(ends[-1]), ends[:-1])}


def test_half_factorial_mixes_although_every_pair_has_all_corners():
    prediction = predict(HALF_FACTORIAL)
    assert prediction.ratio == pytest.approx(3)
    assert np.abs(prediction.witness) == pytest.approx(np.ones(3) / np.sqrt(3))


def test_a_design_can_pass_at_every_facet_and_still_mix():
    sources = np.array(list(product(range(3), repeat=2)))[1:]
    weights = [2, 10, 1, 1, 1, 100, 5, 1]
    x, form = inequality(sources, weights)
    assert ratios(-ConvexHull(x).equations[:, :2], x, form).max() < 1 + 1e-9
    assert predict(sources, weights).ratio == pytest.approx(brute_ratio(sources, weights))
    assert predict(sources, weights).verdict == "mixed"


@pytest.mark.parametrize("noise", [0, 1e-12, 1e-10, 1e-9, 1e-6])
@given(seeds)
def test_ratio_matches_brute_force_even_on_nearly_degenerate_designs(noise, seed):
    sources, weights = skewed_design(seed)
    sources = sources + np.random.default_rng(seed).normal(0, noise, sources.shape)
    prediction, truth = predict(sources, weights), brute_ratio(sources, weights)
    assert prediction.verdict != "undecided"
    assert [prediction.ratio, prediction.ratio_bound] == pytest.approx([truth, truth], rel=1e-6)


@pytest.mark.parametrize("variables", [2, 3, 4, 5])
def test_ratio_of_continuous_samples_matches_qhull(variables):
    sources = np.random.default_rng(variables).standard_normal((400, variables))
    x, form = inequality(sources)
    truth = ratios(-ConvexHull(x).equations[:, :-1], x, form).max()
    assert predict(sources).ratio == pytest.approx(truth)


@given(seeds)
def test_verdict_ignores_row_order_units_sign_offset_and_repeats(seed):
    random = np.random.default_rng(seed)
    sources = skewed_design(seed)[0]
    counts = random.integers(1, 9, len(sources)) ** 2
    units = 10 ** random.uniform(-8, 8, sources.shape[1]) * random.choice([-1, 1], sources.shape[1])
    offset = random.uniform(-1e4, 1e4, len(units))
    rewritten = random.permutation(np.repeat((sources + offset) * units, counts, axis=0))
    before, after = predict(sources, counts), predict(rewritten)
    assert after.verdict == before.verdict
    assert after.ratio == pytest.approx(before.ratio)


@given(seeds)
def test_every_witness_saves_energy(seed):
    sources, weights = skewed_design(seed)
    prediction = predict(sources, weights)
    assert (prediction.witness is None) == (prediction.verdict == "modular")
    if prediction.witness is None:
        return

    def energy(encoder):
        activity = sources @ encoder.T - (sources @ encoder.T).min(axis=0)
        squared_weights = np.sum(encoder**2) + np.sum(np.linalg.pinv(encoder) ** 2)
        return np.average(np.sum(activity**2, axis=1), weights=weights) + 0.1 * squared_weights

    x, form = inequality(sources, weights)
    lengths = (0.1 / (np.average(x**2, axis=0, weights=weights) + np.diag(form) + 0.1)) ** 0.25
    modular = np.diag(lengths * np.where(x.max(axis=0) < -x.min(axis=0), -1, 1))
    assert energy(np.vstack([modular, 1e-4 * prediction.witness])) < energy(modular)


def test_samples_of_no_weight_are_outside_the_range():
    assert predict(SQUARE, [1, 1, 1, 0]).ratio == pytest.approx(predict(SQUARE[:3]).ratio)
    assert predict(SQUARE, [1, 1, 1, 1e-9]).verdict == "modular"


@pytest.mark.parametrize(("items", "ratio"), [(3, 4), (4, 4 / 3), (5, 1), (6, 1)])
def test_two_points_of_a_circle_without_replacement(items, ratio):
    angles = 2 * np.pi * np.array(list(permutations(range(items), 2))) / items
    sources = np.hstack([np.cos(angles), np.sin(angles)])
    assert predict(sources, groups=[[0, 2], [1, 3]]).ratio == pytest.approx(ratio)


def test_one_hot_items_mix_at_three_and_tie_from_four():
    three, four, five = (predict(**one_hot(list(permutations(range(n), 2)))) for n in (3, 4, 5))
    assert (three.ratio, three.witness.shape) == (pytest.approx(4), (6,))
    assert (four.verdict, four.on_boundary) == ("modular", True)
    assert (five.verdict, five.on_boundary) == ("modular", True)
    # The tie: a neuron that fires for the first item in either place. Its mean, 2/5, is its bias.
    either_place = np.eye(5)[[0, 0]].ravel()
    assert either_place @ five.form @ either_place == pytest.approx((2 / 5) ** 2)


def test_a_grid_less_one_corner_cell_is_clear_of_the_boundary():
    prediction = predict(list(product(range(5), repeat=2))[1:])
    assert (prediction.verdict, prediction.on_boundary) == ("modular", False)


def test_contrasts_on_one_side_at_a_time_tie_along_an_edge():
    prediction = predict([(0, 0), (0.25, 0), (1, 0), (0, 0.25), (0, 1)])
    assert (prediction.verdict, prediction.on_boundary) == ("modular", True)


@pytest.mark.parametrize("scale", [1, 1e-2, 1e-3, 1e-4, 1e-6])
@given(seeds)
def test_a_group_in_tiny_units_is_never_called_mixed_for_its_own_inexact_optimum(scale, seed):
    own, weights = skewed_design(seed)
    # The other source has both its extremes at every value of the group, but for a middle one.
    crossed = [[*row, side] for row in np.vstack([own, own.mean(axis=0)]) for side in (-1, 1)][:-1]
    groups = [range(own.shape[1]), [own.shape[1]]]
    prediction = predict(scale * np.array(crossed), np.repeat([*weights, 1], 2)[:-1], groups)
    assert prediction.verdict in (["modular"] if scale == 1 else ["modular", "undecided"])


@given(seeds)
def test_groups_mix_just_when_the_free_optimum_beats_their_own_optima(seed):
    sources, weights = skewed_design(seed)
    parts = [[0], list(range(1, sources.shape[1]))]
    apart = sum(optimum(sources[:, part], weights).energy for part in parts)
    best = mixing(sources, weights, parts)
    assert best.modular_energy == pytest.approx(apart)
    saving = 1 - optimum(sources, weights).energy / apart
    assert best.energy_saving == pytest.approx(saving, abs=1e-8)


@pytest.mark.parametrize("levels", [(7, 3), (20, 20), (2,) * 8])
def test_a_large_factorial_less_one_cell_is_proved_modular(levels):
    rows = list(product(*map(range, levels)))[1:]
    assert predict(**one_hot(rows)).verdict == "modular"


@pytest.mark.parametrize("images", [100, 199])
def test_a_large_image_set_less_one_cell_is_decided_and_saves_next_to_nothing(images):
    cells = np.array(list(product(range(images), range(2))))[1:]
    counts = np.random.default_rng(0).integers(8, 13, len(cells))
    sources = np.column_stack([np.sqrt(images) * np.eye(images)[cells[:, 0]], 2 * cells[:, 1]])
    found = mixing(sources, counts, [range(images), [images]])
    assert found.prediction.verdict == "mixed"
    assert 0 < found.energy_saving <= found.saving_bound < 1e-4
    # The witness is 1 - [first image] - [first context], which only the missing cell would forbid.
    activity = sources @ found.prediction.witness
    activity = (activity - activity.min()) / np.ptp(activity)
    assert activity == pytest.approx(1 - (cells == 0).sum(axis=1), abs=1e-6)


def test_a_design_too_large_to_prove_is_undecided():
    prediction = predict(**one_hot(np.random.default_rng(0).integers(30, size=(2000, 3))))
    assert (prediction.verdict, prediction.witness) == ("undecided", None)
    assert prediction.ratio_bound > 1


@pytest.mark.parametrize("samples", [300, 20_000])
def test_with_no_exact_search_ascent_finds_a_witness_and_the_bounds_hold(monkeypatch, samples):
    sources = np.random.default_rng(0).standard_normal((samples, 3))
    exact = mixing(sources)
    monkeypatch.setattr(search, "EXACT_WORK", 0)
    limited = mixing(sources)
    found = ratios(limited.prediction.witness[None], *inequality(sources))[0]
    assert limited.prediction.ratio == pytest.approx(found)
    assert found == pytest.approx(exact.prediction.ratio, rel=0.05)
    assert limited.prediction.ratio_bound > exact.prediction.ratio
    assert 0.9 * exact.energy_saving < limited.energy_saving < exact.energy_saving + 1e-8
    assert limited.saving_bound > exact.energy_saving


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sources": [1, 2, 3]}, "samples x columns"),
        ({"sources": np.zeros((300, 201))}, "1 to 200 columns"),
        ({"sources": np.zeros((0, 2))}, "At least two samples"),
        ({"sources": [["a", 1], ["b", 2]]}, "array of numbers"),
        ({"sources": [*SQUARE, [np.nan, 0]]}, "missing, infinite"),
        ({"sources": [*SQUARE, [np.inf, 0]]}, "missing, infinite"),
        ({"sources": [[0, 0.1], [1, 0.1], [2, 0.1]]}, r"columns \[1\] is constant"),
        ({"sources": [[0, 1], [1, 3], [2, 5]]}, "linear function"),
        ({"sources": [[0, 1], [1, 0]]}, "more than 2 samples"),
        ({"weights": [1, 1]}, "each of 4 rows"),
        ({"weights": [1, 1, 1, -1]}, "negative"),
        ({"weights": [0, 0, 0, 0]}, "positive weight"),
        ({"groups": [[0]]}, "exactly once"),
        ({"groups": [[0, 1], [1]]}, "exactly once"),
        ({"groups": [[0], [2]]}, "exactly once"),
        ({"groups": [0, 1]}, "exactly once"),
        ({"weight_cost": 0}, "positive number"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        predict(**{"sources": SQUARE} | arguments)
