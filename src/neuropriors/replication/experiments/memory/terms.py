"""The terms of the solver's augmented Lagrangian: nonnegativity, the dynamics and the readout.

Each takes a code, its constraint's multiplier and the penalty parameter. A readout is one of three
senses in which outputs can fit. Its `population` is the code, with `own_rows` further variables a
neuron below it. It gives its `term`, its `weights` (neurons x outputs) and its `fit_error`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack, orth

from neuropriors.arrays import Array
from neuropriors.replication.experiments.memory.network import RANK_TOLERANCE, Dynamics, States


class Term(NamedTuple):
    """A term's value, its gradient for the code, and the multiplier for the next round."""

    value: float
    gradient: Array
    multiplier: Array


def nonnegativity(states: States, code: Array, multiplier: Array, penalty: float) -> Term:
    """The penalty on negative activity. The multiplier is states x neurons."""
    push = np.maximum(multiplier - states.weighted @ (penalty * code), 0)
    return Term(float(np.vdot(push, push)) / penalty, -2 * (states.weighted.T @ push), push)


def recurrence(
    dynamics: Dynamics, code: Array, multiplier: Array, penalty: float, weight_cost: float
) -> Term:
    """The cost of the least recurrent and input weights that produce the code.

    To minimise weight_cost |M|^2 + penalty |S M - Y|^2 over M is ridge regression, with the
    value weight_cost tr(Y' (S S' + ridge)^-1 Y). The multiplier (equations x neurons) shifts Y
    until the fit is exact, even where the code has fewer dimensions than features.
    """
    ridge, (equations, actions, features) = weight_cost / penalty, dynamics.before.shape
    before = dynamics.before.reshape(equations, -1)
    spread = dynamics.before.reshape(-1, features) @ (code @ code.T)
    kernel = spread.reshape(equations, -1) @ before.T + dynamics.inputs @ dynamics.inputs.T
    wanted = dynamics.after @ code + ridge * multiplier
    dual = ridge_solve(kernel, ridge, wanted)
    pulls = (before.T @ dual).reshape(actions, features, -1)
    gradient = dynamics.after.T @ dual - sum(pull @ pull.T for pull in pulls) @ code
    return Term(weight_cost * float(np.vdot(wanted, dual)), 2 * weight_cost * gradient, dual)


def least_weights(dynamics: Dynamics, code: Array, dual: Array) -> tuple[Array, Array, Array]:
    """The input weights, recurrent matrices and biases that `recurrence` has costed."""
    recurrent = code.T @ np.einsum("eaf,en->afn", dynamics.before, dual)
    input_weights = dynamics.inputs.T @ dual
    left_over = (
        dynamics.free_after @ code
        - np.tensordot(dynamics.free_before, code @ recurrent)
        - dynamics.free_inputs @ input_weights
    )
    biases, free_input_weights = np.vsplit(left_over, [len(recurrent)])
    return input_weights + free_input_weights, recurrent, biases


def ridge_solve(kernel: Array, ridge: float, right: Array) -> Array:
    """(kernel + ridge I)^-1 @ right, for a positive semidefinite kernel.

    At these sizes SciPy's checked wrappers cost several times the arithmetic.
    """
    ridged = kernel.copy()
    ridged.flat[:: len(kernel) + 1] += ridge
    return lapack.dposv(ridged.T, right, lower=True, overwrite_a=True)[1]


@dataclass(frozen=True)
class Outputs:
    """What a readout maps from and to, with the means taken out, since its bias is free."""

    states: States
    weight_cost: float

    @cached_property
    def centred(self) -> Array:
        """States x features."""
        return self.states.features - self.states.shares @ self.states.features

    @cached_property
    def equations(self) -> tuple[Array, Array]:
        """Independent equations (sources, targets): sources @ code @ readout = targets."""
        shares, targets = self.states.shares, self.states.targets
        sides = np.sqrt(shares)[:, None] * np.hstack([self.centred, targets - shares @ targets])
        sources, wanted = np.hsplit(orth(sides, RANK_TOLERANCE).T @ sides, [self.centred.shape[1]])
        return sources.copy(), wanted.copy()


@dataclass(frozen=True)
class Exact:
    """The outputs equal the targets, by the least weights that can do so."""

    def own_rows(self, outputs: int) -> int:
        return 0

    def term(self, outputs: Outputs, population: Array, multiplier: Array, penalty: float) -> Term:
        # The same regression as in `recurrence`. Squared activity scales as the root of the
        # weight cost, so this ridge keeps its proportion to the kernel.
        ridge = 0.1 * np.sqrt(outputs.weight_cost) / penalty
        sources, targets = outputs.equations
        activity, wanted = sources @ population, targets + ridge * multiplier
        dual = ridge_solve(activity @ activity.T, ridge, wanted)
        gradient = -2 * outputs.weight_cost * (sources.T @ dual) @ (dual.T @ activity)
        return Term(outputs.weight_cost * float(np.vdot(wanted, dual)), gradient, dual)

    def weights(self, outputs: Outputs, population: Array, multiplier: Array) -> Array:
        return (outputs.equations[0] @ population).T @ multiplier

    def fit_error(self, outputs: Array, targets: Array, shares: Array) -> float:
        return float(np.abs(outputs - targets).max())


@dataclass(frozen=True)
class Ridge:
    """The authors' readout: ridge regression, whose root mean squared error is at most `limit`."""

    ridge: float
    limit: float

    def own_rows(self, outputs: int) -> int:
        return 0

    def term(self, outputs: Outputs, population: Array, multiplier: Array, penalty: float) -> Term:
        sources, targets = outputs.equations
        activity = sources @ population
        kernel = activity @ activity.T
        dual = ridge_solve(kernel, self.ridge, targets)  # the residual is ridge * dual
        size, cost = float(np.vdot(dual, dual)), outputs.weight_cost
        # A readout meets the limit when its kernel is about ridge / limit.
        scale = self.ridge / self.limit
        penalty, push = _hinge(self.ridge * np.sqrt(size) / self.limit, multiplier, scale)
        gradient = (
            (push / size - 2 * cost * self.ridge) * ridge_solve(kernel, self.ridge, dual) @ dual.T
        )
        by_kernel = -cost * dual @ dual.T - (gradient + gradient.T) / 2
        value = cost * float(((activity.T @ dual) ** 2).sum()) + penalty
        return Term(value, 2 * sources.T @ by_kernel @ activity, push)

    def weights(self, outputs: Outputs, population: Array, multiplier: Array) -> Array:
        sources, targets = outputs.equations
        activity = sources @ population
        return activity.T @ ridge_solve(activity @ activity.T, self.ridge, targets)

    def fit_error(self, outputs: Array, targets: Array, shares: Array) -> float:
        return max(np.sqrt(shares @ ((outputs - targets) ** 2).sum(axis=1)) / self.limit - 1, 0)


@dataclass(frozen=True)
class Softmax:
    """Each block of `choices` outputs is a softmax, with a mean cross-entropy of at most `limit`.

    The weights have no closed form, so they are variables, scaled to cost their squared norm.
    """

    choices: int
    limit: float

    def own_rows(self, outputs: int) -> int:
        return outputs

    def term(self, outputs: Outputs, population: Array, multiplier: Array, penalty: float) -> Term:
        states, root = outputs.states, np.sqrt(outputs.weight_cost)
        code, own = np.vsplit(population, [states.features.shape[1]])
        logits = outputs.centred @ (code @ own.T / root)
        loss, gradient = self._cross_entropy(logits, states.targets, states.shares)
        penalty, push = _hinge(loss / self.limit, multiplier, 100 * root)
        pull = push / (loss * root) * (outputs.centred.T @ gradient)
        gradient = np.vstack([pull @ own, pull.T @ code + 2 * own])
        return Term(float(np.vdot(own, own)) + penalty, gradient, push)

    def weights(self, outputs: Outputs, population: Array, multiplier: Array) -> Array:
        return population[outputs.centred.shape[1] :].T / np.sqrt(outputs.weight_cost)

    def fit_error(self, outputs: Array, targets: Array, shares: Array) -> float:
        return max(self._cross_entropy(outputs, targets, shares)[0] / self.limit - 1, 0)

    def _cross_entropy(self, logits: Array, targets: Array, shares: Array) -> tuple[float, Array]:
        """The mean over states and blocks, and its gradient for the logits."""
        blocks = np.ascontiguousarray(logits.reshape(-1, self.choices).T)
        blocks -= blocks.max(axis=0)
        odds = np.exp(blocks)
        totals = odds.sum(axis=0)
        surprise = (np.log(totals) - blocks).T.reshape(logits.shape)
        weights = shares[:, None] * self.choices / logits.shape[1]
        gradient = weights * ((odds / totals).T.reshape(logits.shape) - targets)
        return float(np.vdot(weights * targets, surprise)), gradient


Readout = Exact | Ridge | Softmax


def _hinge(ratio: float, multiplier: Array, scale: float) -> tuple[float, Array]:
    """The augmented Lagrangian of log(ratio) <= 0, and its gradient, which is the next multiplier.

    `scale` is the order of the energy, which makes the penalty parameter large enough.
    """
    penalty = 10 * scale
    push = np.maximum(multiplier + penalty * np.log(ratio), 0)
    return float(push**2 - multiplier**2) / (2 * penalty), push
