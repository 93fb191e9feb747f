"""The range paper's biological constraints, as one term of any model's loss."""

import math
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from numbers import Real
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy
from torch.nn.utils import parametrize

from neuropriors.errors import InputError
from neuropriors.nn.gem.operations import GeneratedLayer, at_least_single
from neuropriors.nn.latest_pass import LatestPass
from neuropriors.nn.names import Names, find_layers, modules_within
from neuropriors.nn.outputs import check_hooks


class Constraints:
    """Nonnegativity, activity energy and weight energy, as a penalty to add to a loss.

    With z the activity of a named layer and W a weight matrix or kernel, the penalty is

        Σ_layers [activity_cost mean(z²) + negativity_cost mean(relu(-z))] + weight_cost Σ_W |W|².

    A mean is over samples, neurons, positions and time steps. The weight term is a sum. The default
    costs suit a mean squared error on targets of unit variance, in a model of about 1,000 weights.

    Parameters
    ----------
    model : torch.nn.Module
        It gets hooks, until `remove` is called or a `with` block ends.
    layers : str or list of str
        The layers whose outputs are the neurons: names from `model.named_modules()`, or patterns
        such as ``"blocks.*.mlp"``.
    activity_cost : float, default 0.1
        The weight of its term, at least 0. Each cost is an attribute, which a schedule may change.
    weight_cost : float, default 0.01
        It multiplies a sum, so a larger model needs less.
    negativity_cost : float, default 2
        About 20 times `activity_cost` suits. It does nothing on a ReLU's output.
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

    def __init__(
        self,
        model: nn.Module,
        layers: Names,
        activity_cost: float = 0.1,
        weight_cost: float = 0.01,
        negativity_cost: float = 2.0,
        *,
        weights: Names | None = None,
    ) -> None:
        self.activity_cost = _checked_cost("activity_cost", activity_cost)
        self.weight_cost = _checked_cost("weight_cost", weight_cost)
        self.negativity_cost = _checked_cost("negativity_cost", negativity_cost)
        named = find_layers(model, layers, "layers")
        if not named:
            raise InputError("layers is empty. Name at least one, from model.named_modules().")
        paying = modules_within(model, "" if weights is None else weights, "weights")
        check_hooks(model)
        self._model = model
        self._energies = _weight_energies(module for module in model.modules() if module in paying)
        self._pass = LatestPass(model, named)

    def penalty(self) -> Tensor:
        """The cost of the latest forward pass.

        Returns
        -------
        torch.Tensor
            A scalar with a gradient, in single precision or better.

        Examples
        --------
        >>> layer = nn.Linear(3, 2)
        >>> constraints = Constraints(layer, "")
        >>> (layer(torch.ones(3)).sum() + constraints.penalty()).backward()
        """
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
        """Take the hooks off the model.

        Examples
        --------
        >>> Constraints(nn.Linear(3, 2), "").remove()
        """
        self._pass.remove()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.remove()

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
        terms = [(read(), weight_cost) for read in self._energies]
        for z in activities:
            terms.append(((z * z).sum(), activity_cost / z.numel()))
            terms.append((z.neg().relu_().sum(), negativity_cost / z.numel()))
        return _weighted_sum(terms, like=activities[0])


def _weighted_sum(terms: Iterable[tuple[Tensor | None, float]], like: Tensor) -> Tensor:
    total = like.new_zeros(())
    for term, cost in terms:
        if term is not None:
            total = total.add(term.to(like.device), alpha=cost)
    return total


def _checked_cost(name: str, cost: object) -> float:
    if isinstance(cost, bool) or not (isinstance(cost, Real) and 0 <= float(cost) < math.inf):
        raise InputError(f"{name} must be a finite number, at least 0, not {cost!r}.")
    return float(cost)


def _weight_energies(modules: Iterable[nn.Module]) -> list[Callable[[], Tensor | None]]:
    """For each weight, a function that gives its sum of squares, or None if it doesn't pay.

    Weights are looked up at each call, since loading, moving or pruning a model can replace them.
    """
    energies: list[Callable[[], Tensor | None]] = []
    passed: set[object] = set()  # tied weights, and the parts from which a weight is made
    for module in modules:
        if module in passed:
            continue
        if isinstance(module, GeneratedLayer):
            passed.update(module.modules())
            energies.append(partial(_generated_energy, module))
            continue
        own = module.named_parameters(recurse=False)
        names = [name for name, p in own if p not in passed and (is_lazy(p) or p.dim() > 1)]
        passed.update(module.parameters(recurse=False))
        if parametrize.is_parametrized(module):
            parametrisations = module.get_submodule("parametrizations")
            passed.update(parametrisations.modules())
            names += [name for name, _ in parametrisations.named_children()]
        energies += [partial(_energy, module, name) for name in names]
    return energies


def _generated_energy(layer: GeneratedLayer) -> Tensor | None:
    return layer.weight_energy() if layer.has_learned_weights() else None


def _energy(module: nn.Module, name: str) -> Tensor | None:
    weight = getattr(module, name)
    is_frozen = isinstance(weight, nn.Parameter) and not weight.requires_grad
    if is_frozen or is_lazy(weight) or weight.dim() < 2:
        return None
    weight = at_least_single(weight.abs() if weight.is_complex() else weight)
    return (weight * weight).sum()
