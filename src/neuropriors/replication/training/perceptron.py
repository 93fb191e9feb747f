"""A stack of networks with one hidden ReLU layer, and their energy (App. F.1.2).

Parameters are `w_in` (runs x hidden x inputs), `b_in`, `w_out` (runs x outputs x hidden) and
`b_out`. The runs share their samples, and each weights them with its own `probability`.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.training.ensemble import Gradient, Parameters, autograd
from neuropriors.replication.training.kernel import kernel
from neuropriors.replication.training.schedules import Schedule


def initial(rng: np.random.Generator, inputs: int, hidden: int, outputs: int) -> Arrays:
    """One network, drawn as `torch.nn.Linear` draws it."""
    return {
        "w_in": rng.uniform(-1, 1, (hidden, inputs)) / np.sqrt(inputs),
        "b_in": rng.uniform(-1, 1, hidden) / np.sqrt(inputs),
        "w_out": rng.uniform(-1, 1, (outputs, hidden)) / np.sqrt(hidden),
        "b_out": rng.uniform(-1, 1, outputs) / np.sqrt(hidden),
    }


def activity(parameters: Parameters, inputs: Tensor) -> Tensor:
    """Hidden activity: runs x samples x hidden."""
    return torch.relu(inputs @ parameters["w_in"].mT + parameters["b_in"][:, None])


def error_and_energy(
    parameters: Parameters, inputs: Tensor, targets: Tensor, probability: Tensor
) -> tuple[Tensor, Tensor]:
    """Each run's squared error, summed over outputs, and its energy.

    The energy is the mean square of the activity, plus that of each weight matrix.
    """
    hidden = activity(parameters, inputs)
    outputs = hidden @ parameters["w_out"].mT + parameters["b_out"][:, None]
    error = (probability * (outputs - targets).square().sum(-1)).sum(-1)
    firing = (probability * hidden.square().mean(-1)).sum(-1)
    synapses = sum(parameters[name].square().mean((1, 2)) for name in ("w_in", "w_out"))
    return error, firing + synapses


def outcome(
    parameters: Parameters, inputs: Tensor, targets: Tensor, probability: Tensor
) -> Parameters:
    """The weights, the `activity` for every sample, the `error` and the `energy`."""
    error, energy = error_and_energy(parameters, inputs, targets, probability)
    return parameters | {"activity": activity(parameters, inputs), "error": error, "energy": energy}


def gradient(
    inputs: Tensor, targets: Tensor, probability: Tensor | Callable[[], Array], cost: Schedule
) -> Gradient:
    """The gradient of error + cost x energy: compiled where that is possible.

    For minibatches, `probability` is a function that gives each step's weighting of the samples.
    """

    def loss(parameters: Parameters, step: int) -> Tensor:
        p = probability if isinstance(probability, Tensor) else inputs.new_tensor(probability())
        error, energy = error_and_energy(parameters, inputs, targets, p)
        return error + cost(step) * energy

    # For a permutation matrix, sorting the samples by pixel turns the first product into nothing.
    order = inputs.argmax(0)
    if not (inputs.is_cpu and torch.equal(inputs[order], torch.eye(len(inputs)))):
        return autograd(loss)
    by_pixel, outputs = order.numpy(), targets[order].T.contiguous().numpy()
    weighting = probability.numpy if isinstance(probability, Tensor) else probability
    gradients: Parameters = {}

    def compiled(parameters: Parameters, step: int) -> tuple[Tensor, Parameters]:
        if not gradients:
            gradients.update({name: torch.empty_like(value) for name, value in parameters.items()})
        p = weighting().take(by_pixel, axis=1)
        losses = one_hot_gradient(
            as_arrays(parameters), as_arrays(gradients), outputs, p, cost(step)
        )
        return torch.from_numpy(losses), gradients

    return compiled


def as_arrays(parameters: Parameters) -> tuple[Array, ...]:
    return tuple(parameters[name].numpy() for name in ("w_in", "b_in", "w_out", "b_out"))


@kernel
def one_hot_gradient(
    parameters: tuple[Array, ...],
    gradients: tuple[Array, ...],
    targets: Array,
    probability: Array,
    cost: float,
) -> Array:
    """Fill `gradients`; return the losses. Sample i is pixel i; targets are outputs x samples."""
    w_in, b_in, w_out, b_out = parameters
    d_w_in, d_b_in, d_w_out, d_b_out = gradients
    runs, neurons, samples = w_in.shape
    outputs = len(targets)
    zero, two = np.float32(0), np.float32(2)
    in_cost, out_cost = np.float32(cost / w_in[0].size), np.float32(cost / w_out[0].size)
    firing_cost = np.float32(cost / neurons)
    hidden = np.empty((neurons, samples), np.float32)
    d_output = np.empty((outputs, samples), np.float32)
    d_hidden = np.empty(samples, np.float32)
    losses = np.empty(runs, np.float32)

    for run in range(runs):
        p, loss = probability[run], zero
        for j in range(neurons):
            w, h, bias = w_in[run, j], hidden[j], b_in[run, j]
            for i in range(samples):
                h[i] = max(w[i] + bias, zero)
                loss += firing_cost * p[i] * h[i] ** 2 + in_cost * w[i] ** 2

        for k in range(outputs):
            residual, bias, total = d_output[k], b_out[run, k], zero
            for i in range(samples):
                residual[i] = bias - targets[k, i]
            for j in range(neurons):
                h, weight = hidden[j], w_out[run, k, j]
                loss += out_cost * weight**2
                for i in range(samples):
                    residual[i] += weight * h[i]
            for i in range(samples):
                loss += p[i] * residual[i] ** 2
                residual[i] *= two * p[i]
                total += residual[i]
            d_b_out[run, k] = total

        for j in range(neurons):
            w, h, d_w = w_in[run, j], hidden[j], d_w_in[run, j]
            for i in range(samples):
                d_hidden[i] = two * firing_cost * p[i] * h[i]
            for k in range(outputs):
                residual, weight, total = d_output[k], w_out[run, k, j], zero
                for i in range(samples):
                    d_hidden[i] += weight * residual[i]
                    total += residual[i] * h[i]
                d_w_out[run, k, j] = total + two * out_cost * weight
            total = zero
            for i in range(samples):
                d_drive = d_hidden[i] * np.float32(h[i] > 0)
                d_w[i] = d_drive + two * in_cost * w[i]
                total += d_drive
            d_b_in[run, j] = total
        losses[run] = loss
    return losses
