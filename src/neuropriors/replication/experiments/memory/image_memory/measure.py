"""How image and time interact in each neuron, in the networks and in any recordings."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.metrics.modularity import active_neurons
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Rows, Tables
from neuropriors.replication.experiments.memory import WITHOUT, Tolerances, measures, tasks
from neuropriors.replication.experiments.memory.recordings import Layout, read_recordings

LAYOUT = Layout(("first", "second"), tasks.IMAGES, repeats=False, timed=True)
COURSES = ["neuron", "percentile", "interaction", "place", "image", "time", "activity"]
PERCENTILES = 90, 50, 10  # of the interaction among active neurons: the examples that are drawn


def networks(settings: Tolerances, runs: list[Run]) -> Tables:
    return measures.measured(runs, settings, interactions)


def interactions(run: Run) -> dict[str, Rows]:
    pairs, _ = tasks.shown_pairs(tasks.IMAGES, WITHOUT)
    activity = measures.network_of(run).activity(tasks.image_task())
    neurons = tuning(activity, pairs, np.arange(activity.shape[2]))
    share = (neurons.interaction[neurons.active] > measures.TUNED).mean()
    examples = courses(activity, pairs, np.arange(tasks.IMAGE_STEPS), neurons)
    return {"runs": {"conjunctive_share": share}, "tuning": neurons, "courses": examples}


def recordings(files: list[Path]) -> Tables:
    if not files:
        return {"recorded_courses": pd.DataFrame(columns=COURSES)}
    found = read_recordings(files, LAYOUT)
    neurons = tuning(found.means(), found.pairs, found.neurons)
    if not neurons.active.any():
        raise InputError(f"No neuron's activity varies in {files[0]}. Check its 'activity' column.")
    return {"recorded_courses": courses(found.means(), found.pairs, found.times, neurons)}


def tuning(activity: Array, pairs: Array, names: Array) -> pd.DataFrame:
    """The share of each neuron's variance that needs the images' effects to change with time.

    `activity` is pairs x times x neurons. Time's own effect may have any shape.
    """
    count, times, neurons = activity.shape
    variance = activity.var(axis=(0, 1))
    even = np.ones(count)
    by_time = measures.explained(activity.reshape(count, -1), pairs, even).reshape(times, neurons)
    changing = (by_time * activity.var(axis=0)).mean(axis=0)
    mean = activity.mean(axis=1)
    steady = measures.explained(mean, pairs, even) * mean.var(axis=0)
    interaction = (changing - steady) / np.where(variance > 0, variance, 1)
    active = active_neurons(activity.reshape(-1, neurons))
    return pd.DataFrame({"neuron": names, "interaction": interaction, "active": active})


def courses(activity: Array, pairs: Array, times: Array, neurons: pd.DataFrame) -> pd.DataFrame:
    """The example neurons' mean time courses, by first image and by second."""
    ranked = neurons[neurons.active].sort_values("interaction", kind="stable")
    rows = []
    for percentile in PERCENTILES if len(ranked) else ():
        index = ranked.index[round(percentile / 100 * (len(ranked) - 1))]
        example = neurons.neuron[index], percentile, neurons.interaction[index]
        for place, image in product(range(2), range(tasks.IMAGES)):
            course = activity[pairs[:, place] == image, :, index].mean(axis=0)
            labels = *example, LAYOUT.item_columns[place], image + 1
            rows += [(*labels, *point) for point in zip(times, course, strict=True)]
    return pd.DataFrame(rows, columns=COURSES)
