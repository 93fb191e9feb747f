"""How each network divides its neurons between space and reward, and what the theory expects."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from neuropriors.arrays import Array
from neuropriors.metrics.linear_cinfom import linear_cinfom
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Rows, Tables
from neuropriors.replication.experiments.memory import Tolerances, measures, tasks
from neuropriors.replication.experiments.memory.reward_location import task
from neuropriors.theory.verdict import predict

SOURCES = "position", "displacement"


def networks(settings: Tolerances, runs: list[Run]) -> Tables:
    return measures.measured(runs, settings, division)


def division(run: Run) -> dict[str, Rows]:
    states, activity = activity_by_state(run)
    found = measures.conditional_modularity(activity, states, np.ones(len(states)), SOURCES)
    row = {"paper_score": linear_cinfom(activity, states).score, "conditional_score": found.score}
    shares = {f"{name}_share": share for name, share in zip(SOURCES, found.matrix, strict=True)}
    neurons = pd.DataFrame({"neuron": range(activity.shape[1]), "active": found.active} | shares)
    return {"runs": row, "neurons": neurons, "maps": room_maps(states, activity)}


def theory(runs: list[Run]) -> Tables:
    rows, ranges = [], []
    examples = {run.arrays["fixed_share"].item(): run for run in runs if not run.failed}
    for share, run in examples.items():
        probabilities = probabilities_of(run)
        states = np.argwhere(probabilities)
        verdict = exact_verdict(probabilities, run.arrays["weight_cost"].item())
        modular = {"modular_paper_score": linear_cinfom(tasks.one_hot(states), states).score}
        rows.append({"fixed_share": share} | verdict | modular)
        labels = {"probability": probabilities[probabilities > 0], "fixed_share": share}
        ranges.append(pd.DataFrame(states, columns=list(SOURCES)).assign(**labels))
    return {"theory": pd.DataFrame(rows), "ranges": pd.concat(ranges)}


def probabilities_of(run: Run) -> Array:
    return task.state_probabilities(*(run.arrays[n].item() for n in ("fixed_share", "walk_states")))


def activity_by_state(run: Run) -> tuple[Array, Array]:
    """Every state that can occur (states x 2), and the activity in it (states x neurons)."""
    walks = task.covering_walks(probabilities_of(run))
    visited = tasks.reported(walks.targets).reshape(-1, 2)
    states, first = np.unique(visited, axis=0, return_index=True)
    return states, measures.network_of(run).activity(walks).reshape(len(visited), -1)[first]


def room_maps(states: Array, activity: Array) -> pd.DataFrame:
    """Each neuron's activity at each position, in the two rooms that occur at every share."""
    rooms = tasks.places(tasks.CELLS[states].sum(axis=1))
    index = pd.MultiIndex.from_arrays([rooms, states[:, 0]], names=["room", "position"])
    maps = pd.DataFrame(activity, index)[np.isin(rooms, [task.START, task.CENTRE])]
    return maps.melt(var_name="neuron", value_name="activity", ignore_index=False).reset_index()


def exact_verdict(probabilities: Array, weight_cost: float) -> dict[str, Any]:
    """The theory's verdict on a static code for the two one-hot sources.

    It needs sources that are linearly independent. If the range falls into blocks that share no
    position and no displacement, either source tells the block, so each block is judged alone and
    the one with the largest ratio is reported.
    """
    count, block = connected_components(probabilities @ probabilities.T > 0)
    states, found = np.argwhere(probabilities), []
    for own in (states[block[states[:, 0]] == index] for index in range(count)):
        codes = tasks.one_hot(own)
        is_position = np.flatnonzero(codes.any(axis=0)) < tasks.PLACES
        groups = [np.flatnonzero(side).tolist() for side in (is_position, ~is_position)]
        weights = probabilities[tuple(own.T)]
        found.append(predict(codes[:, codes.any(axis=0)], weights, groups, weight_cost))
    worst = max(found, key=lambda prediction: prediction.ratio)
    return {"blocks": count, "verdict": worst.verdict, "ratio": worst.ratio}
