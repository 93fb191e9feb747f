"""Each network's accuracy on long walks, and what its neurons tell of the objects."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.modularity import Modularity
from neuropriors.replication.core.runs import Run, generator
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.memory.explained import conditional_modularity
from neuropriors.replication.experiments.memory.object_tracking import Measure
from neuropriors.replication.experiments.memory.object_tracking import task as objects
from neuropriors.replication.experiments.memory.solver.network import Network
from neuropriors.replication.experiments.memory.tables import convergence, network_of, run_key
from neuropriors.replication.experiments.memory.torus import PLACES, places
from neuropriors.replication.experiments.memory.trials import Trials


def networks(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    rows, frames = [], []
    for run in runs:
        network, shares = (
            network_of(run),
            objects.room_probabilities(run.arrays["random_share"].item()),
        )
        size = settings.test_rooms, settings.test_moves
        walks = objects.random_walks(shares, *size, generator("test rooms", run.seed))
        correct = accuracy(network, walks)

        at_start = objects.walks(objects.ROOMS, np.empty((len(shares), 0), dtype=int), shares)
        activity = network.activity(at_start)[:, 0]
        three, two = (information(activity, shares, known) for known in (3, 2))
        own_object = three.matrix.argmax(axis=0) + 1
        hidden = Modularity(two.matrix, two.active & (own_object == 3), two.sources, two.neurons)

        row = convergence(run, settings.tolerances)
        row["solved"] &= correct >= settings.least_accuracy
        scores = {
            "score": three.score,
            "hidden_score": hidden.score if hidden.used.any() else np.nan,
        }
        rows.append(row | {"accuracy": correct} | scores)
        for known, found in (3, three), (2, two):
            labels = {"known_objects": known, "own_object": np.tile(own_object, known)}
            frames.append(found.to_frame().assign(**run_key(run), **labels))
    return {"runs": pd.DataFrame(rows), "information": pd.concat(frames)}


def accuracy(network: Network, walks: Trials) -> float:
    """The share of steps at which the network places every object correctly."""
    shape = -1, objects.OBJECTS, PLACES
    reported = network.outputs(network.activity(walks)).reshape(shape).argmax(axis=2)
    return float((reported == walks.targets.reshape(shape).argmax(axis=2)).all(axis=1).mean())


def information(activity: Array, shares: Array, known: int) -> Modularity:
    """What the neurons tell of the first `known` objects' places."""
    sources = tuple(f"object {number + 1}" for number in range(known))
    return conditional_modularity(activity, places(objects.ROOMS)[:, :known], shares, sources)
