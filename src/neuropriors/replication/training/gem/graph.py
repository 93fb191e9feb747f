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


def merged(ties: Array, communities: Array) -> Array:
    """The graph whose nodes are the communities, from the weight between each and each node.

    A loop holds the weight inside a community.
    """
    occupied = np.unique(communities)
    return ties[occupied] @ (communities[:, None] == occupied).astype(ties.dtype)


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
    order, rise = np.random.RandomState(seed).permutation(len(graph)), np.inf
    while rise > TOLERANCE:
        communities, ties, degrees = np.argsort(order), graph[order], graph @ np.ones_like(graph[0])
        if not 0 < degrees.sum() < np.inf:
            return np.nan
        rise = move_nodes(graph, order, communities, ties, degrees, (graph > 0).argmax(axis=1))
        graph = merged(ties, communities)
        order = np.arange(len(graph))
    return newman_q(graph)


@kernel
def move_nodes(
    graph: Array, order: Array, communities: Array, ties: Array, degrees: Array, firsts: Array
) -> float:
    """Move each node to the neighbouring community that raises Q most, until Q stops rising.

    Returns the whole rise. Community c starts as the node `order[c]`, and `ties[c, node]` is the
    weight between the two. Keeping that table spares a node that stays a walk over its edges.
    `firsts` has each node's first neighbour: an input is wired to none of the many other inputs.
    """
    totals, sizes = degrees[order].astype(np.float64), np.ones_like(order)
    total, rise, before = totals.sum(), 0.0, -np.inf
    while rise - before > TOLERANCE:
        before, occupied = rise, np.flatnonzero(sizes)
        for node in order:
            own, first, share = communities[node], firsts[node], degrees[node] / total
            totals[own] -= degrees[node]
            staying = ties[own, node] - graph[node, node] - share * totals[own]
            best, most, nearby = own, staying, communities[first:]
            for c in nearby if len(nearby) < len(occupied) else occupied:
                if sizes[c]:
                    gain = ties[c, node] - share * totals[c]
                    if gain > most and ties[c, node] > 0 and c != own:
                        best, most = c, gain
            totals[best] += degrees[node]
            if best != own:
                rise += 2 * (most - staying) / total
                communities[node], sizes[own], sizes[best] = best, sizes[own] - 1, sizes[best] + 1
                edges, left, joined = graph[node, first:], ties[own, first:], ties[best, first:]
                for other in range(len(edges)):
                    left[other] -= edges[other]
                    joined[other] += edges[other]
    return rise
