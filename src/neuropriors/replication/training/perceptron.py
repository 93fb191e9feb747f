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
from neuropriors.replication.training.products import aligned, padded, product, shaped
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
    pixels = (0,) * len(inputs)

    def compiled(parameters: Parameters, step: int) -> tuple[Tensor, Parameters]:
        if not gradients:
            gradients.update({name: torch.empty_like(value) for name, value in parameters.items()})
        p = weighting().take(by_pixel, axis=1)
        losses = one_hot_gradient(
            as_arrays(parameters), as_arrays(gradients), outputs, p, cost(step), pixels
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
    pixels: tuple[int, ...],
) -> Array:
    """Fill `gradients`; return the losses. Sample i is pixel i; targets are outputs x samples.

    The loops are faster if their length is known when they are compiled. So the number of `pixels`
    travels as the length of a tuple, which is part of its type.
    """
    w_in, b_in, w_out, b_out = parameters
    d_w_in, d_b_in, d_w_out, d_b_out = gradients
    runs, outputs, neurons = w_out.shape
    samples, width = len(pixels), padded(len(pixels))
    zero, two = np.float32(0), np.float32(2)
    in_cost, out_cost = np.float32(cost / w_in[0].size), np.float32(cost / w_out[0].size)
    firing_cost = np.float32(cost / neurons)
    h = shaped(aligned(neurons * width), (neurons, width))
    d_h = shaped(aligned(neurons * width), (neurons, width))
    y = shaped(aligned(outputs * width), (outputs, width))
    floor, terms, losses = aligned(width), aligned(width), aligned(runs)

    for run in range(runs):
        p, loss = probability[run], zero
        for j in range(neurons):
            bias = b_in[run, j]
            for i in range(samples):
                drive = w_in[run, j, i] + bias
                h[j, i] = zero if drive < 0 else drive
        product(y, w_out[run], h, None, None, None, 3)

        # The outputs are overwritten with their gradient.
        for k in range(outputs):
            bias, total = b_out[run, k], zero
            for i in range(samples):
                error = y[k, i] + bias - targets[k, i]
                loss += p[i] * error * error
                y[k, i] = two * p[i] * error
                total += y[k, i]
            d_b_out[run, k] = total
            for j in range(neurons):
                weight, total = w_out[run, k, j], zero
                for i in range(width):
                    total += y[k, i] * h[j, i]
                d_w_out[run, k, j] = total + two * out_cost * weight
                loss += out_cost * weight * weight

        product(d_h, w_out[run].T, y, None, floor, h, 3)
        for j in range(neurons):
            total = zero
            for i in range(samples):
                w, firing = w_in[run, j, i], firing_cost * p[i] * h[j, i]
                terms[i] += firing * h[j, i] + in_cost * w * w
                d_drive = d_h[j, i] + two * firing
                d_w_in[run, j, i] = d_drive + two * in_cost * w
                total += d_drive
            d_b_in[run, j] = total
        for i in range(width):
            loss += terms[i]
            terms[i] = 0
        losses[run] = loss
    return losses
