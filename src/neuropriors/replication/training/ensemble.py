"""Train many small networks as one stacked model.

Every parameter has the run as its first axis, and the loss has an entry a run. Clipping, the
learning rate and Adam's state are each run's own, so a run ends where it would have ended alone.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Array, Arrays
from neuropriors.errors import InputError
from neuropriors.replication.training.adam import Adam, Native, native
from neuropriors.replication.training.checkpoint import Checkpoint
from neuropriors.replication.training.progress import with_progress

Parameters = dict[str, Tensor]
# (parameters, step) -> each run's loss
Loss = Callable[[Parameters, int], Tensor]
# (parameters, step) -> each run's loss, and its gradient for every parameter
Gradient = Callable[[Parameters, int], tuple[Tensor, Parameters]]

STEPS_A_DRAW = 50  # minibatches drawn by one call, which spreads the call's overhead


def find_device(name: str) -> torch.device:
    """The device called `name`. A missing GPU is an error, never a fall back to the CPU."""
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(
            f"The device is set to {name!r}, but PyTorch {torch.__version__} finds no such GPU "
            "here. Run on a machine that has one, or pass --config device=cpu."
        )
    return device


def stack(runs: Sequence[Mapping[str, Array]], device: str = "cpu") -> Parameters:
    """Each run's arrays, stacked in single precision on `device`."""
    target = find_device(device)
    return {
        name: torch.stack([torch.tensor(run[name], dtype=torch.float32) for run in runs]).to(target)
        for name in runs[0]
    }


def unstack(parameters: Parameters) -> list[Arrays]:
    """A copy of each run's arrays."""
    arrays = {name: tensor.detach().cpu().numpy() for name, tensor in parameters.items()}
    runs = len(next(iter(arrays.values())))
    return [{name: array[run].copy() for name, array in arrays.items()} for run in range(runs)]


def minibatches(
    rngs: Sequence[np.random.Generator], samples: Sequence[Array], batch: int
) -> Iterator[Array]:
    """For each step, runs x batch: what each run draws, with replacement, from its `samples`."""
    while True:
        draws = [
            own.take(rng.integers(len(own), size=(STEPS_A_DRAW, batch), dtype=np.uint32))
            for rng, own in zip(rngs, samples, strict=True)
        ]
        yield from np.stack(draws, axis=1)


def autograd(loss: Loss) -> Gradient:
    """The gradient of a loss written in plain PyTorch."""

    def gradient(parameters: Parameters, step: int) -> tuple[Tensor, Parameters]:
        leaves = {name: tensor.detach().requires_grad_() for name, tensor in parameters.items()}
        losses = loss(leaves, step)
        gradients = torch.autograd.grad(losses.sum(), list(leaves.values()), materialize_grads=True)
        return losses.detach(), dict(zip(leaves, gradients, strict=True))

    return gradient


def fit(
    parameters: Parameters,
    gradient: Gradient,
    *,
    steps: int,
    rate: Callable[[int], float | Tensor],
    clip_norm: float | None = None,
    weight_decay: float | Arrays = 0.0,
    observe: Callable[[Parameters, int], bool | None] | None = None,
    checkpoint: Checkpoint | None = None,
) -> Array:
    """Run Adam on `parameters`, in place, and return which runs failed.

    `rate(step)` is one learning rate, or one for each run. `observe(parameters, steps_done)` is
    called after every step, and ends the training by returning true. A run fails, and stops
    moving, when its loss is not finite. With a `checkpoint`, training resumes from any saved state.
    The `weight_decay` is AdamW's: one number, or one for each entry of a run's parameters.
    """
    optimisers = {
        name: Adam(tensor, weight_decay[name] if isinstance(weight_decay, dict) else weight_decay)
        for name, tensor in parameters.items()
    }
    first = next(iter(parameters.values()))
    alive = first.new_ones(len(first))
    rates, living = native(first.new_empty(len(first))), native(alive)
    done = checkpoint.restore(optimisers.values(), alive) if checkpoint else 0
    with flushed_denormals():
        for step in with_progress(range(done, steps), runs=len(first)):
            losses, gradients = gradient(parameters, step)
            own = [native(gradients[name]) for name in optimisers]
            living *= abs(native(losses)) < np.inf
            scale = living if clip_norm is None else living * clipping(own, clip_norm)
            now = rate(step)
            rates[:] = native(now) if isinstance(now, Tensor) else now
            for optimiser, part in zip(optimisers.values(), own, strict=True):
                optimiser.step(part, rates, scale)
            if checkpoint:
                checkpoint.save_if_due(step + 1, optimisers.values(), alive)
            if observe and observe(parameters, step + 1):
                break
    for optimiser in optimisers.values():
        alive *= optimiser.rows.isfinite().all(dim=1)
    return (alive == 0).cpu().numpy()


@np.errstate(over="ignore", invalid="ignore")
def clipping(gradients: Sequence[Native], limit: float) -> Native:
    """The factor that brings each run's gradient norm down to `limit`, as PyTorch computes it."""
    rows = [g.reshape(len(g), 1, -1) for g in gradients]
    squares: Native = sum(row @ row.mT for row in rows)
    return (limit / (squares[:, 0, 0] ** 0.5 + 1e-6)).clip(max=1)


@contextmanager
def flushed_denormals() -> Iterator[None]:
    """Round denormal numbers to zero: decaying weights make them, and they can be very slow."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
