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

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.training.batch_scan import BatchScan
from neuropriors.replication.training.ensemble import Gradient, Parameters, autograd
from neuropriors.replication.training.stacked_scan import StackedScan

# step -> the sequences that each run learns from at that step, runs x batch size
Picks = Callable[[int], Array]

WEIGHTS = "w_in", "w_rec", "w_out"  # the parameters that are not biases


@dataclass(frozen=True)
class Costs:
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
    parameters: Parameters, inputs: Tensor, targets: Tensor, relu: bool, costs: Costs
) -> Tensor:
    """Each run's loss."""
    h = states(parameters, inputs, relu)
    total = (
        costs.error * mean_square(readout(parameters, h) - targets)
        + costs.activity * mean_square(h)
        + costs.negativity * mean_square(h.clamp(max=0))
    )
    for name, cost in costs.synapses.items():
        total = total + cost * parameters[name].square().sum(dim=(1, 2))
    return total


def gradient(inputs: Tensor, targets: Tensor, picks: Picks, relu: bool, costs: Costs) -> Gradient:
    """What `ensemble.fit` needs to descend `loss`, by the fastest path on the data's device."""
    path = compiled_gradient if inputs.is_cpu else plain_gradient
    return path(inputs, targets, picks, relu, costs)


def plain_gradient(
    inputs: Tensor, targets: Tensor, picks: Picks, relu: bool, costs: Costs
) -> Gradient:
    """Autograd on the definition."""
    runs = torch.arange(len(inputs), device=inputs.device)[:, None]

    def batch_loss(parameters: Parameters, step: int) -> Tensor:
        batch = runs, torch.as_tensor(picks(step), device=inputs.device)
        return loss(parameters, inputs[batch], targets[batch], relu, costs)

    return autograd(batch_loss)


def compiled_gradient(
    inputs: Tensor, targets: Tensor, picks: Picks, relu: bool, costs: Costs
) -> Gradient:
    """The same numbers from a compiled scan, in single precision."""
    x, y = inputs.contiguous().numpy(), targets.contiguous().numpy()
    (runs, sequences, steps, channels), outputs = x.shape, y.shape[3]
    assert x.shape[:3] == y.shape[:3]  # the scans check no bounds

    @cache
    def workspace(n: int) -> tuple[BatchScan | StackedScan, Array]:
        """The scan for `n` neurons, and W with its gradient and each entry's cost."""
        joined = np.zeros((3, runs, n + outputs + channels + 1, n + outputs), np.float32)
        for name, cost in costs.synapses.items():
            parts(joined[2], n)[name][:] = cost
        # A unit's floor, the cost of its square, and the further cost of that below zero.
        neuron = 0 if relu else -np.inf, costs.activity / n, costs.negativity / n
        output = -np.inf, costs.error / outputs, 0
        by_unit = np.transpose([neuron] * n + [output] * outputs) / [[1], [steps], [steps]]
        scan = StackedScan if sequences == 1 else BatchScan
        return scan(x, y, by_unit.astype(np.float32, order="C")), joined

    def compiled(parameters: Parameters, step: int) -> tuple[Tensor, Parameters]:
        n = parameters["w_rec"].shape[1]
        scan, (w, d_w, by_weight) = workspace(n)
        for name, part in parts(w, n).items():
            assert part.shape == parameters[name].shape
            part[:] = parameters[name].numpy()
        losses = scan(w, by_weight, picks(step), d_w)
        gradients = {name: torch.from_numpy(part.copy()) for name, part in parts(d_w, n).items()}
        return torch.from_numpy(losses), gradients

    return compiled


def parts(joined: Array, n: int) -> Arrays:
    """Each parameter of networks of `n` neurons, as a view of the one matrix W that the scans use.

    The outputs, the inputs and a constant 1 are further units, so that a step is one product:

        [h_t, y_{t-1}] = f([h_{t-1}, y_{t-2}, x_t, 1] W)

    So is a step backwards, and so is the gradient of every weight at once.
    """
    return {
        "w_in": joined[:, joined.shape[2] : -1, :n],
        "w_rec": joined[:, :n, :n],
        "b_rec": joined[:, -1:, :n],
        "w_out": joined[:, :n, n:].mT,
        "b_out": joined[:, -1:, n:],
    }
