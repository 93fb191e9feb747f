"""The least energy of a nonnegative linear code (Eq. 2), with a certificate."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dposv, dtrtrs
from scipy.optimize import nnls

from neuropriors.arrays import Array
from neuropriors.theory.search import ASCENT_WORK, ROUNDING, TOLERANCE, NeuronSearch
from neuropriors.theory.sources import Sources, check_weight_cost, prepare

RELATIVE_GAP = 1e-9
MAX_ROUNDS = 100
MAX_NEURONS = 400
# Newton's method costs the cube of the number of neurons, in each round.
LENGTH_WORK = 100_000_000
ASCENT_ROUNDS = 8
NEWTON_STEPS = 60
STATIONARY = 1e-12
# Many sets of lengths can give the same code, so the Hessian may be singular.
DAMPING = 1e-10


@dataclass(frozen=True)
class Optimum:
    """A code z = encoder (s - mean) + bias, read out by the encoder's pseudoinverse.

    Attributes
    ----------
    energy : float
        Eq. 2 for this code.
    gap : float
        No code, of any number of neurons, has an energy below `energy - gap`.
    encoder : ndarray of shape (neurons, sources)
        Input weights, longest first. Only `encoder.T @ encoder` is unique.
    bias : ndarray of shape (neurons,)
        The least that keeps each neuron nonnegative.

    Examples
    --------
    >>> best = optimum([[0, 0], [0, 1], [1, 0]])
    >>> best.gap < 1e-6 * best.energy
    True
    """

    energy: float
    gap: float
    encoder: Array
    bias: Array


def optimum(
    sources: ArrayLike, weights: ArrayLike | None = None, weight_cost: float = 0.1
) -> Optimum:
    """The nonnegative linear code of least energy, given enough neurons.

    Parameters
    ----------
    sources : array-like of shape (samples, columns)
        The task's variables, in the units in which the code sees them.
    weights : array-like of shape (samples,), optional
        How often each sample occurs.
    weight_cost : float, default 0.1
        Lambda in Eq. 2.

    Returns
    -------
    Optimum
        Its gap is about 1e-9 of the energy, unless the design is too large to search exactly.

    Examples
    --------
    >>> best = optimum([[0, 0], [0, 1], [1, 0], [1, 1]])
    >>> round(best.energy, 4), best.encoder.shape
    (0.9798, (2, 2))
    """
    weight_cost = check_weight_cost(weight_cost)
    prepared = prepare(sources, weights)
    return solve(prepared, weight_cost, axis_code(prepared, weight_cost), NeuronSearch(prepared))


def axis_code(sources: Sources, weight_cost: float) -> Array:
    """The best encoder with one neuron a dimension (Eq. 2, minimised in closed form)."""
    activity_cost = np.diag(sources.covariance) + sources.nearest_edge**2
    sign = np.where(sources.points.max(axis=0) < -sources.points.min(axis=0), -1, 1)
    return np.diag(sign * (weight_cost / (activity_cost + weight_cost)) ** 0.25)


def first_code(sources: Sources, weight_cost: float) -> Array:
    """Where the search for one source's best code starts.

    If its values are the corners of a simplex, as a category's are, the best code is close to a
    neuron for each value. From the axes, a hundred levels would take too many rounds to get there.
    """
    points = sources.points
    if len(points) != 1 + points.shape[1]:
        return axis_code(sources, weight_cost)
    neurons = np.linalg.inv(np.column_stack([np.ones(len(points)), points]))[1:].T
    neurons /= np.linalg.norm(neurons, axis=1, keepdims=True)
    activity_cost = np.vecdot(neurons @ sources.covariance, neurons) + sources.bias(neurons) ** 2
    return neurons * (weight_cost / (activity_cost[:, None] + weight_cost)) ** 0.25


def marginal_value(encoder: Array, covariance: Array, weight_cost: float) -> Array:
    """D = lambda (G^-2 - I) - C. A faint new neuron w saves energy if w'Dw exceeds h(w)^2."""
    inverse = np.linalg.inv(encoder.T @ encoder)
    return weight_cost * (inverse @ inverse - np.eye(len(inverse))) - covariance


def code_energy(encoder: Array, bias: Array, covariance: Array, weight_cost: float) -> float:
    """Eq. 2, with the readout of least norm."""
    gram = encoder.T @ encoder
    activity = np.vdot(gram, covariance) + bias @ bias
    return float(activity + weight_cost * (gram.trace() + np.linalg.inv(gram).trace()))


def solve(sources: Sources, weight_cost: float, encoder: Array, search: NeuronSearch) -> Optimum:
    """Improve a code: add the neurons that save most, set every length, and repeat."""
    covariance, bias = sources.covariance, sources.bias(encoder)
    quadratic_cost = covariance + weight_cost * np.eye(len(covariance))
    floor, work = 0.0, 0
    added = encoder[:0]
    for _ in range(MAX_ROUNDS):
        # A new neuron comes scaled to a bias of 1, and starts with no length.
        neurons, bias = np.vstack([encoder, added]), np.concatenate([bias, np.ones(len(added))])
        costs = np.vecdot(neurons @ quadratic_cost, neurons) + bias**2
        start = np.where(np.arange(len(neurons)) < len(encoder), costs, 0)
        squares = _best_lengths(neurons / np.sqrt(costs)[:, None], start, weight_cost)
        used, growth = squares > 0, np.sqrt(squares / costs)
        encoder, bias = (neurons * growth[:, None])[used], (bias * growth)[used]
        energy = code_energy(encoder, bias, covariance, weight_cost)

        value = marginal_value(encoder, covariance, weight_cost)
        found = search.above_one(value, encoder)
        floor = max(floor, _energy_floor(value / found.bound + quadratic_cost, weight_cost))
        added = found.neurons[found.ratios > 1 + ROUNDING][: MAX_NEURONS - len(encoder)]
        work += len(neurons) ** 3
        spent = work > LENGTH_WORK or search.ascent_work > ASCENT_ROUNDS * ASCENT_WORK
        # Where weights cost far more than activity, the gap closes before the neurons are right.
        converged = energy - floor <= RELATIVE_GAP * energy and found.ratio <= 1 + TOLERANCE
        if spent or converged or not len(added):
            break
    encoder = encoder[np.argsort(-np.vecdot(encoder, encoder), kind="stable")]
    bias = sources.bias(encoder)
    energy = code_energy(encoder, bias, covariance, weight_cost)
    return Optimum(energy, max(energy - floor, 0.0), encoder, bias)


def _energy_floor(price: Array, weight_cost: float) -> float:
    """The least of tr(PG) + lambda tr G^-1, where no neuron w costs less than w'Pw."""
    return float(2 * np.sqrt(weight_cost * np.maximum(np.linalg.eigvalsh(price), 0)).sum())


def _best_lengths(directions: Array, squares: Array, weight_cost: float) -> Array:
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
