import numpy as np
import pandas as pd
import pytest

from neuropriors.replication.core.claims import claims_in
from neuropriors.replication.experiments.theory.theory import claims, cuts, measure


def test_the_smallest_staircase_that_mixes_has_columns_of_5_3_and_1():
    table = pd.DataFrame(cuts.staircases(9))
    mixed = table[table.linear_ratio > 1].set_index("heights")
    assert set(mixed.cells) == {9}
    assert mixed.linear_ratio["5 3 1"] == pytest.approx(1.034452)


def test_one_relu_ties_in_every_direction_on_the_full_grid():
    assert cuts.single_relu_ratio(cuts.GRID) == pytest.approx(1)


@pytest.mark.parametrize("complete", [True, False])
def test_supports_are_weighted_so_that_their_ranges_are_symmetric(complete):
    pair, *extremes = measure.symmetric_support(complete, np.random.default_rng(0))
    assert ((np.abs(pair) == 1).all(axis=1).sum() == 4) == complete
    assert np.min(extremes) > 0
    assert np.array(extremes) @ pair == pytest.approx(0, abs=1e-9)


def test_free_tuning_of_an_even_line_is_twice_a_relu():
    x = np.linspace(-1, 1, 9)
    assert measure.free_tuning(x[:, None], [1]) == pytest.approx(2 * np.maximum(x, 0), abs=1e-6)


# For each claim: its table, columns in which it holds, and a change that makes it fail.
CASES = {
    claims.lambda_free: (
        "weight_costs",
        {"design": [0, 0, 1, 1], "weight_cost": [1, 2, 1, 2], "angle_deg": [0, 0, 3, 4]},
        {"angle_deg": [0, 1, 3, 4]},
    ),
    claims.corner_not_centre: (
        "cuts",
        {
            "place": ["corner", "centre", "random", "random"],
            "cells": 10,
            "ratio": 2,
            "angle_deg": [5, 0, 1, 1],
        },
        {"angle_deg": [5, 0, 6, 6]},
    ),
    claims.cut_size: (
        "cuts",
        {"place": [*["corner"] * 3, "centre"], "cells": [1, 3, 6, 6], "saving": [0, 0.1, 0.2, 0]},
        {"saving": [0, 0.2, 0.1, 0]},
    ),
    claims.corners_two: (
        "weightings",
        {"all_corners": [True, False], "correlation": 0.5, "ratio": [1, 2]},
        {"ratio": [1.01, 2]},
    ),
    claims.corners_converse: (
        "weightings",
        {"all_corners": [False, True] * 20, "support": np.arange(40) // 2, "ratio": [2, 1] * 20},
        {"ratio": [1, 1] + [2, 1] * 19},
    ),
    claims.corners_pairwise: (
        "binary_supports",
        {"corners": ["000"], "symmetric": True, "ratio": 1},
        {"ratio": 3},
    ),
    claims.one_hot_mixes: (
        "items",
        {
            "code": "one-hot",
            "sampling": ["without replacement", "without replacement", "with replacement"],
            "count": [3, 6, 3],
            "verdict": "decided",
            "ratio": [2, 2, 1],
        },
        {"ratio": [2, 1, 1]},
    ),
    claims.frequency_theory: (
        "frequencies",
        {"p": [1, 2], "q": 20, "ratio": [1.1, 1]},
        {"ratio": [1.1, 1.1]},
    ),
    claims.recurrent_cost: (
        "recurrence",
        {"code": ["modular", "random"], "cost": [4, 5]},
        {"cost": [4, 3.9]},
    ),
    claims.l1_cost: (
        "activity_costs",
        {"corners": [1, 1, 2], "cells": [0, 1, 2], "l1_saving": [0, 0.1, 0.1], "l2_saving": 0},
        {"l1_saving": [0, 0, 0.1]},
    ),
    claims.relu_optimal: (
        "tuning",
        {"sources": [1, 2], "distance": 0, "linear_distance": 1},
        {"distance": [0, 0.02]},
    ),
    claims.five_and_three: (
        "staircases",
        {"cells": [3, 5], "linear_ratio": [1, 2], "half_plane_ratio": 2, "single_relu_ratio": 2},
        {"linear_ratio": [2, 2]},
    ),
}


@pytest.mark.parametrize("claim", claims_in(claims), ids=lambda claim: claim.id)
def test_each_claim_can_hold_and_fail_and_fails_on_its_control(claim):
    table, columns, change = CASES[claim]
    others = {
        "half_grid_staircases": pd.DataFrame({"cells": [3], "linear_ratio": 2}),
        "weightings": pd.DataFrame({"all_corners": [False], "ratio": 2}),
    }
    true = others | {table: pd.DataFrame(columns)}
    assert claim.judge(true).verdict == "holds"
    assert claim.judge(others | {table: pd.DataFrame(columns | change)}).verdict == "fails"
    assert claim.judge(claim.claim.control.edit(true)).verdict == "fails"


def test_a_five_by_five_grid_first_mixes_without_a_triangle_of_three_cells():
    mixed = pd.DataFrame(cuts.half_grid_staircases()).query("linear_ratio > 1 + 1e-8")
    assert mixed[mixed.cells == mixed.cells.min()].heights.tolist() == ["2 1"]
