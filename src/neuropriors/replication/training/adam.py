"""Adam for one stacked parameter, with a learning rate and a gradient scale for each run."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Array
from neuropriors.replication.training.kernel import kernel

# PyTorch's defaults.
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8

Native = Any  # an array on the CPU, and a tensor elsewhere
State = tuple[Native, Native, Native]  # the parameter and its two moments, with a row a run
Biases = tuple[float, float]  # of the two moments, which start at 0


def native(tensor: Tensor) -> Native:
    """On the CPU, NumPy's view of `tensor`: a small operation takes a tenth of PyTorch's time."""
    return tensor.numpy() if tensor.is_cpu else tensor


class Adam:
    """The moments of a parameter whose first axis is the run. AdamW's decay may vary by entry."""

    def __init__(self, parameter: Tensor, weight_decay: float | Array) -> None:
        self.rows = parameter.detach().view(len(parameter), -1)
        self.mean = torch.zeros_like(self.rows)
        self.square = torch.zeros_like(self.rows)
        self.state = native(self.rows), native(self.mean), native(self.square)
        self.update = compiled_step if parameter.is_cpu else plain_step
        decays = np.broadcast_to(weight_decay, self.rows.shape[1])
        self.decay = native(self.rows.new_tensor(decays.copy())) if decays.any() else None
        self.steps = 0

    def step(self, gradient: Native, rate: Native, scale: Native) -> None:
        """Update in place. `rate` and `scale` have an entry a run; a scale of 0 skips the run."""
        self.steps += 1
        biases = 1 - BETA1**self.steps, 1 - BETA2**self.steps
        self.update(self.state, gradient.reshape(self.rows.shape), rate, scale, biases, self.decay)


def plain_step(
    state: State, gradient: Native, rate: Native, scale: Native, biases: Biases, decay: Native
) -> None:
    """The definition, and the GPU path."""
    (rows, mean, square), (mean_bias, square_bias) = state, biases
    live = scale[:, None] > 0
    gradient = torch.where(live, gradient * scale[:, None], 0)
    mean.lerp_(gradient, 1 - BETA1)
    square.lerp_(gradient * gradient, 1 - BETA2)
    direction = mean / mean_bias / ((square / square_bias).sqrt() + EPSILON)
    if decay is not None:
        direction += decay * rows
    rows -= torch.where(live, rate[:, None] * direction, 0)


@kernel
def compiled_step(
    state: State, gradient: Array, rate: Array, scale: Array, biases: Biases, decay: Array | None
) -> None:
    """`plain_step` in one pass over memory."""
    (rows, mean, square), (mean_bias, square_bias) = state, biases
    real = rows.dtype.type
    new_mean, new_square, epsilon = real(1 - BETA1), real(1 - BETA2), real(EPSILON)
    unbias = real(1 / np.sqrt(square_bias))
    for run in range(len(rows)):
        factor = scale[run]
        if not factor > 0:
            continue
        stride, lr = real(rate[run] / mean_bias), real(rate[run])
        w, g, m, v = rows[run], gradient[run], mean[run], square[run]
        for i in range(len(w)):
            grad = g[i] * factor
            m[i] += new_mean * (grad - m[i])
            v[i] += new_square * (grad * grad - v[i])
            if decay is not None:
                w[i] -= lr * decay[i] * w[i]
            w[i] -= stride * m[i] / (np.sqrt(v[i]) * unbias + epsilon)
