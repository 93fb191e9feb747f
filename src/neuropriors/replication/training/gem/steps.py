"""Whole steps of Adam on one network, compiled: the loss, the update and the loop."""

from typing import Any

import numpy as np

from neuropriors.arrays import Array
from neuropriors.replication.training.adam import BETA1, BETA2, EPSILON
from neuropriors.replication.training.gem.blocks import (
    ONE,
    ZERO,
    Real,
    add_times,
    block,
    clear,
    copy,
    decay,
)
from neuropriors.replication.training.gem.chain import Chain, backward, forward
from neuropriors.replication.training.kernel import in_place, inlined, kernel

# Inputs and targets with a row a sample, the rows of each step, and whether the targets are binary
Minibatches = tuple[Array, Array, Array, bool]


@in_place
def softmax_loss(logits: Array, target: Array, d_logits: Array, weight: Real) -> float:
    """One sample's cross-entropy, times `weight`."""
    top, total, loss = logits[0], ZERO, ZERO
    for k in range(len(target)):
        top = max(top, logits[k])
    for k in range(len(target)):
        d_logits[k] = np.exp(logits[k] - top)
        total += d_logits[k]
    for k in range(len(target)):
        loss += target[k] * (top - logits[k])
        d_logits[k] = weight * (d_logits[k] / total - target[k])
    return weight * (loss + np.log(total))


@in_place
def sigmoid_loss(logits: Array, target: Array, d_logits: Array, weight: Real) -> float:
    """The mean of one sample's binary cross-entropies, times `weight`."""
    share, loss, sums = np.float32(weight / len(target)), ZERO, 1.0
    for k in range(len(target)):
        odds = decay(logits[k])
        loss += max(logits[k], ZERO) - target[k] * logits[k]
        sums *= ONE + odds  # to take one logarithm in all; a double holds 1,023 such factors
        d_logits[k] = share * ((ONE if logits[k] > 0 else odds) / (ONE + odds) - target[k])
    return share * (loss + np.log(sums))


@in_place
def adam(values: Array, gradients: Array, mean: Array, square: Array, factors: Any) -> None:
    """Update `values`, and clear their gradients."""
    stride, unbias = factors
    for i in range(len(values)):
        gradient = gradients[i]
        mean[i] += np.float32(1 - BETA1) * (gradient - mean[i])
        square[i] += np.float32(1 - BETA2) * (gradient * gradient - square[i])
        values[i] -= stride * mean[i] / (np.sqrt(square[i]) * unbias + np.float32(EPSILON))
        gradients[i] = 0


@inlined
def remix(
    values: Array, gradients: Array, mean: Array, square: Array, factors: Any, basis: Array
) -> None:
    """Update a random basis's coefficients, and the weights that follow them in `values`.

    The basis is far larger than any cache. So each vector is read once, for its coefficient's
    gradient and at once for its share of the new weights.
    """
    weights, d_weights = values[len(mean) :][: basis.shape[1]], gradients[len(mean) :]
    clear(weights)
    for k in range(len(basis)):
        vector, total = basis[k], ZERO
        for i in range(len(vector)):
            total += vector[i] * d_weights[i]
        gradients[k] = total
        adam(values[k : k + 1], gradients[k:], mean[k:], square[k:], factors)
        add_times(weights, vector, values[k])


@kernel
def take_steps(
    chain: Chain,
    state: tuple[Array, Array, Array, Array],
    basis: Array,
    batches: Minibatches,
    rates: Array,
    done: int,
) -> float:
    """Take a step for each rate, and return the last loss. One that is not finite ends the steps.

    `values` starts with what learns, which has Adam's `mean` and `square`. Then come the generated
    and fixed matrices, and last the signals, whose gradients alone need no clearing.
    """
    values, gradients, mean, square = state
    inputs, targets, chosen, is_binary = batches
    first, last = chain.links[0].source, chain.links[-1].result
    source, logits, d_logits = block(values, first), block(values, last), block(gradients, last)
    weight, loss = np.float32(1 / len(source)), 0.0
    for step in range(len(rates)):
        for row in range(len(source)):
            copy(inputs[chosen[step, row]], source[row])
        forward(chain, values)
        loss = 0.0
        for row in range(len(source)):
            arguments = logits[row], targets[chosen[step, row]], d_logits[row], weight
            loss += sigmoid_loss(*arguments) if is_binary else softmax_loss(*arguments)
        if not np.isfinite(loss):
            break
        clear(gradients[len(mean) : first.start])
        backward(chain, values, gradients)
        count = done + step + 1.0
        factors = (
            np.float32(rates[step] / (1 - BETA1**count)),
            np.float32((1 - BETA2**count) ** -0.5),
        )
        if len(basis):
            remix(values, gradients, mean, square, factors, basis)
        else:
            adam(values[: len(mean)], gradients, mean, square, factors)
    return loss
