"""The terms of the solver's augmented Lagrangian: nonnegativity, the dynamics and the readout.

Each takes a code and its constraint's multiplier. A readout is one of three senses in which outputs
can fit. It takes the whole `population`: the code, with any variables of its own below it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from neuropriors.arrays import Array
from neuropriors.replication.experiments.memory.network import Dynamics, Network, States
from neuropriors.replication.experiments.memory.tasks import Trials


class Term(NamedTuple):
    """A term's value, its gradient for the code, and the multiplier for the next round."""

    value: float
    gradient: Array
    multiplier: Array
    weights: Array = np.empty(0)  # a readout's, neurons x outputs


@dataclass(frozen=True)
class Problem:
    """A task in the basis of its features, with its weight cost and one round's penalty."""

    states: States
    dynamics: Dynamics
    weight_cost: float
    penalty: float

    def code(self, population: Array) -> Array:
        return population[: self.states.features.shape[1]]

    def network(self, population: Array, dual: Array, readout: Array) -> Network:
        """The network with this readout, and the weights that `recurrence` costed by `dual`."""
        states, dynamics, code = self.states, self.dynamics, self.code(population)
        recurrent = code.T @ np.einsum("eaf,en->afn", dynamics.before, dual)
        input_weights = dynamics.inputs.T @ dual
        left_over = (
            dynamics.free_after @ code
            - np.tensordot(dynamics.free_before, code @ recurrent)
            - dynamics.free_inputs @ input_weights
        )
        biases, free_input_weights = np.vsplit(left_over, [len(recurrent)])
        readout_bias = states.shares @ (states.targets - states.features @ (code @ readout))
        return Network(input_weights + free_input_weights, recurrent, biases, readout, readout_bias)


def nonnegativity(problem: Problem, code: Array, multiplier: Array) -> Term:
    """The penalty on negative activity. The multiplier is states x neurons."""
    weighted, penalty = problem.states.weighted, problem.penalty
    push = np.maximum(multiplier - weighted @ (penalty * code), 0)
    return Term(float(np.vdot(push, push)) / penalty, -2 * (weighted.T @ push), push)


def recurrence(problem: Problem, code: Array, multiplier: Array) -> Term:
    """The cost of the least recurrent and input weights that produce the code.

    To minimise weight_cost |M|^2 + penalty |S M - Y|^2 over M is ridge regression, with the
    value weight_cost tr(Y' (S S' + ridge)^-1 Y). The multiplier (equations x neurons) shifts Y
    until the fit is exact, even where the code has fewer dimensions than features.
    """
    dynamics, cost = problem.dynamics, problem.weight_cost
    ridge, (equations, actions, features) = cost / problem.penalty, dynamics.before.shape
    before = dynamics.before.reshape(equations, -1)
    spread = dynamics.before.reshape(-1, features) @ (code @ code.T)
    kernel = spread.reshape(equations, -1) @ before.T + dynamics.inputs @ dynamics.inputs.T
    wanted = dynamics.after @ code + ridge * multiplier
    dual = ridge_solve(kernel, ridge, wanted)
    pulls = (before.T @ dual).reshape(actions, features, -1)
    gradient = dynamics.after.T @ dual - sum(pull @ pull.T for pull in pulls) @ code
    return Term(cost * float(np.vdot(wanted, dual)), 2 * cost * gradient, dual)


def ridge_solve(kernel: Array, ridge: float, right: Array) -> Array:
    """(kernel + ridge I)^-1 @ right, for a positive semidefinite kernel.

    At these sizes SciPy's checked wrappers cost several times the arithmetic.
    """
    ridged = kernel.copy()
    ridged.flat[:: len(kernel) + 1] += ridge
    return lapack.dposv(ridged.T, right, lower=True, overwrite_a=True)[1]


class Exact:
    """The outputs equal the targets, by the least weights that can do so."""

    def term(self, problem: Problem, population: Array, multiplier: Array) -> Term:
        (sources, targets), cost = problem.states.equations, problem.weight_cost
        # The same regression as in `recurrence`. Squared activity scales as the root of the
        # weight cost, so this ridge keeps its proportion to the kernel.
        ridge = 0.1 * np.sqrt(cost) / problem.penalty
        activity, wanted = sources @ population, targets + ridge * multiplier
        dual = ridge_solve(activity @ activity.T, ridge, wanted)
        weights = activity.T @ dual
        gradient = -2 * cost * (sources.T @ dual) @ weights.T
        return Term(cost * float(np.vdot(wanted, dual)), gradient, dual, weights)

    def fit_error(self, outputs: Array, trials: Trials) -> float:
        return float(np.abs(outputs - trials.targets).max())


@dataclass(frozen=True)
class Ridge:
    """The authors' readout: ridge regression, whose root mean squared error is at most `limit`."""

    ridge: float
    limit: float

    def term(self, problem: Problem, population: Array, multiplier: Array) -> Term:
        (sources, targets), cost = problem.states.equations, problem.weight_cost
        activity = sources @ population
        kernel = activity @ activity.T
        dual = ridge_solve(kernel, self.ridge, targets)  # the residual is ridge * dual
        size, weights = float(np.vdot(dual, dual)), activity.T @ dual
        # A readout meets the limit when its kernel is about ridge / limit.
        scale = self.ridge / self.limit
        penalty, push = _hinge(scale * np.sqrt(size), multiplier, scale)
        pull = (push / size - 2 * cost * self.ridge) * ridge_solve(kernel, self.ridge, dual)
        by_kernel = -2 * cost * dual @ dual.T - pull @ dual.T - dual @ pull.T
        value = cost * float(np.vdot(weights, weights)) + penalty
        return Term(value, sources.T @ by_kernel @ activity, push, weights)

    def fit_error(self, outputs: Array, trials: Trials) -> float:
        squares = ((outputs - trials.targets) ** 2).sum(axis=2)
        return max(np.sqrt(np.vdot(trials.weights, squares)) / self.limit - 1, 0)


@dataclass(frozen=True)
class Softmax:
    """Each block of `choices` outputs is a softmax, with a mean cross-entropy of at most `limit`.

    The weights have no closed form, so they are variables, scaled to cost their squared norm.
    """

    choices: int
    limit: float

    def term(self, problem: Problem, population: Array, multiplier: Array) -> Term:
        states, root = problem.states, np.sqrt(problem.weight_cost)
        code, own = np.vsplit(population, [states.features.shape[1]])
        logits = states.centred @ (code @ own.T / root)
        loss, gradient = self._cross_entropy(logits, states.targets, states.shares)
        penalty, push = _hinge(loss / self.limit, multiplier, 100 * root)
        pull = push / (loss * root) * (states.centred.T @ gradient)
        gradient = np.vstack([pull @ own, pull.T @ code + 2 * own])
        return Term(float(np.vdot(own, own)) + penalty, gradient, push, own.T / root)

    def fit_error(self, outputs: Array, trials: Trials) -> float:
        loss, _ = self._cross_entropy(outputs, trials.targets, trials.weights)
        return max(loss / self.limit - 1, 0)

    def _cross_entropy(self, logits: Array, targets: Array, shares: Array) -> tuple[float, Array]:
        """The mean over states and blocks, and its gradient for the logits."""
        blocks = np.ascontiguousarray(logits.reshape(-1, self.choices).T)
        blocks -= blocks.max(axis=0)
        odds = np.exp(blocks)
        totals = odds.sum(axis=0)
        surprise = (np.log(totals) - blocks).T.reshape(logits.shape)
        weights = shares[..., None] * self.choices / logits.shape[-1]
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
