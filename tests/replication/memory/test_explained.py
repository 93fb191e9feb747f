import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

from neuropriors.replication.experiments.memory.measures import explained, uniquely_explained

PAIRS = np.argwhere(~np.eye(4, dtype=bool))


@given(st.integers(0, 1000))
def test_explained_variance_is_the_weighted_r_squared(seed):
    random = np.random.default_rng(seed)
    activity, weights = random.normal(size=(12, 1)), random.uniform(0.1, 1, 12)
    design = np.eye(4)[PAIRS].reshape(12, -1)
    expected = LinearRegression().fit(design, activity, weights).score(design, activity, weights)
    assert explained(activity, PAIRS, weights) == pytest.approx([expected])


def test_a_correlated_factor_gets_no_credit_and_a_constant_neuron_none_at_all():
    activity = np.column_stack([PAIRS[:, 0] == 0, np.full(12, 0.1)])
    assert explained(activity, PAIRS[:, 1:], np.ones(12)) == pytest.approx([1 / 9, 0])
    unique = uniquely_explained(activity, PAIRS, np.ones(12))
    assert unique == pytest.approx(np.array([[8 / 9, 0], [0, 0]]))
