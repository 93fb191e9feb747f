from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from neuropriors.replication.experiments.gem.training_structure.distances import (
    ClassDistances,
    class_distances,
    principal_axes,
)


@given(st.integers(3, 8), st.integers(0, 99))
def test_distances_match_a_loop_over_pairs_after_scikit_learns_pca(neurons, seed):
    rng = np.random.default_rng(seed)
    activity, labels = 5 + rng.normal(size=(20, neurons)), rng.integers(3, size=20)
    scores = PCA(3).fit_transform(activity)
    pairs = {True: [], False: []}
    for i, j in combinations(range(20), 2):
        pairs[labels[i] == labels[j]].append(np.linalg.norm(scores[i] - scores[j]))
    found = class_distances(activity, labels, components=3)
    assert found.within == pytest.approx(np.mean(pairs[True]))
    assert found.between == pytest.approx(np.mean(pairs[False]))


def test_axes_come_largest_first():
    variances, directions = principal_axes(np.array([[1, 0], [-1, 0], [0, 3], [0, -3]]), 2)
    assert variances == pytest.approx([6, 2 / 3])
    assert np.abs(directions) == pytest.approx(np.array([[0, 1], [1, 0]]))


def test_a_silent_network_has_no_distance_and_a_diverged_one_no_value():
    labels = np.array([0, 0, 1, 1])
    assert class_distances(np.zeros((4, 5)), labels, 3) == ClassDistances(0, 0)
    assert np.isnan(class_distances(np.full((4, 5), np.nan), labels, 3).within)
