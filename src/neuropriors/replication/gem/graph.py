"""Newman's modularity Q of a feedforward network's wiring, with Louvain's communities.

A neuron is a node, and a weight is an undirected edge of strength |W|. Biases play no part, nothing
is thresholded, and the resolution is 1.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sknetwork.clustering import Louvain

from neuropriors.arrays import Array

# scikit-network's default of 1e-3 stops early on dense graphs, whose whole Q is under 0.1.
TOLERANCE = 1e-6


def wiring_graph(weights: Sequence[Array]) -> sparse.csr_matrix:
    """The adjacency matrix of layers of weights (inputs x outputs), with the input nodes first."""
    blocks = np.full((len(weights) + 1, len(weights) + 1), None)
    for layer, weight in enumerate(weights):
        edges = sparse.csr_matrix(np.abs(weight), dtype=float)
        blocks[layer, layer + 1], blocks[layer + 1, layer] = edges, edges.T
    return sparse.bmat(blocks, format="csr")


def newman_q(graph: sparse.csr_matrix, communities: Array) -> float:
    """Q = sum over communities of (share of the weight inside) - (share of the degree)^2."""
    members = np.eye(communities.max() + 1)[communities]
    shares = members.T @ (graph @ members) / graph.sum()
    return float(np.trace(shares) - (shares.sum(axis=1) ** 2).sum())


def louvain_q(graph: sparse.csr_matrix, seed: int) -> float:
    """Q of the partition that Louvain finds, visiting the nodes in an order drawn from `seed`.

    A graph with no edges, or with an edge that is not finite, has no Q and gives NaN.

    >>> round(louvain_q(wiring_graph([np.eye(4)]), seed=0), 6)  # four separate wires
    0.75
    """
    if not 0 < graph.sum() < np.inf:
        return np.nan
    louvain = Louvain(
        modularity="newman",
        tol_optimization=TOLERANCE,
        tol_aggregation=TOLERANCE,
        shuffle_nodes=True,
        random_state=seed,
        return_probs=False,
        return_aggregate=False,
    )
    return newman_q(graph, louvain.fit_predict(graph))
