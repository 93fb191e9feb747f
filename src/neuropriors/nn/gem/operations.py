"""What a generated layer does with its weights, wherever they come from: multiply or convolve."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from neuropriors.errors import InputError
from neuropriors.nn.gem.generated import NO_EFFECT, guarded

Convolution = nn.Conv1d | nn.Conv2d | nn.Conv3d
Dense = nn.Linear | Convolution


class GeneratedLayer(nn.Module):
    """A layer whose weights come from a genome that it shares with other layers."""

    SHARED: str  # the name of the parameter that layers share
    peers: Sequence["GeneratedLayer"] = ()  # the layers that hold the same one
    bias: Tensor | None

    def __init__(self, dense: Dense) -> None:
        super().__init__()
        self.training = dense.training

    def generate(self) -> Tensor:
        """The weights, in the shape that the dense layer has them."""
        raise NotImplementedError

    def current_bias(self) -> Tensor | None:
        """The bias, as an ordinary tensor."""
        return self.bias

    def has_learned_weights(self) -> bool:
        """False if all that generates the weights is frozen."""
        named = self.named_parameters()
        return any(each.requires_grad for name, each in named if not name.endswith("bias"))

    def weight_energy(self) -> Tensor:
        """The sum of the squares of the weights, in single precision or better."""
        return at_least_single(self.generate()).square().sum()

    def empty_dense(self) -> Dense:
        """The layer that this one stands for, without a bias and on the meta device."""
        raise NotImplementedError

    @property
    def weight(self) -> Tensor:
        """The generated weights. Writing to them changes nothing, and warns."""
        weight = self.generate()
        if not torch.jit.is_scripting():  # type: ignore[attr-defined]
            weight = guarded(weight)
        return weight

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(getattr(type(self), name, None), property):
            raise InputError(f"Can't set {name}. {NO_EFFECT}")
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
    """Stands for `nn.Linear`."""

    def __init__(self, dense: nn.Linear) -> None:
        super().__init__(dense)
        self.in_features, self.out_features = dense.in_features, dense.out_features

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, self.generate(), self.current_bias())

    def empty_dense(self) -> Dense:
        return nn.Linear(self.in_features, self.out_features, bias=False, device="meta")

    def extra_repr(self) -> str:
        genes = len(getattr(self, self.SHARED))
        return f"{self.in_features} -> {self.out_features}, genes={genes}"


class GeneratedConv(GeneratedLayer):
    """Stands for `nn.Conv1d`, `nn.Conv2d` or `nn.Conv3d`."""

    def __init__(self, dense: Convolution) -> None:
        super().__init__(dense)
        self.in_channels, self.out_channels = dense.in_channels, dense.out_channels
        self.groups = dense.groups
        self.padding, self.padding_mode = dense.padding, dense.padding_mode
        # Lists, since TorchScript takes tuples of different lengths for different types.
        self.kernel_size, self.stride = list(dense.kernel_size), list(dense.stride)
        self.dilation, self.margins = list(dense.dilation), dense._reversed_padding_repeated_twice

    def forward(self, inputs: Tensor) -> Tensor:
        mode = "constant" if self.padding_mode == "zeros" else self.padding_mode
        padded = functional.pad(inputs, self.margins, mode) if sum(self.margins) > 0 else inputs
        kernel, bias = self.generate(), self.current_bias()
        if len(self.kernel_size) == 1:
            return functional.conv1d(
                padded, kernel, bias, self.stride, 0, self.dilation, self.groups
            )
        if len(self.kernel_size) == 2:
            return functional.conv2d(
                padded, kernel, bias, self.stride, 0, self.dilation, self.groups
            )
        return functional.conv3d(padded, kernel, bias, self.stride, 0, self.dilation, self.groups)

    def empty_dense(self) -> Dense:
        kind: Any = (nn.Conv1d, nn.Conv2d, nn.Conv3d)[len(self.kernel_size) - 1]
        geometry = self.kernel_size, self.stride, self.padding, self.dilation, self.groups
        channels = self.in_channels, self.out_channels
        return kind(*channels, *geometry, bias=False, padding_mode=self.padding_mode, device="meta")

    def extra_repr(self) -> str:
        channels, genes = f"{self.in_channels} -> {self.out_channels}", getattr(self, self.SHARED)
        return f"{channels}, kernel_size={tuple(self.kernel_size)}, genes={len(genes)}"


def at_least_single(tensor: Tensor) -> Tensor:
    """`tensor` in a type whose sums of squares neither overflow nor round much."""
    return tensor if tensor.dtype in (torch.float32, torch.float64) else tensor.float()
