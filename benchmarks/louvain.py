"""One snapshot of a 784-100-100-10 network, made a graph and partitioned, against igraph."""

from functools import partial
from pathlib import Path
from random import Random

import igraph
import numpy as np
from sklearn.neural_network import MLPClassifier

from benchmarks.timing import Timing, seconds
from neuropriors.replication.experiments.gem import Data
from neuropriors.replication.experiments.gem.images import load_images
from neuropriors.replication.training.gem.graph import louvain_q, wiring_graph

RESTARTS = 20
Q_TOLERANCE = 0.001


def trained_weights():
    """The weights after about 1,000 batches of 64 digits."""
    digits = load_images(Data(images="digits"), Path())
    pixels = digits["train_images"] / np.float32(255)
    network = MLPClassifier((100, 100), batch_size=64, random_state=0)
    for _ in range(16):
        network.partial_fit(pixels, digits["train_labels"], classes=range(10))
    return network.coefs_


def our_q(weights, seed):
    return louvain_q(wiring_graph(weights), seed)


def igraph_q(graph, weights, seed):
    """The `graph` is built outside the timing, since every snapshot has the same edges."""
    igraph.set_random_number_generator(Random(seed))
    strengths = np.abs(np.concatenate([weight.ravel() for weight in weights])).tolist()
    return graph.community_multilevel(strengths).modularity


def over_restarts(find_q):
    """The mean time and the mean Q, since both depend on the order in which nodes are visited."""
    find_q(0)  # compiles
    found = []
    total = seconds(lambda: found.extend(map(find_q, range(RESTARTS))), repeats=1)
    return total / RESTARTS, np.mean(found)


def run():
    weights = trained_weights()
    ours_s, ours = over_restarts(partial(our_q, weights))
    edges = np.argwhere(np.triu(wiring_graph([np.ones_like(weight) for weight in weights])))
    baseline_s, theirs = over_restarts(partial(igraph_q, igraph.Graph(edges.tolist()), weights))
    note = f"mean Q of {RESTARTS} restarts: {ours:.4f}, igraph {theirs:.4f}"
    if not ours >= theirs - Q_TOLERANCE:
        raise AssertionError(f"Our partitions are worse; {note}")
    return [Timing("louvain-igraph", ours_s, baseline_s, note=note)]
