"""Layers whose weights are generated. Layers share a genome by holding the same objects."""

import math
from typing import Any

import torch
from torch import Generator, Tensor, nn

from neuropriors.nn.gem.generated import guarded
from neuropriors.nn.gem.identities import Identity
from neuropriors.nn.gem.operations import (
    Dense,
    GeneratedConv,
    GeneratedLayer,
    GeneratedLinear,
    at_least_single,
)


def fan_in(dense: Dense) -> int:
    """How many input neurons a layer has. A kernel has one for each channel and offset."""
    return math.prod(dense.weight.shape[1:])


class GemLayer(GeneratedLayer):
    """W = c X_pre O X_post^T.

    X are the identities of the sending and receiving neurons, and the rule O says how strongly a
    cell with one gene wires to a cell with another. The constant c gives the first W the standard
    deviation sqrt(2 / fan-in), without which deep networks don't train.
    """

    SHARED = "rule"
    scale: Tensor

    def __init__(self, dense: Dense, pre: Identity, rule: nn.Parameter, post: Identity) -> None:
        super().__init__(dense)
        self.pre, self.rule, self.post, self.bias = pre, rule, post, dense.bias
        with torch.no_grad():
            unscaled = pre() @ rule @ post().T
            spread = unscaled.std() if unscaled.numel() > 1 else unscaled.abs().squeeze()
        self.register_buffer("scale", math.sqrt(2 / fan_in(dense)) / spread)

    def matrix(self) -> Tensor:
        """The weights, outputs x inputs."""
        return self.post() @ (self.scale * self.rule).T @ self.pre().T

    def weight_energy(self) -> Tensor:
        """|W|² = tr(M^T X_pre^T X_pre M X_post^T X_post) for M = c O, which needs no W."""
        pre, rule, post = map(at_least_single, (self.pre(), self.scale * self.rule, self.post()))
        # In half precision these sums over neurons would overflow.
        with torch.autocast(rule.device.type, enabled=False):
            return (((pre.T @ pre) @ rule) * (rule @ (post.T @ post))).sum()


class GemLinear(GemLayer, GeneratedLinear):
    """h -> h W + b, computed a factor at a time."""

    def generate(self) -> Tensor:
        return self.matrix()

    def forward(self, inputs: Tensor) -> Tensor:
        by_gene = inputs @ self.pre() @ (self.scale * self.rule)
        return nn.functional.linear(by_gene, self.post(), self.bias)


class GemConv(GemLayer, GeneratedConv):
    """A convolution that applies W to each patch. This is our extension of the paper."""

    def generate(self) -> Tensor:
        return self.matrix().unflatten(1, [-1] + self.kernel_size)  # noqa: RUF005 (TorchScript)


class BasisLayer(GeneratedLayer):
    """(W, b) = Σ_k a_k B_k for fixed noise B_k; only a is learned.

    Each B_k has the variance of PyTorch's initial weights, 1 / (3 fan-in). A bias that has been
    frozen leaves the genome, and is held as `own_bias`.
    """

    SHARED = "coefficients"
    weight_basis: Tensor
    bias_basis: Tensor | None
    own_bias: nn.Parameter | None

    def __init__(self, dense: Dense, coefficients: nn.Parameter, random: Generator | None) -> None:
        super().__init__(dense)
        self.coefficients = coefficients

        def noise(like: Tensor) -> Tensor:
            device = coefficients.device if random is None else random.device
            basis = coefficients.new_empty(len(coefficients), *like.shape, device=device)
            basis.normal_(std=1 / math.sqrt(3 * fan_in(dense)), generator=random)
            return basis.to(coefficients.device)

        self.register_buffer("weight_basis", noise(dense.weight))
        self.register_buffer("bias_basis", None if dense.bias is None else noise(dense.bias))
        self.register_parameter("own_bias", None)
        if isinstance(dense.bias, nn.Parameter) and not dense.bias.requires_grad:
            self.own_bias = dense.bias

    def generate(self) -> Tensor:
        return torch.tensordot(self.coefficients, self.weight_basis, dims=1)

    def current_bias(self) -> Tensor | None:
        own, basis = self.own_bias, self.bias_basis
        if own is not None:
            return own
        return None if basis is None else self.coefficients @ basis

    @property
    def bias(self) -> Tensor | None:  # type: ignore[override]
        """The generated bias, until `bias.requires_grad_(False)` fixes it where it is."""
        bias = self.current_bias()
        if not torch.jit.is_scripting():  # type: ignore[attr-defined]
            is_generated = self.own_bias is None
            bias = guarded(bias, self._fix_bias) if is_generated and bias is not None else bias
        return bias

    def _fix_bias(self) -> Tensor:
        bias = self.current_bias()
        assert bias is not None
        self.own_bias = nn.Parameter(bias.detach(), requires_grad=False)
        return self.own_bias

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        """The state says whether the bias was fixed."""
        if f"{prefix}own_bias" in state:
            if self.own_bias is None and self.bias_basis is not None:
                self._fix_bias()
        elif f"{prefix}bias_basis" in state:
            self.own_bias = None
        super()._load_from_state_dict(state, prefix, *rest)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A layer that version 0.1 pickled has no such entry.
        state["_parameters"].setdefault("own_bias", None)
        super().__setstate__(state)


class BasisLinear(BasisLayer, GeneratedLinear):
    """h -> h W + b. It builds W, which costs what one sample would if the B_k were kept apart."""


class BasisConv(BasisLayer, GeneratedConv):
    """A convolution whose kernel is a mixture of fixed random kernels."""
