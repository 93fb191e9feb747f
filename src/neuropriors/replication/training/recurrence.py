"""A stack of recurrent networks, linear or ReLU, and the cost of their errors and their energy.

The PyTorch functions are the definition and run on any device. On the CPU, `gradient` uses the
compiled scan instead. Sequences are runs x sequences x time x channels, and start from rest.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Array
from neuropriors.replication.training.batch_scan import Weights, loss_and_gradient
from neuropriors.replication.training.ensemble import Gradient, Parameters, autograd
from neuropriors.replication.training.stacked_scan import StackedScan

# step -> the sequences that each run learns from at that step, runs x batch size
Batches = Callable[[int], Array]


@dataclass(frozen=True)
class Objective:
    """The weight of each term of the loss."""

    error: float  # on the mean square of the outputs' errors
    activity: float  # on the mean square of the states
    negativity: float  # on the mean square of the states' negative part
    synapses: dict[str, float]  # on the sum of squares of each parameter named; the rest are free


def shapes(inputs: int, neurons: int, outputs: int) -> dict[str, tuple[int, int]]:
    """One network's parameters. A drive is x W_in + h W_rec; the readout has a row an output."""
    return {
        "w_in": (inputs, neurons),
        "w_rec": (neurons, neurons),
        "b_rec": (1, neurons),
        "w_out": (outputs, neurons),
        "b_out": (1, outputs),
    }


def states(parameters: Parameters, inputs: Tensor, relu: bool) -> Tensor:
    """h_t = f(h_{t-1} W_rec + x_t W_in + b_rec), the range paper's Eq. 111."""
    drives = inputs @ parameters["w_in"][:, None] + parameters["b_rec"][:, None]
    history = [torch.zeros_like(drives[:, :, 0])]
    for drive in drives.unbind(2):
        total = torch.baddbmm(drive, history[-1], parameters["w_rec"])
        history.append(total.relu() if relu else total)
    return torch.stack(history[1:], dim=2)


def readout(parameters: Parameters, h: Tensor) -> Tensor:
    """y_t = W_out h_t + b_out (Eq. 112)."""
    return h @ parameters["w_out"].mT[:, None] + parameters["b_out"][:, None]


def mean_square(sequences: Tensor) -> Tensor:
    """One number a run."""
    return sequences.square().mean(dim=(1, 2, 3))


def loss(
    parameters: Parameters, inputs: Tensor, targets: Tensor, relu: bool, objective: Objective
) -> Tensor:
    """Each run's loss."""
    h = states(parameters, inputs, relu)
    total = (
        objective.error * mean_square(readout(parameters, h) - targets)
        + objective.activity * mean_square(h)
        + objective.negativity * mean_square(h.clamp(max=0))
    )
    for name, cost in objective.synapses.items():
        total = total + cost * parameters[name].square().sum(dim=(1, 2))
    return total


def gradient(
    inputs: Tensor, targets: Tensor, batches: Batches, relu: bool, objective: Objective
) -> Gradient:
    """What `ensemble.fit` needs to descend `loss`, by the fastest path on the data's device."""
    path = compiled_gradient if inputs.is_cpu else plain_gradient
    return path(inputs, targets, batches, relu, objective)


def plain_gradient(
    inputs: Tensor, targets: Tensor, batches: Batches, relu: bool, objective: Objective
) -> Gradient:
    """Autograd on the definition."""
    runs = torch.arange(len(inputs), device=inputs.device)[:, None]

    def batch_loss(parameters: Parameters, step: int) -> Tensor:
        batch = runs, torch.as_tensor(batches(step), device=inputs.device)
        return loss(parameters, inputs[batch], targets[batch], relu, objective)

    return autograd(batch_loss)


def compiled_gradient(
    inputs: Tensor, targets: Tensor, batches: Batches, relu: bool, objective: Objective
) -> Gradient:
    """The same numbers from a compiled scan, in single precision."""
    x, y = inputs.contiguous().numpy(), targets.contiguous().numpy()
    costs = float(objective.error), float(objective.activity), float(objective.negativity)
    synapses = tuple(float(objective.synapses.get(name, 0)) for name in shapes(0, 0, 0))

    @cache
    def scan_for(neurons: int) -> Callable[[Weights, int, Weights], Array]:
        if x.shape[1] == 1:
            stacked = StackedScan(x[:, 0], y[:, 0], neurons, relu, costs)
            return lambda weights, step, gradients: stacked(weights, synapses, gradients)
        largest_input, awake = np.abs(x).max(axis=(1, 2, 3)), np.ones((len(x), neurons), bool)

        def scan(weights: Weights, step: int, gradients: Weights) -> Array:
            batch = batches(step)
            assert len(batch) == len(x) and batch.min() >= 0 and batch.max() < x.shape[1]
            return loss_and_gradient(
                weights, x, y, batch, relu, costs, synapses, largest_input, awake, gradients
            )

        return scan

    def compiled(parameters: Parameters, step: int) -> tuple[Tensor, Parameters]:
        neurons = parameters["w_rec"].shape[1]
        layout = shapes(x.shape[3], neurons, y.shape[3])
        weights = tuple(parameters[name].numpy() for name in layout)
        # The scans check no bounds, so a wrong shape would corrupt memory.
        assert [part.shape for part in weights] == [(len(x), *shape) for shape in layout.values()]
        assert x.shape[:3] == y.shape[:3]

        gradients = tuple(map(np.empty_like, weights))
        losses = scan_for(neurons)(weights, step, gradients)
        tensors = map(torch.from_numpy, gradients)
        return torch.from_numpy(losses), dict(zip(layout, tensors, strict=True))

    return compiled
