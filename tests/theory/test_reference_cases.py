"""Hard designs, on which the ratio and the least energy must be the reference solver's."""

from itertools import permutations, product

import numpy as np
import pytest
from scipy.linalg import block_diag

from neuropriors.theory import optimum, predict
from tests.theory.reference import best_neurons, brute_ratio, centred, least_energy


def grid(*sides, less=()):
    return [cell for cell in product(*map(range, sides)) if cell not in less]


def cut(side, depth):
    """A square grid less the triangle of cells at one corner."""
    return [cell for cell in grid(side, side) if sum(cell) >= depth]


def staircase(side, heights):
    return grid(side, side, less=[(i, j) for i, top in enumerate(heights) for j in range(top)])


# name: (verdict, sources, weights)
SCALAR = {
    "grid": ("modular", grid(5, 5), None),
    "less 1 corner cell": ("modular", cut(5, 1), None),
    "less 3 corner cells": ("mixed", cut(5, 2), None),
    "less 6 corner cells": ("mixed", cut(5, 3), None),
    "less 6, with one put back": ("modular", [*cut(5, 3), (1, 1)], None),
    "3 corner cells of no weight": ("mixed", grid(5, 5), [int(i + j > 1) for i, j in grid(5, 5)]),
    "a heavy diagonal": ("modular", grid(5, 5), [20 if i == j else 1 for i, j in grid(5, 5)]),
    "9 x 9 less 6": ("modular", cut(9, 3), None),
    "9 x 9 less a staircase of 9": ("mixed", staircase(9, [5, 3, 1]), None),
    "9 x 9 less 10": ("mixed", cut(9, 4), None),
    "factorial": ("modular", grid(2, 2, 2), None),
    "half factorial": ("mixed", [cell for cell in grid(2, 2, 2) if sum(cell) % 2], None),
    "indefinite": ("modular", grid(3, 3), [20, 10, 10, 10, 40, 1, 1, 5, 100]),
    "indefinite and skewed": ("modular", grid(3, 3), [150, 1, 3, 10, 1, 25, 10, 1, 1]),
    "every facet passes": ("mixed", grid(3, 3, less=[(2, 0)]), [1, 1, 7, 35, 1, 1, 1, 160]),
    "every facet passes, two corners gone": (
        "mixed",
        grid(3, 3, less=[(1, 0), (2, 2)]),
        [1, 1, 150, 15, 30, 4, 1],
    ),
    "every facet passes, three sources": (
        "mixed",
        grid(3, 2, 2, less=[(2, 1, 0)]),
        [150, 1, 20, 1, 20, 1, 1, 1, 1, 5, 20],
    ),
    "one heavy point": ("mixed", [(0, 0), (0, 1), (1, 2), (3, 0), (3, 2)], [5, 100, 2, 1, 5]),
}


@pytest.mark.parametrize(("verdict", "sources", "weights"), SCALAR.values(), ids=SCALAR)
def test_scalar_sources(verdict, sources, weights):
    found = predict(sources, weights)
    assert found.verdict == verdict
    assert found.ratio == pytest.approx(brute_ratio(sources, weights), rel=1e-8)
    assert optimum(sources, weights).energy == pytest.approx(least_energy(sources, weights))


@pytest.mark.parametrize(
    ("items", "repeats", "verdict"),
    [
        (3, True, "modular"),
        (3, False, "mixed"),
        (4, True, "modular"),
        (4, False, "mixed"),
        (6, True, "modular"),
        (6, False, "modular"),
    ],
)
def test_two_items_on_a_circle(items, repeats, verdict):
    pairs = grid(items, items) if repeats else list(permutations(range(items), 2))
    angles = 2 * np.pi * np.array(pairs) / items
    sources = np.stack([np.cos(angles), np.sin(angles)], axis=2).reshape(-1, 4)
    x, covariance = centred(sources)
    # A regular polygon's best neurons face its sides, so its block of F is the apothem squared.
    own = block_diag(np.ones((2, 2)), np.ones((2, 2))) > 0
    form = np.where(own, np.cos(np.pi / items) ** 2 * np.eye(4), -covariance)
    found = predict(sources, groups=[[0, 1], [2, 3]])
    assert found.verdict == verdict
    assert found.ratio == pytest.approx(best_neurons(x, form)[0], rel=1e-5)
    assert optimum(sources).energy == pytest.approx(least_energy(sources))
