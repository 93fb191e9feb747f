"""The theory solved by slow, plain methods that share no code with `neuropriors.theory`."""

from itertools import combinations

import numpy as np
from scipy.optimize import minimize


def centred(sources, weights=None):
    """The centred samples that occur, and their covariance."""
    weights = np.ones(len(sources)) if weights is None else np.array(weights)
    x = sources - np.average(sources, axis=0, weights=weights)
    return x[weights > 0], np.cov(x.T, aweights=weights, bias=True)


def inequality(sources, weights=None):
    """The centred samples and F, from their definitions."""
    x, covariance = centred(sources, weights)
    form = -covariance
    np.fill_diagonal(form, np.minimum(-x.min(axis=0), x.max(axis=0)) ** 2)
    return x, form


def ratios(neurons, x, form):
    return np.vecdot(neurons @ form, neurons) / (neurons @ x.T).min(axis=1) ** 2


def with_bias_one(neurons, x):
    return neurons / -(neurons @ x.T).min(axis=1, keepdims=True)


def best_neurons(x, form):
    """The ratio, and the stationary neuron of every set of silent samples, best first."""
    d, neurons = len(form), []
    for size in range(1, d + 1):
        silent = x[np.array(list(combinations(range(len(x)), size)))]
        system = np.zeros((len(silent), d + size, d + size))
        system[:, :d, :d], system[:, d:, :d], system[:, :d, d:] = form, silent, silent.mT
        system = system[np.abs(np.linalg.det(system)) > 1e-18]
        neurons.append(np.linalg.solve(system, np.r_[np.zeros(d), -np.ones(size)])[:, :d])
    neurons = np.vstack(neurons)
    neurons = with_bias_one(neurons[np.abs(neurons).max(axis=1) > 0], x)
    neurons = np.unique(neurons.round(12), axis=0)
    found = ratios(neurons, x, form)
    return found.max(), neurons[np.argsort(-found)]


def brute_ratio(sources, weights=None):
    return best_neurons(*inequality(sources, weights))[0]


def least_energy(sources, weights=None, weight_cost=0.1):
    """Eq. 2, by L-BFGS over neurons' squared lengths, adding neurons until none saves energy."""
    x, covariance = centred(sources, weights)
    identity = np.eye(len(covariance))
    neurons = with_bias_one(np.vstack([identity, -identity]), x)
    squares = np.full(len(neurons), 0.1)

    def energy(squares):
        costs = np.vecdot(neurons @ (covariance + weight_cost * identity), neurons) + 1
        inverse = np.linalg.inv((neurons.T * squares) @ neurons)
        gradient = costs - weight_cost * ((neurons @ inverse) ** 2).sum(axis=1)
        return costs @ squares + weight_cost * inverse.trace(), gradient

    for _ in range(30):
        bounds, options = [(1e-11, None)] * len(neurons), {"ftol": 0, "gtol": 1e-10}
        found = minimize(energy, squares, jac=True, bounds=bounds, options=options)
        inverse = np.linalg.inv((neurons.T * found.x) @ neurons)
        ratio, best = best_neurons(x, weight_cost * (inverse @ inverse - identity) - covariance)
        if ratio < 1 + 1e-5:
            return found.fun
        neurons = np.vstack([neurons, best[:20]])
        squares = np.pad(found.x, (0, len(neurons) - len(found.x)), constant_values=1e-11)
    raise AssertionError("the reference solver did not converge")
