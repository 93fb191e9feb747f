"""Networks of one architecture, computed together. `architecture.build` is the definition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isqrt
from typing import Self

import torch
from numpy.random import Generator
from torch import Tensor

from neuropriors.arrays import Arrays
from neuropriors.nn.gem.identities import positions
from neuropriors.replication.gem.architecture import ACTIVATIONS, Architecture, build
from neuropriors.replication.training.ensemble import Parameters, find_device, unstack
from neuropriors.replication.training.ensemble import stack as stack_arrays


@dataclass(frozen=True)
class Stack:
    """The tensors of several runs, under the plain model's names, with the run as first axis.

    Inputs are runs x samples x features, or samples x features if all runs see the same.
    """

    architecture: Architecture
    tensors: Parameters
    learned: tuple[str, ...] = ()  # the names of the tensors that training changes

    @classmethod
    def initial(
        cls, architecture: Architecture, generators: Sequence[Generator], device: str = "cpu"
    ) -> Self:
        """An untrained network for each generator."""
        models = [build(architecture, int(random.integers(2**63))) for random in generators]
        runs = [dict([*model.named_parameters(), *model.named_buffers()]) for model in models]
        learned = tuple(name for name, tensor in runs[0].items() if tensor.requires_grad)

        def stacked(name: str) -> Tensor:
            each = [run[name].detach() for run in runs]
            # A view, where it can be: a random basis is too large to hold twice.
            return (each[0][None] if len(each) == 1 else torch.stack(each)).to(find_device(device))

        return cls(architecture, {name: stacked(name) for name in runs[0]}, learned)

    @classmethod
    def from_arrays(
        cls, architecture: Architecture, runs: Sequence[Arrays], device: str = "cpu"
    ) -> Self:
        """Stored networks, to measure: the inverse of `arrays`."""
        return cls(architecture, stack_arrays(runs, device))

    def arrays(self) -> list[Arrays]:
        """A copy of each run's tensors. For a random basis, store `dense().arrays()`."""
        return unstack(self.tensors)

    def with_tensors(self, tensors: Parameters) -> Self:
        """The same networks with some tensors replaced."""
        return replace(self, tensors=self.tensors | tensors)

    def dense(self) -> Self:
        """Direct networks with the weights that these generate."""
        tensors = {}
        for layer in range(self.architecture.depth):
            tensors[f"{2 * layer}.weight"] = self.weight(layer).mT
            tensors[f"{2 * layer}.bias"] = self.bias(layer)
        architecture = replace(self.architecture, kind="direct")
        return replace(self, architecture=architecture, tensors=tensors, learned=())

    @property
    def parameter_count(self) -> int:
        """How many numbers one run learns."""
        return sum(self.tensors[name][0].numel() for name in self.learned)

    @property
    def device(self) -> torch.device:
        return next(iter(self.tensors.values())).device

    def identity(self, neurons: int) -> Tensor:
        """X of a layer of neurons, where the input is 0: runs x neurons x genes."""
        prefix = f"{2 * neurons - 2}.post" if neurons else "0.pre"
        if f"{prefix}.expression" in self.tensors:
            return self.tensors[f"{prefix}.expression"]
        grid = self.architecture.grids[neurons] if self.architecture.grids else None
        side = isqrt(self.architecture.sizes[neurons])
        centre = torch.tanh(self.tensors[f"{prefix}.centre"])
        precision = torch.exp(2 * self.tensors[f"{prefix}.sharpness"])[:, None]
        # An isotropic Gaussian is the product of one along the rows and one along the columns.
        down, across = (
            torch.exp(-precision * (positions(n).to(centre)[:, None] - mean[:, None]).square())
            for n, mean in zip(grid or (side, side), centre.unbind(-1), strict=True)
        )
        return (down[:, :, None] * across[:, None]).flatten(1, 2)

    def rule(self, layer: int) -> Tensor:
        """c O of a layer of weights: runs x genes x genes."""
        rule = self.tensors["0.rule" if self.architecture.shared_rule else f"{2 * layer}.rule"]
        return self.tensors[f"{2 * layer}.scale"][:, None, None] * rule

    def weight(self, layer: int) -> Tensor:
        """W, runs x inputs x outputs."""
        if self.architecture.kind == "direct":
            return self.tensors[f"{2 * layer}.weight"].mT
        if self.architecture.kind == "random_basis":
            return self._mixed(f"{2 * layer}.weight_basis").mT
        return self.identity(layer) @ self.rule(layer) @ self.identity(layer + 1).mT

    def bias(self, layer: int) -> Tensor:
        """b, runs x outputs."""
        if self.architecture.kind == "random_basis":
            return self._mixed(f"{2 * layer}.bias_basis")
        return self.tensors[f"{2 * layer}.bias"]

    def activities(self, inputs: Tensor) -> list[Tensor]:
        """Each hidden layer after its activation, and last the output, which has none."""
        depth, activation = self.architecture.depth, ACTIVATIONS[self.architecture.activation]
        identities = [self.identity(n) for n in range(depth + 1)] if self._is_factored else []
        activities, signal = [], inputs
        for layer in range(depth):
            if identities:
                signal = signal @ identities[layer] @ self.rule(layer)
                last_factor = identities[layer + 1]
            else:
                last_factor = self.weight(layer).mT
            # In this order the factor's gradient has the factor's own layout, and needs no copy.
            signal = signal.expand(len(last_factor), -1, -1)
            signal = torch.baddbmm(self.bias(layer)[..., None], last_factor, signal.mT).mT
            if layer < depth - 1:
                signal = activation(signal)
            activities.append(signal)
        return activities

    def outputs(self, inputs: Tensor) -> Tensor:
        """The last of `activities`: runs x samples x outputs."""
        if not (self._is_factored and self.architecture.activation == "linear"):
            return self.activities(inputs)[-1]
        # With no activation the signal can stay among the genes: (z X^T + b) X = z X^T X + b X.
        last = self.architecture.depth - 1
        by_gene = inputs @ self.identity(0) @ self.rule(0)
        for layer in range(last):
            hidden = self.identity(layer + 1)
            by_gene = by_gene @ (hidden.mT @ hidden) + self.bias(layer)[:, None] @ hidden
            by_gene = by_gene @ self.rule(layer + 1)
        return by_gene @ self.identity(last + 1).mT + self.bias(last)[:, None]

    @property
    def _is_factored(self) -> bool:
        return self.architecture.kind in ("gem", "sgem")

    def _mixed(self, name: str) -> Tensor:
        """Σ_k a_k B_k."""
        basis = self.tensors[name]
        mixed = self.tensors["0.coefficients"][:, None] @ basis.flatten(2)
        return mixed.view(len(basis), *basis.shape[2:])
