"""Networks of one architecture, computed together. `architecture.build` is the definition."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import torch
from numpy.random import Generator
from torch import Tensor

from neuropriors.arrays import Arrays
from neuropriors.nn.gem.identities import positions
from neuropriors.replication.training.ensemble import Parameters, find_device, unstack
from neuropriors.replication.training.gem.architecture import ACTIVATIONS, Architecture, build


def identity_name(neurons: int) -> str:
    """The module that holds the genes of a layer of neurons, where the input is 0."""
    return f"{2 * neurons - 2}.post" if neurons else "0.pre"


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
        for layer in chain(*models):
            # A cycle, which would hold every random basis until the garbage collector ran.
            vars(layer).pop("peers", None)

        def stacked(name: str) -> Tensor:
            each = [run[name].detach() for run in runs]
            # A view, where it can be: a random basis is too large to hold twice.
            return (each[0][None] if len(each) == 1 else torch.stack(each)).to(find_device(device))

        return cls(architecture, {name: stacked(name) for name in runs[0]}, learned)

    def arrays(self) -> list[Arrays]:
        """A copy of each run's tensors. For a random basis, store `dense().arrays()`."""
        return unstack(self.tensors)

    def with_tensors(self, tensors: Parameters) -> Self:
        """The same networks with some tensors replaced."""
        return replace(self, tensors=self.tensors | tensors)

    def only(self, run: int) -> Self:
        """A stack of one of the runs, which shares its memory with this one."""
        return self.with_tensors({name: t[run, None] for name, t in self.tensors.items()})

    def __len__(self) -> int:
        return len(next(iter(self.tensors.values())))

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
        prefix = identity_name(neurons)
        if f"{prefix}.expression" in self.tensors:
            return self.tensors[f"{prefix}.expression"]
        centre = torch.tanh(self.tensors[f"{prefix}.centre"])
        precision = torch.exp(2 * self.tensors[f"{prefix}.sharpness"])[:, None]
        # An isotropic Gaussian is the product of one along the rows and one along the columns.
        down, across = (
            torch.exp(-precision * (positions(n).to(centre)[:, None] - mean[:, None]).square())
            for n, mean in zip(self.architecture.grid(neurons), centre.unbind(-1), strict=True)
        )
        return (down[:, :, None] * across[:, None]).flatten(1, 2)

    def rule(self, layer: int) -> Tensor:
        """c O of a layer of weights: runs x genes x genes."""
        scale = self.tensors[f"{2 * layer}.scale"]
        return scale[:, None, None] * self.tensors[self.rule_name(layer)]

    def rule_name(self, layer: int) -> str:
        return "0.rule" if self.architecture.shared_rule else f"{2 * layer}.rule"

    def weight(self, layer: int) -> Tensor:
        """W, runs x inputs x outputs."""
        if self.architecture.kind == "direct":
            return self.tensors[f"{2 * layer}.weight"].mT
        if self.architecture.kind == "random_basis":
            return self._mixed(f"{2 * layer}.weight_basis").mT
        return self.identity(layer) @ (self.rule(layer) @ self.identity(layer + 1).mT)

    def bias(self, layer: int) -> Tensor:
        """b, runs x outputs."""
        if self.architecture.kind == "random_basis":
            return self._mixed(f"{2 * layer}.bias_basis")
        return self.tensors[f"{2 * layer}.bias"]

    def factors(self, layer: int) -> list[Tensor]:
        """Matrices whose product is W, and which are the cheaper to apply."""
        if self.architecture.kind in ("gem", "sgem"):
            return [self.identity(layer), self.rule(layer), self.identity(layer + 1).mT]
        return [self.weight(layer)]

    def layer(self, layer: int) -> Callable[[Tensor], Tensor]:
        """A layer with its activation, as a function of its input."""
        factors, bias = self.factors(layer), self.bias(layer)[:, None]
        activation = ACTIVATIONS[self.architecture.activation_of(layer)]

        def apply(signal: Tensor) -> Tensor:
            for factor in factors:
                # Where all runs see the same samples, this is one wide product.
                signal = torch.einsum("...si,...io->...so", signal, factor)
            return activation(signal.add_(bias))

        return apply

    def outputs(self, inputs: Tensor) -> Tensor:
        """The last layer's activity: runs x samples x outputs."""
        for layer in range(self.architecture.depth):
            inputs = self.layer(layer)(inputs)
        return inputs

    def _mixed(self, name: str) -> Tensor:
        """Σ_k a_k B_k. If there are fewer bases than runs, they repeat, and each is read once."""
        basis = self.tensors[name]
        by_basis = self.tensors["0.coefficients"].unflatten(0, (-1, len(basis))).transpose(0, 1)
        return (by_basis @ basis.flatten(2)).transpose(0, 1).reshape(-1, *basis.shape[2:])
