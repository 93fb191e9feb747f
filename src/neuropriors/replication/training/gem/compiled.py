"""One run of a stack, laid out in a flat array as the chain of links that `chain.py` trains."""

from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Array
from neuropriors.replication.training.gem import chain
from neuropriors.replication.training.gem.stack import Stack, identity_name
from neuropriors.replication.training.products import LANES, aligned

ACTIVATIONS = {"linear": chain.LINEAR, "relu": chain.RELU, "sigmoid": chain.SIGMOID}
# Half to four fifths of the pixels are 0. Skipping them pays in a first matrix of so many columns.
SPARSE_FROM = 100


class Block(NamedTuple):
    """Where a matrix lies in a flat array: the fields of `blocks.BLOCK`."""

    start: int
    rows: int
    columns: int
    width: int

    def of(self, flat: Tensor) -> Tensor:
        """A view of the matrix, without its padding."""
        span = flat.narrow(-1, self.start, self.rows * self.width)
        return span.unflatten(-1, (self.rows, -1))[..., : self.columns]


def as_matrices(name: str, tensor: Tensor) -> Tensor:
    """A view of a stacked tensor as matrices, the way round that the steps hold them."""
    if tensor.ndim < 3:
        return tensor.view(len(tensor), 1, -1)
    return tensor.mT if name.endswith(("weight", "centre")) else tensor


class Layout:
    """The blocks of a stack of one network, in the order that `chain.take_steps` describes."""

    def __init__(self, network: Stack, batch: int) -> None:
        self.network, self.size = network, 0
        self.contents: dict[Block, Tensor] = {}
        self.named: dict[str, Block] = {}
        self.sheets: list[tuple[Block, ...]] = []
        self.rules: list[tuple[Block, ...]] = []
        self.transposes: dict[Block, Block] = {}

        self.learned = {name: self.tensor(name) for name in network.learned}
        self.learned_size = self.size
        self.mixed: dict[str, Block] = {}
        if network.architecture.kind == "random_basis":
            self.network = network.dense()
            self.mixed = {name: self.tensor(name) for name in self.network.tensors}
        self.mixed_size = self.size - self.learned_size
        self.changing = {*self.learned.values(), *self.mixed.values()}

        links = self.links()
        widths = [network.architecture.sizes[0], *(matrix.columns for matrix, *_ in links)]
        signals = pairwise(self.empty(batch, width) for width in widths)
        self.chain = chain.Chain(
            np.array(self.sheets, chain.SHEET),
            np.array(self.rules, chain.RULE),
            np.array([*self.transposes.items()], chain.TRANSPOSE),
            np.array([(*s, *link) for s, link in zip(signals, links, strict=True)], chain.LINK),
        )

    def empty(self, rows: int, columns: int) -> Block:
        block = Block(self.size, rows, columns, ceil(columns / LANES) * LANES)
        self.size += rows * block.width
        return block

    def filled(self, matrix: Tensor) -> Block:
        block = self.empty(*matrix.shape)
        self.contents[block] = matrix
        return block

    def tensor(self, name: str) -> Block:
        if name not in self.named:
            self.named[name] = self.filled(as_matrices(name, self.network.tensors[name])[0])
        return self.named[name]

    def transposed(self, matrix: Block) -> Block:
        if matrix not in self.changing:
            return self.filled(self.contents[matrix].T)
        if matrix not in self.transposes:
            self.transposes[matrix] = self.empty(matrix.columns, matrix.rows)
        return self.transposes[matrix]

    def identity(self, neurons: int) -> Block:
        architecture, prefix = self.network.architecture, identity_name(neurons)
        if f"{prefix}.expression" in self.learned:
            return self.learned[f"{prefix}.expression"]
        if f"{prefix}.centre" not in self.learned:
            return self.filled(self.network.identity(neurons)[0])
        identity = self.empty(architecture.sizes[neurons], architecture.genes)
        profiles = [self.empty(side, architecture.genes) for side in architecture.grid(neurons)]
        genome = self.learned[f"{prefix}.centre"], self.learned[f"{prefix}.sharpness"]
        self.sheets.append((identity, *genome, *profiles))
        self.changing.add(identity)
        return identity

    def rule(self, layer: int) -> Block:
        rule = self.tensor(self.network.rule_name(layer))
        scaled = self.empty(rule.rows, rule.columns)
        self.rules.append((scaled, rule, self.tensor(f"{2 * layer}.scale")))
        self.changing.add(scaled)
        return scaled

    def links(self) -> list[tuple[Any, ...]]:
        """The fields of each `chain.LINK`, but for its signals."""
        architecture, links = self.network.architecture, list[tuple[Any, ...]]()

        def add(factor: Block, is_outgoing: bool = False, layer: int | None = None) -> None:
            """Append a link. The one that ends a `layer` has its bias and its activation."""
            # No gradient passes back through the first link, so it needs no transpose.
            other = self.transposed(factor) if links else factor
            matrix, transposed = (other, factor) if is_outgoing else (factor, other)
            if layer is None:
                bias, activation = self.empty(1, matrix.columns), chain.LINEAR
            else:
                bias = self.tensor(f"{2 * layer}.bias")
                activation = ACTIVATIONS[architecture.activation_of(layer)]
            learns = factor in self.changing
            is_sparse = not links and matrix.columns >= SPARSE_FROM
            links.append((matrix, transposed, bias, activation, learns, is_outgoing, is_sparse))

        if architecture.kind == "direct":
            for layer in range(architecture.depth):
                add(self.tensor(f"{2 * layer}.weight"), layer=layer)
            return links
        identities = map(self.identity, range(architecture.depth + 1))
        for layer, (incoming, outgoing) in enumerate(pairwise(identities)):
            add(incoming)
            add(self.rule(layer))
            add(outgoing, is_outgoing=True, layer=layer)
        return links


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

    def train(self, batches: chain.Minibatches, rates: Array) -> None:
        """Take a step on each minibatch, unless the loss has ceased to be finite."""
        if not np.isfinite(self.loss):
            return
        parts = self.values, self.gradients, self.mean, self.square
        state, basis = tuple(part.numpy() for part in parts), self.basis.numpy()
        self.loss = chain.take_steps(self.layout.chain, state, basis, batches, rates, self.steps)
        self.steps += len(rates)

    def store(self) -> None:
        for name, block in self.layout.learned.items():
            as_matrices(name, self.network.tensors[name]).copy_(block.of(self.values))

    @property
    def failed(self) -> bool:
        return not (np.isfinite(self.loss) and self.values[: len(self.mean)].isfinite().all())
