"""Each network's accuracy on long walks, and what its neurons tell of the objects."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.modularity import Modularity
from neuropriors.replication.core.runs import Run, generator
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.memory import measures
from neuropriors.replication.experiments.memory.network import Network
from neuropriors.replication.experiments.memory.object_tracking import Measure, task
from neuropriors.replication.experiments.memory.tasks import PLACES, Trials, places

PLACES_IN_ROOMS = places(task.ROOMS)  # rooms x objects


def networks(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    table = measures.runs_table(runs, settings.tolerances, partial(scores, settings))
    table["solved"] &= table.get("accuracy", 0) >= settings.least_accuracy
    return {"runs": table, "information": measures.stacked(runs, information, "random_share")}


def scores(settings: Measure, run: Run) -> dict[str, float]:
    """`hidden_` scores are of the third object's neurons, held against the other two objects."""
    activity, shares = activity_by_room(run)
    size = settings.test_rooms, settings.test_moves
    walks = task.random_walks(shares, *size, generator("test rooms", run.seed))
    three, two = (modularity(activity, shares, known) for known in (3, 2))
    found = {"accuracy": accuracy(measures.network_of(run), walks), "score": three.score}
    hidden = replace(two, active=two.active & (three.matrix.argmax(axis=0) == 2))
    if not hidden.active.any():
        return found | {"hidden_score": np.nan, "hidden_explained": np.nan}
    false_tuning = measures.explained(activity[:, hidden.active], PLACES_IN_ROOMS[:, :2], shares)
    return found | {"hidden_score": hidden.score, "hidden_explained": false_tuning.mean()}


def information(run: Run) -> pd.DataFrame:
    found = {known: modularity(*activity_by_room(run), known) for known in (3, 2)}
    own_object = found[3].matrix.argmax(axis=0) + 1
    return pd.concat(
        found[known].to_frame().assign(known_objects=known, own_object=np.tile(own_object, known))
        for known in found
    )


def activity_by_room(run: Run) -> tuple[Array, Array]:
    """The activity on entering each room (rooms x neurons), and how often that room occurs."""
    shares = task.room_probabilities(run.arrays["random_share"].item())
    at_start = task.walks(task.ROOMS, np.empty((len(shares), 0), dtype=int), shares)
    return measures.network_of(run).activity(at_start)[:, 0], shares


def accuracy(network: Network, walks: Trials) -> float:
    """The share of steps at which the network places every object correctly."""
    shape = -1, task.OBJECTS, PLACES
    reported = network.outputs(network.activity(walks)).reshape(shape).argmax(axis=2)
    return float((reported == walks.targets.reshape(shape).argmax(axis=2)).all(axis=1).mean())


def modularity(activity: Array, shares: Array, known: int) -> Modularity:
    """What the neurons tell of the first `known` objects' places."""
    sources = tuple(f"object {number + 1}" for number in range(known))
    return measures.conditional_modularity(activity, PLACES_IN_ROOMS[:, :known], shares, sources)
