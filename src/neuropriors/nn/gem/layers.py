"""Linear layers whose weights are generated. Layers share a genome by holding the same objects."""

import math

import torch
from torch import Tensor, nn

from neuropriors.nn.gem.identities import Identity


class GemLinear(nn.Module):
    """h -> h W + b, with W = c X_pre O X_post^T, computed a factor at a time.

    X are the identities of the sending and receiving neurons, and the rule O says how strongly a
    cell with one gene wires to a cell with another. The constant c gives the first W the standard
    deviation sqrt(2 / fan-in), without which deep networks don't train.
    """

    scale: Tensor

    def __init__(self, dense: nn.Linear, pre: Identity, rule: nn.Parameter, post: Identity) -> None:
        super().__init__()
        self.in_features, self.out_features = dense.in_features, dense.out_features
        self.pre, self.rule, self.post, self.bias = pre, rule, post, dense.bias
        with torch.no_grad():
            unscaled = pre() @ rule @ post().T
            spread = unscaled.std() if unscaled.numel() > 1 else unscaled.abs().squeeze()
        self.register_buffer("scale", math.sqrt(2 / self.in_features) / spread)

    @property
    def weight(self) -> Tensor:
        """The generated weights, outputs x inputs as in `nn.Linear`."""
        return self.post() @ (self.scale * self.rule).T @ self.pre().T

    def forward(self, inputs: Tensor) -> Tensor:
        by_gene = inputs @ self.pre() @ (self.scale * self.rule)
        return nn.functional.linear(by_gene, self.post(), self.bias)

    def extra_repr(self) -> str:
        return f"{self.in_features} -> {self.out_features}, genes={len(self.rule)}"


class BasisLinear(nn.Module):
    """h -> h W + b, with (W, b) = Σ_k a_k B_k for fixed noise B_k; only a is learned.

    Each B_k has the variance of PyTorch's initial weights, 1 / (3 fan-in).
    """

    weight_basis: Tensor
    bias_basis: Tensor | None

    def __init__(self, dense: nn.Linear, coefficients: nn.Parameter) -> None:
        super().__init__()
        self.in_features, self.out_features = dense.in_features, dense.out_features
        self.coefficients = coefficients

        def noise(like: Tensor) -> Tensor:
            basis = coefficients.new_empty(len(coefficients), *like.shape)
            return basis.normal_(std=1 / math.sqrt(3 * self.in_features))

        self.register_buffer("weight_basis", noise(dense.weight))
        self.register_buffer("bias_basis", None if dense.bias is None else noise(dense.bias))

    @property
    def weight(self) -> Tensor:
        """The generated weights, outputs x inputs as in `nn.Linear`."""
        return torch.tensordot(self.coefficients, self.weight_basis, dims=1)

    @property
    def bias(self) -> Tensor | None:
        return None if self.bias_basis is None else self.coefficients @ self.bias_basis

    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs, self.weight, self.bias)

    def extra_repr(self) -> str:
        return f"{self.in_features} -> {self.out_features}, genes={len(self.coefficients)}"


GeneratedLinear = GemLinear | BasisLinear
