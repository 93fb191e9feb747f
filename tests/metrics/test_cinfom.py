from itertools import product

import numpy as np
import pandas as pd
import pytest

from neuropriors.errors import InputError
from neuropriors.metrics.cinfom import cinfom, infom
from neuropriors.metrics.linear_cinfom import linear_cinfom, linear_cinfom_discrete
from neuropriors.metrics.multiinformation import multiinformation

GRID = np.array(list(product(range(5), repeat=2)))
TRIALS = GRID.repeat(10, axis=0)
CORRELATED = np.vstack([GRID, *[GRID[GRID[:, 0] == GRID[:, 1]]] * 8])


def test_the_papers_protocol_separates_a_modular_code_from_rectified_mixtures():
    grid = np.array(list(product(np.linspace(-1, 1, 11), repeat=3)))
    mixtures = np.maximum(grid @ np.random.default_rng(0).normal(size=(3, 6)), 0)
    assert cinfom(np.exp(grid), grid, neighbours=2, noise=0.01).score > 0.95
    assert cinfom(mixtures, grid, neighbours=2, noise=0.01).score < 0.2


def test_conditioning_keeps_a_modular_code_modular_when_sources_are_correlated():
    assert cinfom(CORRELATED, CORRELATED, discrete=True).matrix == pytest.approx(np.eye(2))
    assert infom(CORRELATED, CORRELATED, discrete=True).score < 0.7


def test_exclusive_or_tells_everything_given_the_other_source_and_nothing_alone():
    bits = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    parity = bits.sum(axis=1) % 2
    assert cinfom(parity, bits, discrete=True).matrix == pytest.approx(np.ones((2, 1)))
    assert not infom(parity, bits, discrete=True).matrix.any()


def test_exact_activations_with_repeats_need_no_noise():
    assert cinfom(TRIALS**2 / 7, TRIALS).score > 0.97


def test_silent_and_faint_neurons_are_left_out():
    faint = 0.04 * GRID.sum(axis=1)
    result = cinfom(np.column_stack([GRID, faint, np.zeros(25)]), GRID, discrete=True)
    assert result.used.tolist() == [True, True, False, False]
    assert result.score == 1
    assert cinfom(np.zeros((250, 2)), TRIALS).score == 0


def test_negative_estimates_stay_in_the_table_and_out_of_the_score():
    result = cinfom(np.random.default_rng(0).poisson(3, (250, 40)), TRIALS)
    assert result.to_frame()["information"].min() < 0
    assert result.matrix.max() <= 1
    assert 0 <= result.score <= 1


@pytest.mark.parametrize("metric", [cinfom, infom, linear_cinfom])
def test_units_types_and_row_order_change_nothing(metric):
    rng = np.random.default_rng(0)
    counts = rng.poisson(3 + TRIALS @ rng.uniform(size=(2, 8)))
    expected, order = metric(counts, TRIALS).matrix, rng.permutation(250)
    assert metric(counts.astype(np.uint8), TRIALS).matrix == pytest.approx(expected)
    assert metric(counts * rng.uniform(0.1, 9, 8), TRIALS).matrix == pytest.approx(expected)
    assert metric(counts[order], 4 - TRIALS[order]).matrix == pytest.approx(expected)


def test_data_frames_label_the_result():
    sources = pd.DataFrame({"shape": list("aabb"), "size": [1, 2, 1, 2]})
    table = cinfom(pd.DataFrame({"v1": [0, 5, 0, 5]}), sources, discrete=True).to_frame()
    rows = table.round(9).to_numpy().tolist()
    assert rows == [["shape", "v1", 0, True], ["size", "v1", 1, True]]


@pytest.mark.parametrize(
    ("activity", "sources", "message"),
    [
        (GRID, GRID, "needs repeats"),
        (TRIALS.T, TRIALS, r"\(2, 250\) and the sources \(250, 2\)"),
        (TRIALS, TRIALS[:, 0], "at least two"),
        (TRIALS, TRIALS * [1, 0], "'source 1' takes only one value"),
        (TRIALS, np.column_stack([TRIALS, TRIALS[:, 0] // 2]), "'source 2' is determined"),
        (TRIALS * np.nan, TRIALS, "activity has missing"),
        (TRIALS, np.where(TRIALS == 4, np.nan, TRIALS), "sources have missing"),
        (np.full((250, 2), "high"), TRIALS, "array of numbers"),
    ],
)
def test_bad_input_names_its_cause(activity, sources, message):
    with pytest.raises(InputError, match=message):
        cinfom(activity, sources)


@pytest.mark.parametrize(("correlation", "published"), [(0, 1), (0.3, 0.83), (0.6, 0.28), (0.9, 0)])
def test_linear_cinfom_as_published_mistakes_correlation_for_mixing(correlation, published):
    white = (GRID - 2) / np.sqrt(2)
    sources = white @ np.linalg.cholesky([[1, correlation], [correlation, 1]]).T
    assert linear_cinfom(sources, sources).score == pytest.approx(published, abs=0.011)
    assert linear_cinfom(sources, sources, conditional=True).score == pytest.approx(1)


def test_linear_cinfom_is_eq_109_with_residual_sums_of_squares():
    def residual(targets, features):
        return np.linalg.lstsq(features, targets)[1].sum()

    rng = np.random.default_rng(0)
    sources = rng.normal(size=(200, 3)) + 0.5 * rng.normal(size=(200, 1))
    neuron = sources @ [[1], [0.3], [0]] + rng.normal(size=(200, 1))
    s, z = [(each - each.mean(axis=0)) / each.std(axis=0) for each in (sources, neuron)]
    for index in range(3):
        rest = np.delete(s, index, axis=1)
        unknown = residual(s[:, index], rest)
        paper = (s**2).sum() - residual(s, z) - (rest**2).sum() + residual(rest, z)
        beyond = residual(z, rest) - residual(z, s)
        assert linear_cinfom(neuron, sources).matrix[index] == pytest.approx(paper / unknown)
        conditioned = linear_cinfom(neuron, sources, conditional=True)
        assert conditioned.matrix[index] == pytest.approx(beyond / unknown)


def test_weights_act_as_repeated_samples():
    rng = np.random.default_rng(0)
    copies, activity = rng.integers(4, size=25), rng.normal(size=(25, 3))
    repeated = linear_cinfom(activity.repeat(copies, axis=0), GRID.repeat(copies, axis=0))
    assert linear_cinfom(activity, GRID, copies).matrix == pytest.approx(repeated.matrix)
    expected = multiinformation(GRID.repeat(copies, axis=0))
    assert multiinformation(GRID, copies) == pytest.approx(expected)


def test_linear_cinfom_names_a_source_that_the_others_sum_to():
    with pytest.raises(InputError, match="'source 2' is a linear function"):
        linear_cinfom(GRID, np.column_stack([GRID, GRID.sum(axis=1)]))


def test_multiinformation_of_a_square_without_a_corner():
    marginal = np.log(3) - 2 / 3 * np.log(2)
    expected = 1 - np.log(3) / (2 * marginal)
    assert multiinformation([[0, 0], [0, 1], [1, 0]]) == pytest.approx(expected)


def test_discrete_linear_cinfom_recovers_the_information_in_a_binary_channel():
    sources = np.array(list(product(range(2), repeat=2))).repeat(10, axis=0)
    flipped = sources[:, 0] ^ (np.arange(40) % 10 == 0)
    capacity = 1 + 0.1 * np.log2(0.1) + 0.9 * np.log2(0.9)
    matrix = linear_cinfom_discrete(np.column_stack([flipped, np.ones(40)]), sources).matrix
    assert matrix == pytest.approx(np.array([[capacity, 0], [0, 0]]), abs=1e-3)


def test_discrete_linear_cinfom_tells_modular_from_mixed():
    noise = np.random.default_rng(0).normal(scale=0.3, size=(250, 2))
    # Training loss credits 20 needless slopes with 20 / (2 x 250) nats, which costs about 0.05.
    assert linear_cinfom_discrete(TRIALS + noise, TRIALS).score > 0.9
    assert linear_cinfom_discrete(TRIALS @ [[1, 1], [1, -1]] + noise, TRIALS).score < 0.05
