"""A network, laid out in a flat array as the chain of links that `chain.py` trains."""

from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn

from neuropriors.arrays import Array
from neuropriors.nn.gem.encoding import to_dense
from neuropriors.replication.training.gem import chain
from neuropriors.replication.training.gem.networks import Layer, identities, layers
from neuropriors.replication.training.products import LANES, allocate

ACTIVATIONS = {nn.Identity: chain.LINEAR, nn.ReLU: chain.RELU, nn.Sigmoid: chain.SIGMOID}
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


class Layout:
    """The blocks of a network, in the order that `chain.take_steps` describes."""

    def __init__(self, network: nn.Sequential, batch: int) -> None:
        self.size = 0
        self.contents: dict[Block, Tensor] = {}  # views of the network's tensors, where it has them
        self.blocks: dict[Tensor, Block] = {}
        self.sheets: list[tuple[Block, ...]] = []
        self.rules: list[tuple[Block, ...]] = []
        self.transposes: dict[Block, Block] = {}
        self.links: list[tuple[Any, ...]] = []  # the fields of `chain.LINK`, but for its signals

        self.learned = [
            self.held(t, name) for name, t in network.named_parameters() if t.requires_grad
        ]
        self.learned_size = self.size
        self.bases: dict[Block, Tensor] = {}  # of the weights and biases that a random basis mixes
        if hasattr(network[0], "weight_basis"):
            bases, network = dict(network.named_buffers()), cast(nn.Sequential, to_dense(network))
            self.bases = {
                self.held(t, n): bases[f"{n}_basis"] for n, t in network.named_parameters()
            }
        self.mixed_size = self.size - self.learned_size
        self.changing = {*self.learned, *self.bases}

        self.add_links(network)
        widths = [self.links[0][0].rows, *(matrix.columns for matrix, *_ in self.links)]
        signals = pairwise(self.empty(batch, width) for width in widths)
        self.chain = chain.Chain(
            np.array(self.sheets, chain.SHEET),
            np.array(self.rules, chain.RULE),
            np.array([*self.transposes.items()], chain.TRANSPOSE),
            np.array([s + link for s, link in zip(signals, self.links, strict=True)], chain.LINK),
        )

    def empty(self, rows: int, columns: int) -> Block:
        block = Block(self.size, rows, columns, ceil(columns / LANES) * LANES)
        self.size += rows * block.width
        return block

    def filled(self, matrix: Tensor) -> Block:
        block = self.empty(*matrix.shape)
        self.contents[block] = matrix.detach()
        return block

    def held(self, tensor: Tensor, name: str = "") -> Block:
        """A tensor's one block. The steps hold weights and centres the other way round."""
        if tensor not in self.blocks:
            is_turned = name.endswith(("weight", "centre"))
            self.blocks[tensor] = self.filled(tensor.T if is_turned else torch.atleast_2d(tensor))
        return self.blocks[tensor]

    def transposed(self, matrix: Block) -> Block:
        if matrix not in self.changing:
            return self.filled(self.contents[matrix].T)
        if matrix not in self.transposes:
            self.transposes[matrix] = self.empty(matrix.columns, matrix.rows)
        return self.transposes[matrix]

    def identity(self, module: Any) -> Block:
        if not (genome := [self.held(parameter) for parameter in module.parameters()]):
            return self.filled(module())
        if hasattr(module, "expression"):
            return genome[0]
        identity = self.empty(*module().shape)
        profiles = [self.empty(side, identity.columns) for side in module.grid]
        self.sheets.append((identity, *genome, *profiles))
        self.changing.add(identity)
        return identity

    def rule(self, layer: Layer) -> Block:
        scaled = self.empty(*layer.rule.shape)
        self.rules.append((scaled, self.held(layer.rule), self.held(layer.scale)))
        self.changing.add(scaled)
        return scaled

    def add_links(self, network: nn.Sequential) -> None:
        is_direct = not hasattr(network[0], "rule")
        genes = pairwise([] if is_direct else map(self.identity, identities(network)))
        for layer, activation in zip(layers(network), [*network, nn.Identity()][1::2], strict=True):
            ending = self.held(layer.bias), ACTIVATIONS[type(activation)]
            if is_direct:
                self.add_link(self.held(layer.weight, "weight"), *ending)
            else:
                incoming, outgoing = next(genes)
                self.add_link(incoming)
                self.add_link(self.rule(layer))
                self.add_link(outgoing, *ending, is_outgoing=True)

    def add_link(
        self,
        factor: Block,
        bias: Block | None = None,
        activation: int = chain.LINEAR,
        is_outgoing: bool = False,
    ) -> None:
        # No gradient passes back through the first link, so it needs no transpose.
        other = self.transposed(factor) if self.links else factor
        matrix, transposed = (other, factor) if is_outgoing else (factor, other)
        bias, learns = bias or self.empty(1, matrix.columns), factor in self.changing
        is_sparse = not self.links and matrix.columns >= SPARSE_FROM
        self.links.append((matrix, transposed, bias, activation, learns, is_outgoing, is_sparse))


class CompiledRun:
    """A copy of a network's tensors, with Adam's state. `store` writes what it has learned back."""

    def __init__(self, network: nn.Sequential, batch: int) -> None:
        self.layout = layout = Layout(network, batch)
        sizes = [layout.size, layout.size, layout.learned_size, layout.learned_size]
        state = torch.from_numpy(allocate(sum(sizes))).split(sizes)
        self.values, self.gradients, self.mean, self.square = state
        for block, matrix in layout.contents.items():
            block.of(self.values).copy_(matrix)
        count = max(map(len, layout.bases.values()), default=0)
        self.basis = torch.from_numpy(allocate(count, layout.mixed_size))
        for block, basis in layout.bases.items():
            vectors = torch.atleast_3d(basis).mT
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
        for block in self.layout.learned:
            self.layout.contents[block].copy_(block.of(self.values))

    @property
    def failed(self) -> bool:
        return not (np.isfinite(self.loss) and self.values[: len(self.mean)].isfinite().all())
