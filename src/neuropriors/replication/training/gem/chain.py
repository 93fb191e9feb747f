"""A network as compiled code reads it, and whole steps of Adam on it.

A network is a chain of links, each `result = activation(source @ matrix + bias)`. A direct layer is
one link, and a layer with W = X (c O) X'^T is three, so W is never built. Every matrix and signal
is a block of the flat array `values`, and its gradient is the same block of `gradients`.
"""

from typing import Any, NamedTuple

import numpy as np

from neuropriors.arrays import Array
from neuropriors.replication.training.adam import BETA1, BETA2, EPSILON
from neuropriors.replication.training.gem.blocks import (
    BLOCK,
    Real,
    add_product,
    add_times,
    block,
    clear,
    copy,
    decay,
    span,
    transpose,
)
from neuropriors.replication.training.kernel import ONE, ZERO, in_place, inlined, kernel

# Inputs and targets with a row a sample, the rows of each step, and whether the targets are binary
Minibatches = tuple[Array, Array, Array, bool]

LINEAR, RELU, SIGMOID = range(3)


def record(blocks: str, flags: str = "") -> np.dtype:
    fields = dict.fromkeys(blocks.split(), BLOCK) | dict.fromkeys(flags.split(), np.intp)
    return np.dtype([*fields.items()], align=True)


# S-GEM's learned identities: each gene is the product of a profile down the sheet and one across.
SHEET = record("identity centre sharpness down across")
RULE = record("scaled rule scale")
TRANSPOSE = record("original transposed")
# If `is_outgoing`, the matrix is X'^T and the gradient goes to X'.
LINK = record("source result matrix transposed bias", "activation learns is_outgoing is_sparse")


class Chain(NamedTuple):
    """A network's records, in the order in which a step works through them."""

    sheets: Array
    rules: Array
    transposes: Array
    links: Array


@in_place
def express(sheet: Any, values: Array) -> None:
    """X of `SpatialIdentity`, as a product of two profiles."""
    centre, sharpness = block(values, sheet.centre), block(values, sheet.sharpness)
    down, across = block(values, sheet.down), block(values, sheet.across)
    for axis in range(2):
        profile = across if axis else down
        for gene in range(sheet.identity.columns):
            mean, precision = np.tanh(centre[axis, gene]), np.exp(2.0 * sharpness[0, gene])
            for i in range(len(profile)):
                offset = (2 * i + 1 - len(profile)) / max(len(profile) - 1, 1) - mean
                profile[i, gene] = np.exp(np.float32(-precision * offset * offset))
    identity = block(values, sheet.identity)
    clear(span(values, sheet.identity))
    for i in range(len(down)):
        for j in range(len(across)):
            add_times(identity[i * len(across) + j], down[i], across[j])


@in_place
def express_backward(sheet: Any, values: Array, gradients: Array) -> None:
    down, across = block(values, sheet.down), block(values, sheet.across)
    d_down, d_across = block(gradients, sheet.down), block(gradients, sheet.across)
    d_identity = block(gradients, sheet.identity)
    for i in range(len(down)):
        for j in range(len(across)):
            add_times(d_down[i], d_identity[i * len(across) + j], across[j])
            add_times(d_across[j], d_identity[i * len(across) + j], down[i])
    centre, sharpness = block(values, sheet.centre), block(values, sheet.sharpness)
    d_centre, d_sharpness = block(gradients, sheet.centre), block(gradients, sheet.sharpness)
    for axis in range(2):
        profile, d_profile = (across, d_across) if axis else (down, d_down)
        for gene in range(sheet.identity.columns):
            mean, precision = np.tanh(centre[axis, gene]), np.exp(2.0 * sharpness[0, gene])
            by_mean = by_width = 0.0
            for i in range(len(profile)):
                offset = (2 * i + 1 - len(profile)) / max(len(profile) - 1, 1) - mean
                pull = 2 * precision * offset * profile[i, gene] * d_profile[i, gene]
                by_mean += pull
                by_width += pull * offset
            d_centre[axis, gene] = by_mean * (1 - mean * mean)
            d_sharpness[0, gene] -= by_width


@in_place
def activate(signal: Array, activation: int) -> None:
    if activation == RELU:
        for i in range(len(signal)):
            signal[i] = ZERO if signal[i] < 0 else signal[i]
    if activation == SIGMOID:
        for i in range(len(signal)):
            odds = decay(signal[i])
            signal[i] = (ONE if signal[i] > 0 else odds) / (ONE + odds)


@in_place
def activate_backward(signal: Array, d_signal: Array, activation: int) -> None:
    if activation != LINEAR:
        for i in range(len(signal)):
            is_on = np.float32(signal[i] > 0)
            d_signal[i] *= is_on if activation == RELU else signal[i] * (ONE - signal[i])


@inlined
def forward(chain: Chain, values: Array) -> None:
    for sheet in chain.sheets:
        express(sheet, values)
    for rule in chain.rules:
        clear(span(values, rule.scaled))
        add_times(span(values, rule.scaled), span(values, rule.rule), values[rule.scale.start])
    for pair in chain.transposes:
        transpose(block(values, pair.original), block(values, pair.transposed))
    for link in chain.links:
        result = block(values, link.result)
        for sample in range(len(result)):
            copy(span(values, link.bias), result[sample])
        source, matrix = block(values, link.source), block(values, link.matrix)
        add_product(result, source[:, :], matrix, link.is_sparse)
        activate(span(values, link.result), link.activation)


@inlined
def backward(chain: Chain, values: Array, gradients: Array) -> None:
    """From the gradient of the last result, that of everything that learns."""
    for index in range(len(chain.links) - 1, -1, -1):
        link = chain.links[index]
        source, d_result = block(values, link.source), block(gradients, link.result)
        activate_backward(span(values, link.result), span(gradients, link.result), link.activation)
        if link.learns:
            d_matrix = block(gradients, link.transposed if link.is_outgoing else link.matrix)
            left, right = (d_result, source) if link.is_outgoing else (source, d_result)
            add_product(d_matrix, left.T[:, :], right, link.is_sparse)
        for sample in range(len(d_result)):
            add_times(span(gradients, link.bias), d_result[sample], ONE)
        if index:
            clear(span(gradients, link.source))
            d_source, transposed = block(gradients, link.source), block(values, link.transposed)
            add_product(d_source, d_result[:, :], transposed, link.is_sparse)
    for rule in chain.rules:
        d_scaled = span(gradients, rule.scaled)
        add_times(span(gradients, rule.rule), d_scaled, values[rule.scale.start])
    for sheet in chain.sheets:
        express_backward(sheet, values, gradients)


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
        stride, unbias = rates[step] / (1 - BETA1**count), (1 - BETA2**count) ** -0.5
        factors = np.float32(stride), np.float32(unbias)
        if len(basis):
            remix(values, gradients, mean, square, factors, basis)
        else:
            adam(values[: len(mean)], gradients, mean, square, factors)
    return loss
