"""One run of a stack, trained on the CPU by compiled steps."""

import numpy as np
import torch

from neuropriors.arrays import Array
from neuropriors.replication.experiments.gem.batches import Batches
from neuropriors.replication.experiments.gem.layout import Layout, as_matrices
from neuropriors.replication.experiments.gem.stack import Stack
from neuropriors.replication.experiments.gem.steps import take_steps
from neuropriors.replication.training.products import aligned


def zeros(size: int) -> torch.Tensor:
    """Memory from NumPy, which asks for huge pages where PyTorch does not."""
    return torch.from_numpy(aligned.py_func(size))


class CompiledRun:
    """A copy of a run's tensors, with Adam's state. `store` writes what it has learned back."""

    def __init__(self, networks: Stack, run: int, batch: int) -> None:
        self.run, self.network = run, networks.only(run)
        self.layout = layout = Layout(self.network, batch)
        sizes = [layout.size, layout.size, layout.learned_size, layout.learned_size]
        self.values, self.gradients, self.mean, self.square = zeros(sum(sizes)).split(sizes)
        for block, matrix in layout.contents.items():
            block.of(self.values).copy_(matrix)
        count = networks.architecture.genes if layout.mixed else 0
        self.basis = zeros(count * layout.mixed_size).view(count, layout.mixed_size)
        for name, block in layout.mixed.items():
            vectors = as_matrices(name, self.network.tensors[f"{name}_basis"][0])
            block._replace(start=block.start - layout.learned_size).of(self.basis).copy_(vectors)
        self.steps, self.loss = 0, 0.0

    def train(self, batches: Batches, rates: Array) -> None:
        """Take a step on each minibatch, unless the loss has ceased to be finite."""
        if not np.isfinite(self.loss):
            return
        state = tuple(
            part.numpy() for part in (self.values, self.gradients, self.mean, self.square)
        )
        inputs, targets, chosen = batches.inputs, batches.targets, batches.chosen[self.run]
        self.loss = take_steps(
            self.layout.chain,
            state,
            self.basis.numpy(),
            (inputs.numpy(), targets.numpy(), chosen.numpy(), batches.is_binary),
            rates,
            self.steps,
        )
        self.steps += len(rates)

    def store(self) -> None:
        for name, block in self.layout.learned.items():
            as_matrices(name, self.network.tensors[name]).copy_(block.of(self.values))

    @property
    def failed(self) -> bool:
        return not (np.isfinite(self.loss) and self.values[: len(self.mean)].isfinite().all())
