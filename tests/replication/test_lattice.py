import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuropriors.metrics.multiinformation import multiinformation
from neuropriors.replication.experiments.shared.lattice import add_correlated, cut_corner, lattice

CUBE, SCENE = [21, 21, 21], [4, 4, 6, 4]


@given(st.integers(1, 20))
def test_a_cut_removes_a_tetrahedral_number_of_points(steps):
    assert (cut_corner(CUBE, steps / 20) == 0).sum() == math.comb(steps + 2, 3)


@pytest.mark.parametrize(
    ("levels", "depth", "kept", "dependence"),
    [
        (CUBE, 0.5, 9041, 0.0024),
        (CUBE, 1.0, 7721, 0.0145),
        (SCENE, 0.1, 383, 0.0004),
        (SCENE, 1.0, 355, 0.0111),
        (SCENE, 1.3, 319, 0.0229),
    ],
)
def test_cuts_match_the_authors(levels, depth, kept, dependence):
    counts = cut_corner(levels, depth)
    assert counts.sum() == kept
    assert multiinformation(lattice(levels), counts) == pytest.approx(dependence, abs=5e-5)


@given(st.lists(st.integers(2, 6), min_size=2, max_size=4), st.floats(0, 2))
def test_correlation_keeps_every_point(levels, share):
    counts = add_correlated(levels, share, 0.9, np.random.default_rng(0))
    assert counts.min() >= 1
    assert counts.sum() <= (1 + share) * math.prod(levels)


def test_the_added_points_have_the_stated_correlation_and_fill_the_range():
    added = add_correlated(CUBE, 2, 0.9, np.random.default_rng(0)) - 1
    points = lattice(CUBE).repeat(added, axis=0)
    assert np.corrcoef(points.T)[np.triu_indices(3, 1)] == pytest.approx(0.9, abs=0.02)
    assert points.std(axis=0) == pytest.approx(1 / 5.15, abs=0.01)
    assert points.mean(axis=0) == pytest.approx(0.5, abs=0.01)
