"""Newman's modularity Q of a feedforward network's wiring, with Louvain's communities.

A neuron is a node, and a weight is an undirected edge of strength |W|. Biases play no part, nothing
is thresholded, and the resolution is 1.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from neuropriors.arrays import Array
from neuropriors.replication.training.kernel import kernel

# A smaller rise of Q ends the search. It is tiny, since a dense graph's whole Q is under 0.1.
TOLERANCE = 1e-6


def wiring_graph(weights: Sequence[Array]) -> Array:
    """The adjacency matrix of layers of weights (inputs x outputs), with the input nodes first."""
    bounds = np.cumsum([0, len(weights[0]), *(weight.shape[1] for weight in weights)])
    layers = [slice(*ends) for ends in pairwise(bounds)]
    graph = np.zeros((bounds[-1], bounds[-1]), np.result_type(*weights))
    for weight, (inputs, outputs) in zip(weights, pairwise(layers), strict=True):
        graph[inputs, outputs] = np.abs(weight)
        graph[outputs, inputs] = graph[inputs, outputs].T
    return graph


def merged(graph: Array, communities: Array) -> Array:
    """The graph whose nodes are the communities. A loop holds the weight inside one."""
    members = (communities == np.unique(communities)[:, None]).astype(graph.dtype)
    return members @ graph @ members.T


def newman_q(communities: Array) -> float:
    """Q of a `merged` graph: the sum of (share of the weight inside) - (share of the degree)^2."""
    shares = communities / communities.sum(dtype=float)
    return float(np.trace(shares) - (shares.sum(axis=1) ** 2).sum())


def louvain_q(graph: Array, seed: int) -> float:
    """Q of the partition that Louvain finds, visiting the nodes in an order drawn from `seed`.

    A graph with no edges, or with an edge that is not finite, has no Q and gives NaN.

    >>> round(louvain_q(wiring_graph([np.eye(4)]), seed=0), 6)  # four separate wires
    0.75
    """
    total = graph.sum()
    if not 0 < total < np.inf:
        return np.nan
    shares = (graph / total).astype(np.float32, copy=False)
    order, rise = np.random.RandomState(seed).permutation(len(graph)), np.inf
    while rise > TOLERANCE:
        communities = np.empty_like(order)
        communities[order] = np.arange(len(order))
        rise = move_nodes(shares, order, communities, shares[order], shares.sum(axis=1))
        shares = merged(shares, communities)
        order = np.arange(len(shares))
    return newman_q(shares)


@kernel
def move_nodes(
    shares: Array, order: Array, communities: Array, ties: Array, degrees: Array
) -> float:
    """Move each node to the neighbouring community that raises Q most, until Q stops rising.

    Returns the whole rise. Community c starts as the node `order[c]`, and `ties[c, node]` is the
    weight between the two. Keeping that table spares a node that stays a walk over its edges.
    """
    nodes = len(order)
    totals, sizes = np.empty(nodes, np.float64), np.empty(nodes, np.int64)
    occupied, count = np.empty(nodes, np.int64), nodes
    for c in range(nodes):
        totals[c], sizes[c], occupied[c] = degrees[order[c]], 1, c
    rise, before = 0.0, -np.inf
    while rise - before > TOLERANCE:
        before = rise
        for node in order:
            own, degree = communities[node], degrees[node]
            totals[own] -= degree
            staying = ties[own, node] - shares[node, node] - degree * totals[own]
            best, most, kept = own, staying, 0
            for c in occupied[:count]:
                if sizes[c]:
                    occupied[kept], kept = c, kept + 1
                    gain = ties[c, node] - degree * totals[c]
                    if gain > most and ties[c, node] > 0 and c != own:
                        best, most = c, gain
            count = kept
            totals[best] += degree
            if best != own:
                rise += 2 * (most - staying)
                communities[node], sizes[own], sizes[best] = best, sizes[own] - 1, sizes[best] + 1
                edges, left, joined = shares[node], ties[own], ties[best]
                for other in range(nodes):
                    left[other] -= edges[other]
                    joined[other] += edges[other]
    return rise
