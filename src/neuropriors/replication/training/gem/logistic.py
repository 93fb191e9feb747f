"""Multinomial logistic regression, as scikit-learn's L-BFGS fits it but in a third of the time.

A BLAS is slow on products with as few columns as there are classes.
"""

import numpy as np
from scipy.optimize import minimize

from neuropriors.arrays import Array
from neuropriors.replication.training.gem.blocks import TILE_WIDTH
from neuropriors.replication.training.gem.chain import softmax_loss
from neuropriors.replication.training.kernel import ONE, kernel
from neuropriors.replication.training.products import LANES, product

ROWS = 64  # stay in the cache between their two products
TOLERANCES = {"gtol": 1e-4, "ftol": 64 * np.finfo(float).eps, "maxls": 50}  # scikit-learn's


def logistic_regression(
    features: Array, targets: Array, precisions: Array, iterations: int
) -> tuple[Array, int]:
    """The most probable weights, classes x features, and the iterations taken.

    `precisions` are those of each feature's Gaussian prior. The features must fill whole vectors.
    """
    samples, shape = len(targets), (targets.shape[1], features.shape[1])
    assert shape[1] % LANES == 0

    def objective(flat: Array) -> tuple[float, Array]:
        weights, gradient = flat.reshape(shape), np.zeros(shape, np.float32)
        matrix = np.pad(weights.T, [(0, 0), (0, -len(weights) % LANES)]).astype(np.float32, "C")
        loss = cross_entropy(features, targets, matrix, gradient)
        pull = precisions * weights
        return (loss + np.vdot(pull, weights) / 2) / samples, (gradient + pull).ravel() / samples

    options = TOLERANCES | {"maxiter": iterations}
    found = minimize(
        objective, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options
    )
    return found.x.reshape(shape), found.nit


@kernel
def cross_entropy(features: Array, targets: Array, matrix: Array, gradient: Array) -> float:
    """The sum over samples, whose gradient is added to `gradient`."""
    logits = np.zeros((ROWS, matrix.shape[1]), np.float32)
    d_logits, loss = np.zeros_like(logits), 0.0
    for top in range(0, len(features), ROWS):
        rows = features[top : top + ROWS]
        product(logits[: len(rows)], rows, matrix, None, None, None, TILE_WIDTH)
        for i in range(len(rows)):
            loss += softmax_loss(logits[i], targets[top + i], d_logits[i], ONE)
        product(gradient, d_logits.T, rows, gradient, None, None, TILE_WIDTH)
    return loss
