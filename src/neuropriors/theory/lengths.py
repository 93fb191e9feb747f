"""The best lengths for neurons of fixed directions, which is a small convex problem."""

import numpy as np
from scipy.linalg.lapack import dposv, dtrtrs
from scipy.optimize import nnls

from neuropriors.arrays import Array

NEWTON_STEPS = 60
STATIONARY = 1e-12
# Many sets of lengths can give the same code, so the Hessian may be singular.
DAMPING = 1e-10


def best_lengths(directions: Array, squares: Array, weight_cost: float) -> Array:
    """Minimise sum_n t_n + lambda tr G^-1, with G = sum_n t_n u_n u_n', over t >= 0.

    Each direction u_n is scaled so that its activity and input weights cost 1. Newton's method
    starts from t = `squares`, whose G must be invertible.
    """

    def energy(squares: Array) -> tuple[float, Array]:
        gram = (directions.T * squares) @ directions
        _, inverse, singular = dposv(gram, np.eye(len(gram)))
        return np.inf if singular else squares.sum() + weight_cost * inverse.trace(), inverse

    current, inverse = energy(squares)
    for _ in range(NEWTON_STEPS):
        readout = directions @ inverse
        overlap = weight_cost * readout @ readout.T
        gradient = 1 - overlap.diagonal()
        if np.where(squares > 0, np.abs(gradient), -gradient).max() < STATIONARY:
            break
        target = _newton_target(2 * (readout @ directions.T) * overlap, gradient, squares)
        for step in 0.5 ** np.arange(30):
            trial = (1 - step) * squares + step * target
            lower, trial_inverse = energy(trial)
            # The last steps gain less than rounding, yet they sharpen the certificate.
            if lower <= current * (1 + 1e-14) + 0.1 * gradient @ (trial - squares):
                break
        else:
            break
        squares, current, inverse = trial, lower, trial_inverse
    return squares


def _newton_target(hessian: Array, gradient: Array, squares: Array) -> Array:
    """The nonnegative minimum of the quadratic model, as a least-squares problem."""
    scale = np.sqrt(hessian.diagonal())
    factor = np.linalg.cholesky(hessian / scale / scale[:, None] + DAMPING * np.eye(len(scale)))
    goal = factor.T @ (squares * scale) - dtrtrs(factor, gradient / scale, lower=1)[0]
    return nnls(factor.T, goal, maxiter=100 * len(goal))[0] / scale
