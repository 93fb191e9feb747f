from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag

from neuropriors.replication.training.gem.graph import louvain_q, merged, newman_q, wiring_graph


def random_layers(sizes, seed):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=shape) for shape in pairwise(sizes)]


def test_neurons_are_nodes_and_weight_sizes_are_edges():
    graph = wiring_graph([np.array([[1.0], [-2.0]]), np.array([[-3.0]])])
    assert graph.tolist() == [[0, 0, 1, 0], [0, 0, 2, 0], [1, 2, 0, 3], [0, 0, 3, 0]]


@pytest.mark.parametrize("streams", [1, 2, 5])
def test_k_separate_streams_have_q_of_one_less_one_over_k(streams):
    layers = [block_diag(*[np.ones(shape)] * streams) for shape in [(4, 3), (3, 2)]]
    assert louvain_q(wiring_graph(layers), seed=0) == pytest.approx(1 - 1 / streams, abs=1e-9)


def test_a_ring_of_cliques_has_its_closed_form():
    cliques, inside = 6, 10  # five nodes each, and one edge on to the next
    graph = nx.to_numpy_array(nx.ring_of_cliques(cliques, 5))
    assert louvain_q(graph, seed=0) == pytest.approx(inside / (inside + 1) - 1 / cliques)


def test_the_karate_club_reaches_its_known_optimum():
    graph = nx.to_numpy_array(nx.karate_club_graph(), weight=None)
    assert max(louvain_q(graph, seed) for seed in range(20)) == pytest.approx(0.4198, abs=1e-4)


@given(st.lists(st.integers(1, 6), min_size=2, max_size=4), st.integers(0, 99))
def test_q_of_any_partition_is_that_of_networkx(sizes, seed):
    graph = wiring_graph(random_layers(sizes, seed))
    labels = np.random.default_rng(seed).integers(3, size=sum(sizes))
    parts = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    expected = nx.community.modularity(nx.from_numpy_array(graph), parts)
    assert newman_q(merged(np.eye(3)[labels].T @ graph, labels)) == pytest.approx(
        expected, abs=1e-12
    )


@pytest.mark.slow
def test_louvain_finds_as_good_a_partition_as_networkx():
    graph = wiring_graph(random_layers([144, 30, 30, 10], seed=0))
    theirs = nx.from_numpy_array(graph)
    partitions = [nx.community.louvain_communities(theirs, seed=seed) for seed in range(8)]
    expected = np.mean([nx.community.modularity(theirs, parts) for parts in partitions])
    ours = np.mean([louvain_q(graph, seed) for seed in range(8)])
    assert ours == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize("factor", [-1.0, 2.0**-200, 2.0**200])
def test_q_ignores_the_sign_and_unit_of_the_weights(factor):
    layers = random_layers([12, 6, 3], seed=1)
    rescaled = wiring_graph([factor * layer for layer in layers])
    assert louvain_q(rescaled, seed=0) == pytest.approx(louvain_q(wiring_graph(layers), seed=0))


def test_a_neuron_with_no_wires_changes_nothing():
    assert louvain_q(wiring_graph([np.diag([1.0, 0.0, 1.0])]), seed=0) == pytest.approx(0.5)


@pytest.mark.parametrize("value", [0.0, np.nan, np.inf])
def test_an_empty_or_diverged_network_has_no_q(value):
    assert np.isnan(louvain_q(wiring_graph([np.full((3, 2), value)]), seed=0))
