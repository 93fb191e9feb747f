"""Save a training's whole state every few minutes, so that a killed job can resume exactly."""

import logging
import os
from collections.abc import Collection
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from neuropriors.replication.training.adam import Adam
from neuropriors.replication.training.progress import SAVE_EVERY_S, now_and_then

log = logging.getLogger(__name__)


class Checkpoint:
    """The file for one training, all of whose random numbers come from `rng`."""

    def __init__(self, path: Path, rng: np.random.Generator) -> None:
        self.path, self.rng, self.due = path, rng, now_and_then(SAVE_EVERY_S)

    def save_if_due(self, steps: int, optimisers: Collection[Adam], alive: Tensor) -> None:
        if not next(self.due):
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        partial = self.path.with_suffix(".partial")
        with partial.open("wb") as file:
            torch.save((steps, self.rng.bit_generator.state, tensors(optimisers, alive)), file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self.path)

    def restore(self, optimisers: Collection[Adam], alive: Tensor) -> int:
        """Load any saved state in place, and return the number of steps that it had taken."""
        if not self.path.exists():
            return 0
        steps, self.rng.bit_generator.state, saved = torch.load(self.path, "cpu", weights_only=True)
        for tensor, values in zip(tensors(optimisers, alive), saved, strict=True):
            tensor.copy_(values)
        for optimiser in optimisers:
            optimiser.steps = steps
        log.info("resuming after step %d", steps)
        return steps


def tensors(optimisers: Collection[Adam], alive: Tensor) -> list[Tensor]:
    return [alive, *(part for adam in optimisers for part in (adam.rows, adam.mean, adam.square))]
