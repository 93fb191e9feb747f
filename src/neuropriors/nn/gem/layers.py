"""Layers whose weights are generated. Layers share a genome by holding the same objects."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Self

import torch
from torch import Generator, Tensor, distributed, nn
from torch.nn import functional

from neuropriors.errors import InputError
from neuropriors.nn.gem.identities import Identity

Convolution = nn.Conv1d | nn.Conv2d | nn.Conv3d
Dense = Any  # an nn.Linear, a convolution or Hugging Face's Conv1D, which we don't import


def is_conv1d(layer: nn.Module) -> bool:
    """Whether this is GPT-2's `Conv1D`: a linear layer that holds its weights inputs x outputs."""
    return type(layer).__name__ == "Conv1D" and type(layer).__module__.startswith("transformers.")


def fans(dense: Dense) -> tuple[int, int]:
    """A layer's input and output neurons. A kernel has an input for each channel and offset."""
    outputs, *inputs = dense.weight.shape[::-1] if is_conv1d(dense) else dense.weight.shape
    return math.prod(inputs), outputs


def at_least_single(tensor: Tensor) -> Tensor:
    """`tensor` in a type whose sums of squares neither overflow nor round much."""
    return tensor if tensor.dtype in (torch.float32, torch.float64) else tensor.float()


class GeneratedLayer(nn.Module):
    """A layer whose weights come from a genome that it shares with other layers."""

    __constants__ = ("is_transposed",)  # for TorchScript
    SHARED: str  # the name of the parameter that layers share
    peers: Sequence["GeneratedLayer"] = ()  # the layers that hold the same one
    is_transposed = False  # whether the dense layer has its inputs on the first axis
    bias: Tensor | None

    def generate(self) -> Tensor:
        """The weights, with the outputs on the first axis."""
        raise NotImplementedError

    def empty_dense(self) -> Dense:
        """The layer that this one stands for, on the meta device."""
        raise NotImplementedError

    @property
    def weight(self) -> Tensor:
        """The weights as the dense layer has them. They are made anew, so writes don't last."""
        return self.generate().T.contiguous() if self.is_transposed else self.generate()

    def has_learned_weights(self) -> bool:
        """False if all that generates the weights is frozen."""
        named = self.named_parameters()
        return any(each.requires_grad for name, each in named if not name.endswith("bias"))

    def weight_energy(self) -> Tensor:
        """The sum of the squares of the weights, in single precision or better."""
        return at_least_single(self.generate()).square().sum()

    def extra_repr(self) -> str:
        shape, genes = tuple(self.empty_dense().weight.shape), len(getattr(self, self.SHARED))
        return f"weight={shape}, genes={genes}"

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(getattr(type(self), name, None), property):
            raise InputError(f"Can't set {name}, which is generated. Edit to_dense(model) instead.")
        super().__setattr__(name, value)

    # PyTorch gives each layer a parameter of its own when it loads with assign=True, and when it
    # moves a model to or from the meta device. These two hand the new one to the peers.

    def _load_from_state_dict(self, *arguments: Any) -> None:
        super()._load_from_state_dict(*arguments)
        self._share()

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        super()._apply(fn, recurse)
        self._share()
        return self

    def _share(self) -> None:
        for peer in self.peers:
            setattr(peer, self.SHARED, getattr(self, self.SHARED))


class GeneratedLinear(GeneratedLayer):
    """Stands for `nn.Linear` or Hugging Face's `Conv1D`."""

    def __init__(self, dense: Dense) -> None:
        super().__init__()
        self.in_features, self.out_features = fans(dense)
        if is_conv1d(dense):
            self.is_transposed, self.conv1d_type = True, type(dense)

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, self.generate(), self.bias)

    def empty_dense(self) -> Dense:
        with torch.device("meta"):
            if self.is_transposed:
                return self.conv1d_type(self.out_features, self.in_features)
            return nn.Linear(self.in_features, self.out_features, self.bias is not None)


class GeneratedConv(GeneratedLayer):
    """Stands for `nn.Conv1d`, `nn.Conv2d` or `nn.Conv3d`."""

    def __init__(self, dense: Convolution) -> None:
        super().__init__()
        self.in_channels, self.out_channels = dense.in_channels, dense.out_channels
        self.groups = dense.groups
        self.padding, self.padding_mode = dense.padding, dense.padding_mode
        # Lists, since TorchScript takes tuples of different lengths for different types.
        self.kernel_size, self.stride = list(dense.kernel_size), list(dense.stride)
        self.dilation, self.margins = list(dense.dilation), dense._reversed_padding_repeated_twice

    def forward(self, inputs: Tensor) -> Tensor:
        mode = "constant" if self.padding_mode == "zeros" else self.padding_mode
        padded = functional.pad(inputs, self.margins, mode) if sum(self.margins) > 0 else inputs
        arguments = padded, self.generate(), self.bias, self.stride, 0, self.dilation, self.groups
        if len(self.kernel_size) == 1:
            return functional.conv1d(*arguments)
        if len(self.kernel_size) == 2:
            return functional.conv2d(*arguments)
        return functional.conv3d(*arguments)

    def empty_dense(self) -> Dense:
        kind: Any = (nn.Conv1d, nn.Conv2d, nn.Conv3d)[len(self.kernel_size) - 1]
        geometry = self.kernel_size, self.stride, self.padding, self.dilation, self.groups
        channels = self.in_channels, self.out_channels
        return kind(*channels, *geometry, self.bias is not None, self.padding_mode, device="meta")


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
        self.training = dense.training
        self.pre, self.rule, self.post, self.bias = pre, rule, post, dense.bias
        with torch.no_grad():
            unscaled = pre() @ rule @ post().T
            spread = unscaled.std() if unscaled.numel() > 1 else unscaled.abs().squeeze()
        self.register_buffer("scale", math.sqrt(2 / len(unscaled)) / spread)

    def generate(self) -> Tensor:
        return self.post() @ (self.scale * self.rule).T @ self.pre().T

    def weight_energy(self) -> Tensor:
        """|W|² = tr(M^T X_pre^T X_pre M X_post^T X_post) for M = c O, which needs no W."""
        pre, rule, post = map(at_least_single, (self.pre(), self.scale * self.rule, self.post()))
        # In half precision these sums over neurons would overflow.
        with torch.autocast(rule.device.type, enabled=False):
            return (((pre.T @ pre) @ rule) * (rule @ (post.T @ post))).sum()


class GemLinear(GemLayer, GeneratedLinear):
    """h -> h W + b, computed a factor at a time."""

    def forward(self, inputs: Tensor) -> Tensor:
        by_gene = inputs @ self.pre() @ (self.scale * self.rule)
        return functional.linear(by_gene, self.post(), self.bias)


class GemConv(GemLayer, GeneratedConv):
    """A convolution that applies W to each patch. This is our extension of the paper."""

    def generate(self) -> Tensor:
        matrix = self.post() @ (self.scale * self.rule).T @ self.pre().T  # TorchScript has no super
        return matrix.unflatten(1, [-1] + self.kernel_size)  # noqa: RUF005 (TorchScript)


class BasisLayer(GeneratedLayer):
    """(W, b) = Σ_k a_k B_k for fixed noise B_k; only a is learned.

    Each B_k has the variance of PyTorch's initial weights, 1 / (3 fan-in). A bias that was frozen
    stays out of the genome, as `own_bias`.
    """

    SHARED = "coefficients"
    weight_basis: Tensor
    bias_basis: Tensor | None
    own_bias: nn.Parameter | None

    def __init__(self, dense: Dense, coefficients: nn.Parameter, random: Generator | None) -> None:
        super().__init__(dense)
        self.training, self.coefficients = dense.training, coefficients
        _watch_for_wrapping()

        def noise(like: Tensor) -> Tensor:
            device = coefficients.device if random is None else random.device
            basis = coefficients.new_empty(len(coefficients), *like.shape, device=device)
            basis.normal_(std=1 / math.sqrt(3 * fans(dense)[0]), generator=random)
            return basis.to(coefficients.device)

        weight = dense.weight.T if is_conv1d(dense) else dense.weight
        self.register_buffer("weight_basis", noise(weight))
        self.register_buffer("bias_basis", None if dense.bias is None else noise(dense.bias))
        is_frozen = isinstance(dense.bias, nn.Parameter) and not dense.bias.requires_grad
        self.register_parameter("own_bias", dense.bias if is_frozen else None)

    def generate(self) -> Tensor:
        return torch.tensordot(self.coefficients, self.weight_basis, dims=1)

    @property
    def bias(self) -> Tensor | None:  # type: ignore[override]
        own, basis = self.own_bias, self.bias_basis
        if own is not None:
            return own
        return None if basis is None else self.coefficients @ basis

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        """The state says whether the bias was frozen."""
        if f"{prefix}own_bias" in state:
            if self.own_bias is None and self.bias_basis is not None:
                self.own_bias = nn.Parameter(self.bias_basis[0].clone(), requires_grad=False)
        elif f"{prefix}bias_basis" in state:
            self.own_bias = None
        super()._load_from_state_dict(state, prefix, *rest)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A layer that the first release pickled has no such entry.
        state["_parameters"].setdefault("own_bias", None)
        super().__setstate__(state)
        _watch_for_wrapping()


class BasisLinear(BasisLayer, GeneratedLinear):
    """h -> h W + b. It builds W, which costs what one sample would if the B_k were kept apart."""


class BasisConv(BasisLayer, GeneratedConv):
    """A convolution whose kernel is a mixture of fixed random kernels."""


@cache
def _watch_for_wrapping() -> None:
    """PyTorch's only such hook is global, so a program gets it only once it has a random basis."""
    nn.modules.module.register_module_module_registration_hook(_send_bases_once)


def _send_bases_once(wrapper: nn.Module, _: str, model: nn.Module | None) -> None:
    """`DistributedDataParallel` sends every buffer at every pass, but a basis never changes."""
    if isinstance(wrapper, nn.parallel.DistributedDataParallel) and model is not None:
        layers = [(name, m) for name, m in model.named_modules() if isinstance(m, BasisLayer)]
        bases = {key: basis for name, layer in layers for key, basis in layer.named_buffers(name)}
        group = wrapper.process_group
        for basis in bases.values():
            distributed.broadcast(basis, distributed.get_global_rank(group, 0), group)
        wrapper.parameters_to_ignore.update(bases)


def stand_in(dense: Dense, kind: str) -> Any:
    """The class that replaces this layer in a genome of this kind."""
    linear, conv = (BasisLinear, BasisConv) if kind == "random_basis" else (GemLinear, GemConv)
    return conv if isinstance(dense, Convolution) else linear
