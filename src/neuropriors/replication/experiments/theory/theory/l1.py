"""Codes that pay for their mean activity, not its square (App. C).

The mean activity of a nonnegative linear neuron is its bias, so the energy is
sum_n h(w_n) + lambda (tr G + tr G^-1). This is not convex, and its minimum has no certificate.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq, minimize

from neuropriors.arrays import Array
from neuropriors.theory.sources import Sources, check_weight_cost, prepare


def l1_modular_energy(sources: ArrayLike, weight_cost: float) -> float:
    """The least energy with one neuron a source. Further modular neurons only add to it."""
    check_weight_cost(weight_cost)
    edges = prepare(sources).nearest_edge
    lengths = _modular_lengths(edges, weight_cost)
    return float(edges @ lengths + weight_cost * np.sum(lengths**2 + lengths**-2))


def l1_least_energy(
    sources: ArrayLike, weight_cost: float, starts: int, random: np.random.Generator
) -> float:
    """The least energy found from random codes of d to d(d + 1)/2 neurons; more never help."""
    check_weight_cost(weight_cost)
    prepared = prepare(sources)
    d = len(prepared.covariance)
    length = _modular_lengths(prepared.nearest_edge, weight_cost).mean()
    energies = []
    for neurons in np.resize(np.arange(d, d * (d + 1) // 2 + 1), starts):
        frame = np.linalg.svd(random.standard_normal((neurons, d)), full_matrices=False)
        encoder = _descend(prepared, frame.U @ frame.Vh, length, weight_cost)
        energies.append(_energy(encoder, prepared.bias(encoder), weight_cost)[0])
    return min(energies)


def _modular_lengths(edges: Array, weight_cost: float) -> Array:
    def slope(length: float, edge: float) -> float:
        return edge * length**3 + 2 * weight_cost * (length**4 - 1)

    return np.array([brentq(slope, 0, 1, args=(edge,)) for edge in edges])


def _energy(encoder: Array, bias: Array, weight_cost: float) -> tuple[float, Array]:
    """The energy, and its gradient for each neuron's (bias, weights)."""
    inverse = np.linalg.inv(encoder.T @ encoder + 1e-30 * np.eye(encoder.shape[1]))
    energy = bias.sum() + weight_cost * (np.sum(encoder**2) + inverse.trace())
    slope = 2 * weight_cost * (encoder - encoder @ inverse @ inverse)
    return float(energy), np.column_stack([np.ones(len(bias)), slope])


def _descend(sources: Sources, start: Array, length: float, weight_cost: float) -> Array:
    """A local minimum, in units of `length`, with nonnegativity as linear constraints."""
    lifted = np.column_stack([np.ones(len(sources.points)), sources.points])
    activities = np.kron(np.eye(len(start)), lifted)
    unit = _energy(length * start, sources.bias(length * start), weight_cost)[0]

    def objective(flat: Array) -> tuple[float, Array]:
        code = length * flat.reshape(len(start), -1)
        energy, gradient = _energy(code[:, 1:], code[:, 0], weight_cost)
        return energy / unit, gradient.ravel() * length / unit

    found = minimize(
        objective,
        np.column_stack([sources.bias(start), start]).ravel(),
        jac=True,
        method="SLSQP",
        constraints={"type": "ineq", "fun": activities.dot, "jac": lambda _: activities},
        tol=1e-13,
    )
    return length * found.x.reshape(len(start), -1)[:, 1:]
