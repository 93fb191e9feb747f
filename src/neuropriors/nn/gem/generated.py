"""The tensor that a generated `weight` is handed out as, which warns when it is written to."""

import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

NO_EFFECT = (
    "This tensor is generated from a genome each time it is read, so writing to it does not change "
    "the layer. encode has initialised the genome already; to edit weights, use to_dense(model)."
)
WRITING_OPERATORS = {"__setitem__", "__iadd__", "__isub__", "__imul__", "__idiv__", "__itruediv__"}
# These go by the tensor's type, and a saved or printed weight should be an ordinary tensor.
TYPED_METHODS = {"__deepcopy__", "__format__", "__reduce_ex__", "__repr__"}
ALIASES = Tensor.detach, Tensor.data.__get__  # type: ignore[attr-defined]


class _KinOfParameter(torch._C._TensorMeta):
    """torch.testing compares only related types, and a dense `weight` is a parameter."""

    def __instancecheck__(cls, instance: object) -> bool:
        return type(instance) is nn.Parameter or super().__instancecheck__(instance)


class GeneratedTensor(Tensor, metaclass=_KinOfParameter):
    """A tensor that a layer made on request. Its views are such tensors too; other results aren't.

    `freeze`, if set, stands in for `requires_grad_(False)`, and returns this tensor's successor.
    """

    freeze: Callable[[], Tensor] | None = None

    def requires_grad_(self, requires_grad: bool = True) -> Tensor:
        if self.freeze is not None and not requires_grad:
            return self.freeze()
        return super().requires_grad_(requires_grad)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "requires_grad":
            self.requires_grad_(value)
        elif name == "_is_param":
            # nn.Parameter(layer.weight) would keep our type, but is the user's own to write to.
            super().__setattr__("__class__", nn.Parameter)
        else:
            super().__setattr__(name, value)
            if name == "data":
                warnings.warn(NO_EFFECT, stacklevel=2)

    @classmethod
    def __torch_function__(
        cls, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs, name = kwargs or {}, getattr(func, "__name__", "")
        # The functions of nn.init pass their tensor by keyword.
        first: Any = args[0] if args else kwargs.get("tensor")
        with torch._C.DisableTorchFunctionSubclass():
            is_generated = type(first) is cls
            if (is_generated and _writes(name)) or type(kwargs.get("out")) is cls:
                warnings.warn(NO_EFFECT, stacklevel=2)
            if not is_generated:
                return func(*args, **kwargs)
            if name in TYPED_METHODS:
                plain = first.detach().requires_grad_(first.requires_grad)
                return func(first.as_subclass(Tensor) if name == "__repr__" else plain, *args[1:])
            result = func(*args, **kwargs)
            is_alias = func in ALIASES or _is_view(result, first)
            return result.as_subclass(cls) if is_alias else result


def _writes(name: str) -> bool:
    in_place = name.endswith("_") and not name.endswith("__") and name != "requires_grad_"
    return in_place or name in WRITING_OPERATORS


def _is_view(result: object, of: Tensor) -> bool:
    base = of if of._base is None else of._base
    return type(result) is Tensor and result._base is base


def guarded(tensor: Tensor, freeze: Callable[[], Tensor] | None = None) -> Tensor:
    """`tensor` as a `GeneratedTensor`, with its gradient. A compiler gets it as it is."""
    if torch.compiler.is_compiling() or type(tensor) is not Tensor:
        return tensor
    result = tensor.as_subclass(GeneratedTensor)
    result.freeze = freeze
    return result
