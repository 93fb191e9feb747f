"""The range paper's biological constraints, as one term of any model's loss."""

import math
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from numbers import Real
from typing import Any, Self, cast

import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy
from torch.nn.utils.prune import BasePruningMethod
from torch.nn.utils.spectral_norm import SpectralNorm
from torch.nn.utils.weight_norm import WeightNorm

from neuropriors.errors import InputError
from neuropriors.nn.gem.layers import GeneratedLayer, at_least_single
from neuropriors.nn.latest_pass import LatestPass
from neuropriors.nn.modules import Names, check_hooks, find_layers, layer_at, layers_within

Weight = Tensor | GeneratedLayer
NORMALISATIONS = nn.LayerNorm, nn.RMSNorm  # the only ones whose gains can have several axes


class Constraints:
    """Nonnegativity, activity energy and weight energy, as a penalty to add to a loss.

    With z the activity of a named layer and W a weight matrix or kernel, the penalty is

        Σ_layers [activity_cost mean(z²) + negativity_cost mean(relu(-z))] + weight_cost Σ_W |W|².

    A mean is over samples, neurons, positions and time steps. The weight term is a sum.

    A cost that is given is used as it is. One that is left out is scaled to the model at the first
    `penalty`, to suit a loss of about 1 before training, such as a cross-entropy or a mean squared
    error on targets of unit variance. Each cost is an attribute, which a schedule may change.

    Parameters
    ----------
    model : torch.nn.Module
        It gets hooks, until `remove` is called or a `with` block ends.
    layers : str or list of str
        The layers whose outputs are the neurons: names from `model.named_modules()`, or patterns
        such as ``"blocks.*.mlp"``.
    activity_cost : float, optional
        By default 0.1 / (L r² min(s, 100)). L is the number of layers, and r their root mean
        square, or 1 if that is larger.
    weight_cost : float, optional
        By default 0.01 / s. The model's size s is the largest of 1, its number of weights / 600
        and their sum of squares / 25.
    negativity_cost : float, optional
        By default 2 / (L r min(s, 100)). It does nothing on a ReLU's output.
    weights : str or list of str, optional
        The modules whose weights pay. By default all do, since a free readout would let the
        activity shrink to nothing. Biases, normalisation gains and frozen weights never pay.

    Examples
    --------
    >>> model = nn.Sequential(nn.Linear(1, 2, bias=False))
    >>> _ = nn.init.constant_(model[0].weight, -2)
    >>> with Constraints(model, "0", activity_cost=1, weight_cost=10, negativity_cost=100) as costs:
    ...     _ = model(torch.ones(5, 1))
    ...     costs.penalty().item()  # 1 x 4 + 10 x 8 + 100 x 2
    284.0
    """

    activity_cost: float
    weight_cost: float
    negativity_cost: float

    def __init__(
        self,
        model: nn.Module,
        layers: Names,
        activity_cost: float | None = None,
        weight_cost: float | None = None,
        negativity_cost: float | None = None,
        *,
        weights: Names | None = None,
    ) -> None:
        check_hooks(model)
        names = list(find_layers(model, layers, "layers"))
        if not names:
            raise InputError("layers is empty. Name at least one, from model.named_modules().")
        self._model = model
        self._paying = list(find_layers(model, "" if weights is None else weights, "weights"))
        defaults = _default_costs(len(names), self._weights())
        given = dict(zip(defaults, (activity_cost, weight_cost, negativity_cost), strict=True))
        for name, cost in given.items():
            setattr(self, name, defaults[name] if cost is None else _checked_cost(name, cost))
        # Until the first penalty, the activity is unknown and the weights may yet be replaced.
        self._provisional = {name: defaults[name] for name in given if given[name] is None}
        self._pass = LatestPass(model, names)

    def penalty(self) -> Tensor:
        """The cost of the latest forward pass.

        Returns
        -------
        torch.Tensor
            A scalar with a gradient, in single precision or better.
        """
        if self._provisional:
            self._settle_defaults()
        return self._total(self.activity_cost, self.weight_cost, self.negativity_cost)

    def terms(self) -> dict[str, float]:
        """The three terms of the latest forward pass before their costs, for choosing the costs.

        Returns
        -------
        dict
            `activity`, `weight` and `negativity`.

        Examples
        --------
        >>> layer = nn.Identity()
        >>> constraints = Constraints(layer, "")
        >>> _ = layer(torch.tensor([3.0, -1.0]))
        >>> constraints.terms()
        {'activity': 5.0, 'weight': 0.0, 'negativity': 0.5}
        """
        alone = {"activity": (1, 0, 0), "weight": (0, 1, 0), "negativity": (0, 0, 1)}
        with torch.no_grad():
            return {name: float(self._total(*costs)) for name, costs in alone.items()}

    def remove(self) -> None:
        """Take the hooks off the model."""
        self._pass.remove()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.remove()

    def _weights(self) -> list[Weight]:
        """The weights that pay, as the model has them now. Tied weights pay once."""
        roots = [layer_at(self._model, name) for name in self._paying]
        weights = (weight for layer in layers_within(*roots) for weight in _weights_of(layer))
        return list({id(weight): weight for weight in weights}.values())

    def _settle_defaults(self) -> None:
        activities = self._pass.activities()
        if activities[0].is_meta:
            return
        with torch.no_grad():
            power = sum(float(z.square().mean()) for z in activities) / len(activities)
            weights = self._weights()
            energy = sum(float(_energy(weight)) for weight in weights)
        if math.isfinite(power + energy):  # a first pass in half precision may overflow
            defaults = _default_costs(len(self._pass.layers), weights, power, energy)
            for name, provisional in self._provisional.items():
                if getattr(self, name) == provisional:  # unless the user has set it since
                    setattr(self, name, defaults[name])
            self._provisional = {}

    def _total(self, activity_cost: float, weight_cost: float, negativity_cost: float) -> Tensor:
        activities = self._pass.activities()
        if self._pass.without_gradient and torch.is_grad_enabled() and self._model.training:
            warnings.warn(
                "The latest forward pass kept no gradient, so this penalty can't change the "
                "activity. Call penalty() before any pass under torch.no_grad(), and use "
                "checkpointing only with use_reentrant=False.",
                stacklevel=3,
            )
        # Products, sums and `alpha` have cheaper gradients than squares and means do, and that pays
        # for the hooks.
        total = activities[0].new_zeros(())
        for weight in self._weights():
            total = total.add(_energy(weight).to(total.device), alpha=weight_cost)
        for z in activities:
            total = total.add((z * z).sum().to(total.device), alpha=activity_cost / z.numel())
            negativity = z.neg().relu_().sum().to(total.device)
            total = total.add(negativity, alpha=negativity_cost / z.numel())
        return total


def _default_costs(
    layers: int, weights: Sequence[Weight], power: float = 1, energy: float = 0
) -> dict[str, float]:
    """Costs that suit one layer of unit power among 600 weights, lowered for more of any of these.

    They fall together, which keeps the balance between activity and weights. But the activity
    terms are means, which don't grow with the model, so theirs stop at a hundredth.
    """
    dense = (w.empty_dense().weight if isinstance(w, GeneratedLayer) else w for w in weights)
    size = max(sum(map(torch.numel, dense)) / 600, energy / 25, 1)
    share, power = 1 / (layers * min(size, 100)), max(power, 1)
    return {
        "activity_cost": 0.1 * share / power,
        "weight_cost": 0.01 / size,
        "negativity_cost": 2 * share / math.sqrt(power),
    }


def _checked_cost(name: str, cost: object) -> float:
    if isinstance(cost, bool) or not (isinstance(cost, Real) and 0 <= float(cost) < math.inf):
        raise InputError(f"{name} must be a finite number, at least 0, not {cost!r}.")
    return float(cost)


def _energy(weight: Weight) -> Tensor:
    if isinstance(weight, GeneratedLayer):
        return weight.weight_energy()
    weight = at_least_single(weight.abs() if weight.is_complex() else weight)
    return (weight * weight).sum()


def _weights_of(layer: nn.Module) -> Iterator[Weight]:
    """The learned matrices and kernels that a layer applies, and not what they are made from."""
    has_tensors = layer._parameters or "parametrizations" in layer._modules
    if isinstance(layer, GeneratedLayer):
        if layer.has_learned_weights():
            yield layer
    elif has_tensors and not isinstance(layer, NORMALISATIONS):
        for name, weight in _learned_tensors(layer).items():
            if "bias" not in name.split("_") and not is_lazy(weight) and weight.dim() > 1:
                yield weight


def _learned_tensors(layer: nn.Module) -> dict[str, Tensor]:
    own = layer._parameters.items()
    tensors: dict[str, Tensor] = {name: p for name, p in own if p is not None and p.requires_grad}
    # What such a hook left on the layer is stale unless the latest pass called it, so it is remade.
    # A later hook may make a part of an earlier one's weight.
    for hook in reversed(layer._forward_pre_hooks.values()):
        if isinstance(hook, BasePruningMethod):
            name, parts, make = hook._tensor_name, ["orig"], hook.apply_mask
        elif isinstance(hook, SpectralNorm):
            name, parts = hook.name, ["orig"]
            make = partial(hook.compute_weight, do_power_iteration=False)
        elif isinstance(hook, WeightNorm):
            name, parts, make = hook.name, ["g", "v"], hook.compute_weight
        else:
            continue
        if learned := tensors.keys() & {f"{name}_{part}" for part in parts}:
            tensors = {key: each for key, each in tensors.items() if key not in learned}
            tensors[name] = make(layer)
    for name, steps in cast(nn.ModuleDict, layer._modules.get("parametrizations", {})).items():
        if any(parameter.requires_grad for parameter in steps.parameters()):
            was_training = steps.training
            tensors[name] = steps.eval()()  # in training mode, a spectral norm would take a step
            steps.train(was_training)
    for name in tensors:
        made = name.rpartition("_")[0]
        if made not in tensors and isinstance(vars(layer).get(made), Tensor):
            raise InputError(
                f"A {type(layer).__name__} makes its {made!r} from {name!r} in a way that the "
                "penalty can't follow. Use torch.nn.utils.parametrize, or leave the layer out of "
                "`weights`."
            )
    return tensors
