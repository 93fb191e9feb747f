"""The augmented Lagrangian's terms for nonnegativity and for the dynamics.

Each takes a code, its constraint's multiplier and the penalty parameter.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from neuropriors.arrays import Array
from neuropriors.replication.experiments.memory.solver.reduction import Dynamics, States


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
