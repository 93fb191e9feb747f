import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuropriors import predict
from neuropriors.analysis import direction
from neuropriors.metrics.responses import Responses, summarise

GRID = pd.DataFrame(np.indices((4, 4)).reshape(2, -1).T, columns=["x", "y"])
TRIANGLE, BAND = GRID[GRID.x <= GRID.y], GRID[(GRID.x - GRID.y).abs() <= 1]


def exact_slopes(design, means):
    responses = Responses(np.full(len(means), 2), means, np.zeros(means.shape))
    return direction.fit_slopes(design, design.cells, design.sources, responses)


def test_the_triangles_code_is_two_pure_directions_and_one_that_avoids_the_missing_corner():
    hypothesis = predict(TRIANGLE, ["x", "y"]).hypothesis
    assert sorted(hypothesis.selectivities) == pytest.approx([0, 1, 1], abs=1e-6)
    assert hypothesis.exact_scores[0] == pytest.approx(2 / 3)
    assert hypothesis.alternative == "modular"
    assert sorted(np.sign(direction.predicted_weights(hypothesis).round(6)).tolist()) == [
        [-1, 1],
        [0, -1],
        [1, 0],
    ]


def test_a_modular_design_is_held_against_neurons_at_uniform_angles():
    hypothesis = predict(GRID, ["x", "y"]).hypothesis
    assert (hypothesis.alternative, hypothesis.exact_scores) == ("randomly mixed", [1, 1])
    assert hypothesis.alternative_score == pytest.approx(2 / np.pi, abs=1e-5)  # mean |cos 2a|
    assert not direction.predicts_signs(hypothesis)


@pytest.mark.parametrize(("trials", "kinds"), [(TRIANGLE, [1, -1, -1]), (BAND, [1, 1, -1])])
def test_a_mirror_image_is_predicted_only_if_both_corners_are_missing(trials, kinds):
    found = predict(trials, ["x", "y"])
    x, y = found.design.cells.T
    slopes = exact_slopes(found.design, np.column_stack([y - x, x - y, x + y, x, x + 0.1 * y]))
    assert direction.classify(slopes, found.hypothesis).tolist() == [*kinds, 0, 0]


def test_the_signs_follow_the_order_of_two_levels():
    trials = pd.DataFrame({"cue": ["a", "a", "b"], "side": ["left", "right", "left"]})
    found = predict(trials, ["cue", "side"])
    mixed = [row for row in direction.predicted_weights(found.hypothesis).round(6) if row.all()]
    assert np.sign(mixed).tolist() == [[-1, -1]]  # least active for b and right, which is missing


@given(st.integers(0, 2**32))
def test_curved_tuning_to_one_variable_gives_no_slope_on_the_other(seed):
    design = predict(TRIANGLE, ["x", "y"]).design
    curve = np.random.default_rng(seed).normal(size=4)[design.cells[:, 0]]
    slopes = exact_slopes(design, curve[:, None]).values[0]
    assert slopes == pytest.approx([np.polyfit(design.sources[:, 0], curve, 1)[0], 0], abs=1e-9)


def test_the_errors_are_those_of_repeated_experiments():
    design, rng = predict(BAND, ["x", "y"]).design, np.random.default_rng(0)
    shown = np.arange(10).repeat(rng.integers(5, 30, 10))
    counts = rng.poisson(2 + design.cells[shown, :1], (len(shown), 3000)).astype(float)
    slopes = direction.fit_slopes(design, design.cells, design.sources, summarise(counts, shown))
    assert slopes.errors.mean(axis=0) == pytest.approx(slopes.values.std(axis=0), rel=0.08)


@pytest.mark.parametrize(
    ("predicted", "contrary", "neither", "expected_share", "verdict"),
    [
        (25, 3, 72, 0.2, "agrees"),
        (2, 2, 96, 0.2, "disagrees"),  # too few mixed
        (20, 20, 60, 0.2, "disagrees"),  # mixed at random
        (33, 11, 56, 0.2, "disagrees"),  # the same in a band, where most of the contrary are missed
        (2, 2, 96, 0.03, "underpowered"),
        (2, 0, 6, 0.2, "underpowered"),
        (0, 0, 30, 0, "underpowered"),
    ],
)
def test_the_verdict_on_signs(predicted, contrary, neither, expected_share, verdict):
    kinds = np.repeat([1, -1, 0], [predicted, contrary, neither])
    assert direction.judge_signs(kinds, expected_share) == verdict
