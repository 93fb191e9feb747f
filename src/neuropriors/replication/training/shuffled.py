"""Adam at a constant rate and cost, on minibatches that are shuffled without replacement.

A run takes 100,000 steps on a few stimuli each, so on a CPU the whole loop is compiled.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Array
from neuropriors.replication.training import perceptron
from neuropriors.replication.training.adam import BETA1, BETA2, EPSILON
from neuropriors.replication.training.ensemble import Parameters, autograd, fit, flushed_denormals
from neuropriors.replication.training.kernel import kernel

EMPTY = -1  # a place that an epoch's last batch does not fill


def shuffled_batches(rng: np.random.Generator, counts: Array, size: int, epochs: int) -> Array:
    """The stimuli of each step. An epoch shows each as often as `counts` says, in a new order.

    As in PyTorch's DataLoader, what is left at the end of an epoch is a smaller batch.

    >>> shuffled_batches(np.random.default_rng(0), np.array([1, 0, 2]), size=2, epochs=1)
    array([[ 2,  0],
           [ 2, -1]], dtype=int8)
    """
    stimuli = np.arange(len(counts), dtype=np.int8).repeat(counts)
    size = min(size, len(stimuli))
    places = np.tile(np.pad(stimuli, (0, -len(stimuli) % size), constant_values=EMPTY), (epochs, 1))
    filled = places[:, : len(stimuli)]
    rng.permuted(filled, axis=1, out=filled)
    return places.reshape(-1, size)


@dataclass(frozen=True)
class Problem:
    """What a stack of runs shares. Each of the `images` has one pixel lit, and no two the same."""

    images: Tensor
    targets: Tensor
    energy_cost: float
    lr: float


def plain_fit(parameters: Parameters, problem: Problem, batches: Iterable[Array]) -> Array:
    """The definition, and the GPU path. Trains in place, and returns which runs failed."""
    images, targets = problem.images, problem.targets
    schedule = torch.from_numpy(side_by_side(list(batches))).to(images.device)
    stimuli = torch.arange(len(images), device=images.device)

    def loss(parameters: Parameters, step: int) -> Tensor:
        counts = (schedule[step, :, :, None] == stimuli).sum(1)
        shares = counts / counts.sum(1, keepdim=True).clamp(min=1)
        error, energy = perceptron.error_and_energy(parameters, images, targets, shares)
        return error + problem.energy_cost * energy

    def rate(step: int) -> Tensor:
        """A run with fewer stimuli has fewer steps, and rests after its last."""
        return problem.lr * (schedule[step, :, 0] != EMPTY)

    return fit(parameters, autograd(loss), steps=len(schedule), rate=rate)


def side_by_side(batches: Sequence[Array]) -> Array:
    """Several runs' batches as steps x runs x places, for the longest run and the largest batch."""
    steps, places = np.max([own.shape for own in batches], axis=0)
    schedule = np.full((steps, len(batches), places), EMPTY, np.int8)
    for run, own in enumerate(batches):
        schedule[: len(own), run, : own.shape[1]] = own
    return schedule


def compiled_fit(parameters: Parameters, problem: Problem, batches: Iterable[Array]) -> Array:
    """`plain_fit` on a CPU, a run at a time."""
    pixels, targets = problem.images.argmax(1).numpy(), problem.targets.numpy()
    with flushed_denormals():
        for run, own in enumerate(batches):
            layers = [parameters["w_in"][run].T]
            layers += [parameters[name][run] for name in ("b_in", "w_out", "b_out")]
            vector = torch.cat([layer.ravel() for layer in layers])
            hidden = len(layers[1])
            descend(vector.numpy(), hidden, pixels, targets, own, problem.energy_cost, problem.lr)
            parts = vector.split([layer.numel() for layer in layers])
            for layer, part in zip(layers, parts, strict=True):
                layer.copy_(part.view(layer.shape))
    finite = [values.flatten(1).isfinite().all(1) for values in parameters.values()]
    return ~torch.stack(finite).all(0).numpy()


@kernel
def layers_of(vector: Array, inputs: int, hidden: int, outputs: int) -> tuple[Array, ...]:
    """Views of one network's vector. `w_in` is transposed, so that a pixel's weights are a row."""
    first = inputs * hidden
    second = first + hidden
    return (
        vector[:first].reshape(inputs, hidden),
        vector[first:second],
        vector[second:-outputs].reshape(outputs, hidden),
        vector[-outputs:],
    )


@kernel
def descend(
    vector: Array,
    hidden: int,
    pixels: Array,
    targets: Array,
    batches: Array,
    energy_cost: float,
    lr: float,
) -> None:
    """Take a step of Adam for each batch, on one network's parameters."""
    real = np.float32
    inputs, outputs = targets.shape
    gradient, decay = np.zeros_like(vector), np.zeros_like(vector)
    mean, square = np.zeros_like(vector), np.zeros_like(vector)
    w_in, b_in, w_out, b_out = layers_of(vector, inputs, hidden, outputs)
    d_w_in, d_b_in, d_w_out, d_b_out = layers_of(gradient, inputs, hidden, outputs)
    # The gradient of the weights' energy is each weight times its `decay`.
    decay_in, _, decay_out, _ = layers_of(decay, inputs, hidden, outputs)
    decay_in[:], decay_out[:] = 2 * energy_cost / w_in.size, 2 * energy_cost / w_out.size
    firing_cost = real(energy_cost / hidden)
    h, d_h = np.empty(hidden, real), np.empty(hidden, real)

    for step in range(len(batches)):
        size = 0
        for stimulus in batches[step]:
            size += stimulus != EMPTY
        share = real(2 / size)  # with the 2 from the derivative of a square
        for place in range(size):
            stimulus = batches[step, place]
            pixel = pixels[stimulus]
            for j in range(hidden):
                h[j] = max(w_in[pixel, j] + b_in[j], real(0))
                d_h[j] = share * firing_cost * h[j]
            for k in range(outputs):
                residual = b_out[k] - targets[stimulus, k]
                for j in range(hidden):
                    residual += w_out[k, j] * h[j]
                d_output = share * residual
                d_b_out[k] += d_output
                for j in range(hidden):
                    d_w_out[k, j] += d_output * h[j]
                    d_h[j] += d_output * w_out[k, j]
            for j in range(hidden):
                d_drive = d_h[j] * real(h[j] > 0)
                d_w_in[pixel, j] += d_drive
                d_b_in[j] += d_drive

        stride = real(lr / (1 - BETA1 ** (step + 1)))
        unbias = real(1 / np.sqrt(1 - BETA2 ** (step + 1)))
        for i in range(len(vector)):
            total = gradient[i] + decay[i] * vector[i]
            gradient[i] = 0
            mean[i] += real(1 - BETA1) * (total - mean[i])
            square[i] += real(1 - BETA2) * (total * total - square[i])
            vector[i] -= stride * mean[i] / (np.sqrt(square[i]) * unbias + real(EPSILON))
