"""Each network's accuracy on long walks, and what its neurons tell of the objects."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from neuropriors.replication.core.runs import Run, generator
from neuropriors.replication.core.tables import Rows, Tables
from neuropriors.replication.experiments.memory import measures
from neuropriors.replication.experiments.memory.object_tracking import Measure, task
from neuropriors.replication.experiments.memory.tasks import places, reported

PLACES_IN_ROOMS = places(task.ROOMS)  # rooms x objects
SOURCES = "object 1", "object 2", "object 3"


def networks(settings: Measure, runs: list[Run]) -> Tables:
    tables = measures.measured(runs, settings.tolerances, partial(scores, settings))
    tables["runs"]["solved"] &= tables["runs"].accuracy >= settings.least_accuracy
    return tables


def scores(settings: Measure, run: Run) -> dict[str, Rows]:
    """`hidden_` scores are of the third object's neurons, held against the other two objects."""
    network, shares = measures.network_of(run), task.room_probabilities(run.labels["random_share"])
    size = settings.test_rooms, settings.test_moves
    walks = task.random_walks(shares, *size, generator("test rooms", run.seed))
    correct = reported(network.outputs(network.activity(walks))) == reported(walks.targets)
    on_entering = task.walks(task.ROOMS, np.empty((len(shares), 0), dtype=int), shares)
    activity = network.activity(on_entering)[:, 0]

    found = {
        n: measures.conditional_modularity(activity, PLACES_IN_ROOMS[:, :n], shares, SOURCES[:n])
        for n in (3, 2)  # the objects that the analyst knows of
    }
    own_object = found[3].matrix.argmax(axis=0) + 1
    hidden = replace(found[2], active=found[2].active & (own_object == 3))
    false_tuning = pd.Series(measures.explained(activity, PLACES_IN_ROOMS[:, :2], shares))
    row = {
        "accuracy": correct.all(axis=2).mean(),  # of steps, with every object in its place
        "score": found[3].score,
        "hidden_score": hidden.score if hidden.active.any() else np.nan,
        "hidden_explained": false_tuning[hidden.active].mean(),
    }
    information = pd.concat(
        found[known].to_frame().assign(known_objects=known, own_object=np.tile(own_object, known))
        for known in found
    )
    return {"runs": row, "information": information}
