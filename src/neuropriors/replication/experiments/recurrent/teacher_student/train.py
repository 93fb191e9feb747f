"""Train a ReLU student on two tanh teachers, whose states follow each distribution (App. H.2)."""

from dataclasses import dataclass
from math import prod

import numpy as np
import torch
from scipy.linalg import block_diag
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.stats import ortho_group

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.recurrent.teacher_student import Teachers, Train
from neuropriors.replication.training import recurrence
from neuropriors.replication.training.ensemble import Parameters, fit, minibatches, stack, unstack
from neuropriors.replication.training.schedules import constant

TEACHERS, UNITS = 2, 2
# How many times in training the readout is recorded, and how many teacher states are kept.
SNAPSHOTS, STATES_KEPT = 20, 2000


@dataclass(frozen=True)
class Sequences:
    """h_t = tanh(W_rec h_{t-1} + i_t) and o_t = W_out h_t. Arrays are sequences x time x units.

    The two teachers are one network with block-diagonal weights: units 0 and 1 are the first's.
    """

    w_rec: Array
    w_out: Array
    inputs: Array
    states: Array

    @property
    def outputs(self) -> Array:
        return self.states @ self.w_out.T


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    """The runs of one seed share their teachers, so that conditions can be compared in pairs."""
    tables = dict(zip(data["condition"], data["probability"], strict=True))
    groups = np.where(data["manipulation"] == "correlated", "correlated", "corner")
    # Earlier releases stored one group, `all`, to which a job may add seeds.
    runs = shard.runs(data["condition"][(groups == shard.group) | (shard.group == "all")])
    seen, unseen = zip(*(sequences(settings, tables[c], seed) for c, seed in runs), strict=True)
    x, y = stack(seen, shard.device).values()
    generators = [generator(*run) for run in runs]
    parameters = stack([initial(settings.neurons, rng) for rng in generators], shard.device)
    picks = minibatches(generators, [np.arange(x.shape[1])] * len(runs), settings.batch)
    history: dict[int, Array] = {}

    def record(parameters: Parameters, done: int) -> None:
        if done * SNAPSHOTS % settings.steps < SNAPSHOTS:
            history[done] = parameters["w_out"].cpu().numpy().copy()

    failed = fit(
        parameters,
        recurrence.gradient(x, y, lambda _: next(picks), True, costs(settings)),
        steps=settings.steps,
        rate=constant(settings.lr),
        clip_norm=settings.clip_norm,
        observe=record,
    )
    readouts, steps = np.stack(list(history.values()), axis=1), np.array(list(history))
    students = zip(runs, unstack(parameters), unseen, readouts, failed, strict=True)
    return [
        Run(*run, student | examine(student, test) | {"steps": steps, "readouts": path}, bool(bad))
        for run, student, test, path, bad in students
    ]


def sequences(settings: Train, table: Array, seed: int) -> tuple[Arrays, Arrays]:
    """The sequences to learn from, and those held out."""
    teachers = settings.teachers
    split = teachers.sequences
    made = steered(table, split + teachers.test_sequences, teachers, generator("teachers", seed))
    inputs, targets = made.inputs.astype(np.float32), made.outputs.astype(np.float32)
    kept = made.states[split:, -1][:STATES_KEPT].copy()
    return (
        {"inputs": inputs[:split], "targets": targets[:split]},
        {"inputs": inputs[split:], "targets": targets[split:], "teacher_states": kept},
    )


def initial(neurons: int, rng: np.random.Generator) -> Arrays:
    """PyTorch's default for a recurrent layer and its readout."""
    layout = recurrence.shapes(TEACHERS * UNITS, neurons, TEACHERS)
    return {name: rng.uniform(-1, 1, shape) / np.sqrt(neurons) for name, shape in layout.items()}


def costs(settings: Train) -> recurrence.Costs:
    """The error, plus the mean square of the activity and of each weight matrix."""
    layout = recurrence.shapes(TEACHERS * UNITS, settings.neurons, TEACHERS)
    synapses = {w: settings.weight_cost / prod(layout[w]) for w in recurrence.WEIGHTS}
    return recurrence.Costs(
        error=1, activity=settings.activity_cost, negativity=0, synapses=synapses
    )


def examine(student: Arrays, test: Arrays) -> Arrays:
    """How a student does on the held-out sequences, output by output."""
    parameters = stack([student])
    h = recurrence.states(parameters, stack([test])["inputs"], relu=True)
    errors = recurrence.readout(parameters, h)[0].numpy() - test["targets"]
    return {
        "mse": np.mean(errors**2, axis=(0, 1), dtype=float),
        "variance": test["targets"].var(axis=(0, 1), dtype=float),
        "activity_limits": np.stack(torch.aminmax(h.flatten(end_dim=2), dim=0)),
        "teacher_states": test["teacher_states"],
    }


def steered(table: Array, count: int, settings: Teachers, rng: np.random.Generator) -> Sequences:
    """`count` sequences in which each teacher's unit k and the other's are distributed as `table`.

    The weights are drawn first, so that equal generators give every distribution the same teachers.
    """
    w_rec = block_diag(*ortho_group.rvs(UNITS, TEACHERS, rng))
    w_out = block_diag(*ortho_group.rvs(UNITS, TEACHERS, rng)[:, :1])
    inputs, states = np.empty((2, count, settings.length, TEACHERS * UNITS))
    state = np.zeros_like(states[:, 0])
    for t in range(settings.length):
        drift = state @ w_rec.T
        wanted = settings.reach * sample(table, count, rng)
        state = wanted[assign(drift, np.arctanh(wanted), settings.assigned_together)]
        inputs[:, t], states[:, t] = np.arctanh(state) - drift, state
    return Sequences(w_rec, w_out, inputs, states)


def sample(table: Array, count: int, rng: np.random.Generator) -> Array:
    """Independent states of all four units, each from -1 to 1."""
    cells = rng.choice(table.size, size=(count, UNITS), p=table.ravel())
    corners = np.hstack(np.unravel_index(cells, table.shape))
    return 2 * (corners + rng.random(corners.shape)) / len(table) - 1


def assign(drift: Array, drives: Array, together: int) -> Array:
    """Which drive each sequence gets, so that the inputs, drive less drift, have least energy."""
    order = []
    for first in range(0, len(drift), together):
        chunk = slice(first, first + together)
        cost = cdist(drift[chunk], drives[chunk], "sqeuclidean")
        # Shifting a column changes no optimum, and saves the solver a third of its search.
        _, chosen = linear_sum_assignment(cost - cost.min(axis=0))
        order.append(first + chosen)
    return np.concatenate(order)
