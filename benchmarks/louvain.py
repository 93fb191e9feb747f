"""One snapshot of a 784-100-100-10 network, made a graph and partitioned, against networkx."""

from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
from sklearn.neural_network import MLPClassifier

from benchmarks.timing import Timing, seconds
from neuropriors.replication.gem.graph import louvain_q, wiring_graph
from neuropriors.replication.gem.images.sets import load_images

RESTARTS = 5
Q_TOLERANCE = 0.003


def trained_weights():
    """The weights after about 1,000 batches of 64 digits."""
    digits = load_images("digits", Path())
    pixels = digits.train_images / np.float32(255)
    network = MLPClassifier((100, 100), batch_size=64, random_state=0)
    for _ in range(16):
        network.partial_fit(pixels, digits.train_labels, classes=range(10))
    return network.coefs_


def our_q(weights, seed):
    return louvain_q(wiring_graph(weights), seed)


def networkx_q(weights, seed):
    graph, first = nx.Graph(), 0
    for weight in weights:
        after = first + len(weight)
        graph.add_weighted_edges_from(
            (first + i, after + j, strength)
            for i, row in enumerate(np.abs(weight).tolist())
            for j, strength in enumerate(row)
        )
        first = after
    return nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=seed))


def over_restarts(find_q):
    """The mean time and the mean Q, since both depend on the order in which nodes are visited."""
    found = []
    total = seconds(lambda: found.extend(map(find_q, range(RESTARTS))), repeats=1)
    return total / RESTARTS, np.mean(found)


def run():
    weights = trained_weights()
    ours_s, ours = over_restarts(partial(our_q, weights))
    baseline_s, theirs = over_restarts(partial(networkx_q, weights))
    note = f"mean Q of {RESTARTS} restarts: {ours:.4f}, networkx {theirs:.4f}"
    if not abs(ours - theirs) <= Q_TOLERANCE:
        raise AssertionError(f"The partitions are not equally good; {note}")
    return [Timing("louvain", ours_s, baseline_s, target=15, note=note)]
