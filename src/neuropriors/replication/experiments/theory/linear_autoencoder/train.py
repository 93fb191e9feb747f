"""Gradient descent on Eq. 2, which knows nothing of the theory and shares no code with it.

The constraints of Eq. 1 hold at every step: each bias is the least that keeps its neuron
nonnegative, and the readout is the pseudoinverse. So the input weights are the only parameters.
"""

import numpy as np
import torch
from scipy.spatial import ConvexHull
from torch import Tensor

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.theory.linear_autoencoder import Train
from neuropriors.replication.training.ensemble import Parameters, autograd, fit, stack, unstack
from neuropriors.replication.training.schedules import geometric

# Adam moves a weight by about the learning rate a step, so these lengths are in such steps.
SILENT_STEPS, REVIVED_STEPS = 3, 30


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    """Each run stores its `encoder`, neurons x inputs, and the `weight_cost` that it paid."""
    by_size: dict[int, list[tuple[str, int]]] = {}
    for run in shard.runs(data["condition"]):
        by_size.setdefault(data[f"sources.{run[0]}"].shape[1], []).append(run)
    return [run for runs in by_size.values() for run in _train(settings, data, runs, shard.device)]


def energy(encoder: Tensor, inputs: Tensor, covariance: Tensor, weight_cost: float) -> Tensor:
    """Eq. 2 for each run, given its centred inputs, points x inputs."""
    quietest = (encoder.detach() @ inputs.mT).min(dim=2).indices
    bias = -(encoder * inputs.take_along_dim(quietest[:, :, None], dim=1)).sum(dim=2)
    gram = encoder.mT @ encoder
    activity = (gram * covariance).sum(dim=(1, 2)) + bias.square().sum(dim=1)
    weights = (gram + torch.linalg.inv_ex(gram).inverse).diagonal(dim1=1, dim2=2).sum(dim=1)
    return activity + weight_cost * weights


def _train(settings: Train, data: Arrays, runs: list[tuple[str, int]], device: str) -> list[Run]:
    designs = [_design(data, condition) for condition, _ in runs]
    largest = max(corners.shape for corners, _ in designs)
    padded = [{"corners": np.resize(own, largest), "covariance": c} for own, c in designs]
    inputs, covariance = stack(padded, device).values()
    shape = 1 + settings.revivals, settings.neurons, inputs.shape[2]
    noise = inputs.new_tensor(np.array([generator(*run).standard_normal(shape) for run in runs]))
    parameters = {"encoder": noise[:, 0] / settings.neurons**0.5}
    rate = geometric(settings.lr, settings.last_lr, 0, settings.steps)

    def revive(now: Parameters, done: int) -> None:
        """Give silent neurons new directions. Else the spare ones die before they are needed."""
        turn, since = divmod(done, settings.steps // 10)
        if since == 0 and turn <= settings.revivals:
            silent = now["encoder"].norm(dim=2) < SILENT_STEPS * rate(done)
            size = min(REVIVED_STEPS * rate(done), settings.revived_size)
            now["encoder"][silent] = size * noise[:, turn][silent]

    def loss(now: Parameters, step: int) -> Tensor:
        return energy(now["encoder"], inputs, covariance, settings.weight_cost)

    failed = fit(parameters, autograd(loss), steps=settings.steps, rate=rate, observe=revive)
    return [
        Run(*run, arrays | {"weight_cost": np.array(settings.weight_cost)}, bool(lost))
        for run, arrays, lost in zip(runs, unstack(parameters), failed, strict=True)
    ]


def _design(data: Arrays, condition: str) -> tuple[Array, Array]:
    """The corners of the centred inputs' hull, where any neuron is quietest; and the covariance."""
    inputs = data[f"sources.{condition}"] @ data[f"rotation.{condition}"]
    probability = data[f"probability.{condition}"]
    inputs = inputs - probability @ inputs
    return inputs[np.sort(ConvexHull(inputs).vertices)], inputs.T @ (probability[:, None] * inputs)
