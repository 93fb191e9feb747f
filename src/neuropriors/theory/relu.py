"""Nonlinear neurons with a linear readout (App. D)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from neuropriors.arrays import Array
from neuropriors.theory.sources import prepare


def optimal_tuning(sources: ArrayLike, direction: ArrayLike) -> Array:
    """The nonnegative activity of least mean square whose regression on the sources is `direction`.

    It is ReLU(v.x) of the centred samples x, with no bias (Eqs. 97 and 103). The weights v solve
    <x ReLU(v.x)> = C w, so they are parallel to w only in symmetric designs. One value a sample.

    >>> optimal_tuning([[-1], [0], [1]], [1]).round(6)
    array([0., 0., 2.])
    """
    cholesky = np.linalg.cholesky(prepare(sources).covariance)
    samples = np.asarray(sources, dtype=float)
    white = np.linalg.solve(cholesky, (samples - samples.mean(axis=0)).T).T
    goal = np.asarray(direction, dtype=float) @ cholesky
    size = np.linalg.norm(goal) or 1.0

    def dual(v: Array) -> tuple[float, Array]:
        activity = np.maximum(white @ v, 0)
        value = np.mean(activity**2) / 2 - v @ goal / size
        return value, activity @ white / len(white) - goal / size

    v = minimize(dual, 2 * goal / size, jac=True, method="BFGS", tol=1e-10).x
    return size * np.maximum(white @ v, 0)


def half_plane_ratio(sources: Array) -> float:
    """Eq. 106 for a pair of opposite ReLUs: above 1, the best code of such pairs is mixed.

    The pair ReLU(w.x), ReLU(-w.x) has activity energy w'Cw, whatever the range, and the modular
    pairs that replace it have sum_j C_jj w_j^2. The largest quotient is 1 only with no correlation.
    """
    return float(1 / np.linalg.eigvalsh(np.corrcoef(sources.T))[0])
