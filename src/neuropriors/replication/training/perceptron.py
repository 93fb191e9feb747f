"""A stack of networks with one hidden layer, their energy (App. F.1.2), and their training.

Parameters are `w_in` (runs x hidden x inputs), `b_in`, `w_out` (runs x outputs x hidden) and
`b_out`. The runs share their stimuli, and each weights them with its own `probability`.

A run takes up to 150,000 steps on a few stimuli each, so on a CPU the whole loop is compiled.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.training.adam import BETA1, BETA2, compiled_step
from neuropriors.replication.training.ensemble import Parameters, autograd, fit, flushed_denormals
from neuropriors.replication.training.kernel import ZERO, in_place, inlined, kernel
from neuropriors.replication.training.products import allocate, padded, product, shaped, zeros
from neuropriors.replication.training.schedules import Schedule

EMPTY = -1  # a place that a batch does not fill

# Each stimulus's lit pixels and its targets, the neurons' floor and number, and a tuple as long as
# a padded row.
Task = tuple[Array, Array, Array, int, tuple[int, ...]]


def initial(rng: np.random.Generator, inputs: int, hidden: int, outputs: int) -> Arrays:
    """One network, drawn as `torch.nn.Linear` draws it."""
    return {
        "w_in": rng.uniform(-1, 1, (hidden, inputs)) / np.sqrt(inputs),
        "b_in": rng.uniform(-1, 1, hidden) / np.sqrt(inputs),
        "w_out": rng.uniform(-1, 1, (outputs, hidden)) / np.sqrt(hidden),
        "b_out": rng.uniform(-1, 1, outputs) / np.sqrt(hidden),
    }


def outcome(
    parameters: Parameters, inputs: Tensor, targets: Tensor, probability: Tensor, relu: bool = True
) -> Parameters:
    """The weights, the `activity` for every stimulus, and each run's `error` and `energy`.

    The error is squared, and summed over outputs. The energy is the mean square of the activity,
    plus that of each weight matrix.
    """
    drive = inputs @ parameters["w_in"].mT + parameters["b_in"][:, None]
    hidden = drive.relu() if relu else drive
    outputs = hidden @ parameters["w_out"].mT + parameters["b_out"][:, None]
    error = (probability * (outputs - targets).square().sum(-1)).sum(-1)
    firing = (probability * hidden.square().mean(-1)).sum(-1)
    synapses = sum(parameters[name].square().mean((1, 2)) for name in ("w_in", "w_out"))
    return parameters | {"activity": hidden, "error": error, "energy": firing + synapses}


@dataclass(frozen=True)
class Problem:
    """To descend error + cost x energy with Adam. The `images` light equally many pixels, fully."""

    images: Tensor
    targets: Tensor
    rate: Schedule
    cost: Schedule
    relu: bool = True


class Batches(NamedTuple):
    """What one run learns from."""

    stimuli: Array  # steps x places
    weights: Array  # how much each stimulus counts wherever it is in a batch


def plain_fit(parameters: Parameters, problem: Problem, batches: Iterable[Batches]) -> Array:
    """The definition, and the GPU path. Trains in place, and returns which runs failed."""
    images, (stimuli, weights) = problem.images, zip(*batches, strict=True)
    steps, places = np.max([own.shape for own in stimuli], axis=0)
    schedule = images.new_full((steps, len(stimuli), places), EMPTY, dtype=torch.int8)
    for run, own in enumerate(stimuli):
        schedule[: len(own), run, : own.shape[1]].copy_(torch.from_numpy(own))
    every = torch.arange(len(images), device=images.device)
    weight = images.new_tensor(np.array(weights))

    def loss(parameters: Parameters, step: int) -> Tensor:
        counts = weight * (schedule[step, :, :, None] == every).sum(1)
        shares = torch.nn.functional.normalize(counts, p=1)
        found = outcome(parameters, images, problem.targets, shares, problem.relu)
        return found["error"] + problem.cost(step) * found["energy"]

    def rate(step: int) -> Tensor:
        """A run with fewer steps rests after its last."""
        return problem.rate(step) * (schedule[step, :, 0] != EMPTY)

    return fit(parameters, autograd(loss), steps=steps, rate=rate)


def compiled_fit(parameters: Parameters, problem: Problem, batches: Iterable[Batches]) -> Array:
    """`plain_fit` on a CPU, a run at a time."""
    (runs, outputs, hidden), images = parameters["w_out"].shape, problem.images.numpy()
    assert np.isin(images, [0, 1]).all()
    pixels, width = np.array([*map(np.flatnonzero, images)]), padded(max(hidden, outputs))
    floor = np.full(width, 0 if problem.relu else -np.inf, np.float32)
    task = pixels, problem.targets.numpy(), floor, hidden, (0,) * width
    # A run's parameters are one matrix, whose rows are padded to whole vectors.
    w = allocate(runs, images.shape[1] + outputs + 2, width)
    parts = {
        "w_in": w[:, : -outputs - 2, :hidden].mT,
        "b_in": w[:, -outputs - 2, :hidden],
        "w_out": w[:, -outputs - 1 : -1, :hidden],
        "b_out": w[:, -1, :outputs],
    }

    @cache
    def schedules(steps: int) -> Array:
        values = [[*map(schedule, range(steps))] for schedule in (problem.rate, problem.cost)]
        return np.array(values, np.float32)

    for name, part in parts.items():
        part[:] = parameters[name].numpy()
    with flushed_denormals():
        for own, (stimuli, weights) in zip(w, batches, strict=True):
            descend(own, stimuli, weights.astype(np.float32), schedules(len(stimuli)), task)
    for name, part in parts.items():
        parameters[name].copy_(torch.from_numpy(part))
    return np.array([not np.isfinite(own).all() for own in w])


@kernel
def descend(w: Array, stimuli: Array, weights: Array, schedules: Array, task: Task) -> None:
    """Take a step of Adam for each row of `stimuli`, at the rate and cost in `schedules`."""
    places, width, outputs = stimuli.shape[1], w.shape[1], task[1].shape[1]
    d_w, ones = zeros(w.shape), np.ones(places, np.float32)
    space = zeros((2, places, width)), zeros((places + width, padded(outputs))), ones, ones.copy()
    row = 1, w.size
    state, gradient = (shaped(w, row), zeros(row), zeros(row)), shaped(d_w, row)
    for step in range(len(stimuli)):
        batch_gradient(w, d_w, stimuli[step], weights, schedules[1, step], task, space)
        biases = 1 - BETA1 ** (step + 1), 1 - BETA2 ** (step + 1)
        compiled_step(state, gradient, schedules[0, step:], ones, biases, None)


@in_place
def batch_gradient(
    w: Array, d_w: Array, batch: Array, weights: Array, cost: float, task: Task, space: Any
) -> None:
    """Write the gradient of one batch's loss to `d_w`."""
    pixels, targets, floor, hidden, width = task
    activity, narrow, ones, firing = space
    outputs, size, total = targets.shape[1], 0, ZERO
    for stimulus in batch:
        size += stimulus != EMPTY
        total += ZERO if stimulus == EMPTY else weights[stimulus]
    h, d_h, y, transposed = activity[0, :size], activity[1, :size], narrow[:size], narrow[-hidden:]
    inputs, w_out, d_w_out = len(w) - outputs - 2, w[-outputs - 1 : -1], d_w[-outputs - 1 : -1]
    decay, least = np.float32(2 * cost / (inputs * hidden)), floor[0]
    for i in range(w.size):
        d_w.flat[i] = decay * w.flat[i] if i < inputs * len(width) else ZERO
    for k, j in np.ndindex(outputs, hidden):
        transposed[j, k], d_w_out[k, j] = w_out[k, j], 2 * cost / (outputs * hidden) * w_out[k, j]

    for s in range(size):
        for lit in range(pixels.shape[1]):
            add_row(h[s], h[s] if lit else w[inputs], ones, w[pixels[batch[s], lit]], width)
    for i in range(h.size):
        h.flat[i] = least if h.flat[i] < least else h.flat[i]
    product(y, h, transposed, w[-1], None, None, 1)

    for s in range(size):  # the outputs are overwritten with their gradient
        share = np.float32(2) / total * weights[batch[s]]
        for k in range(outputs):
            y[s, k] = share * (y[s, k] - targets[batch[s], k])
        firing[0] = cost / np.float32(hidden) * share
        add_row(d_h[s], None, firing, h[s], width)
    product(d_w[-1], ones, y, None, None, None, 1)
    product(d_w_out, y.T, h, d_w_out, None, None, 2)
    product(d_h, y, w_out, d_h, floor, h, 2)
    product(d_w[inputs], ones, d_h, None, None, None, 2)
    for s in range(size):
        for lit in range(pixels.shape[1]):
            d_pixel = d_w[pixels[batch[s], lit]]
            add_row(d_pixel, d_pixel, ones, d_h[s], width)


@inlined
def add_row(total: Array, start: Any, factor: Array, row: Array, width: tuple[int, ...]) -> None:
    """total = start + factor[0] * row, with no loop, since a tuple's length is part of its type."""
    size = len(width)
    product(shaped(total, (size,)), factor, shaped(row, (1, size)), start, None, None, 2)
