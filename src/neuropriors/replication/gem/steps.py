"""Whole steps of Adam on one network, compiled. `layout.py` lays the network out for them.

A network is a chain of links, each `result = activation(source @ matrix + bias)`. A direct layer is
one link, and a layer with W = X (c O) X'^T is three, so W is never built. Every matrix and signal
is a block of the flat array `values`, and its gradient is the same block of `gradients`.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from neuropriors.arrays import Array
from neuropriors.replication.training.adam import BETA1, BETA2, EPSILON
from neuropriors.replication.training.kernel import in_place, inlined, kernel
from neuropriors.replication.training.products import LANES, VECTOR, Operand, Product, product

Real = Any  # a single-precision number, which Numba lets mix with doubles

TILE_WIDTH = 3  # in vectors
PIECE = 25_000  # numbers; a larger matrix is multiplied a piece at a time, which stays in the cache
SPARSE_PIECE = 64, 32  # rows and terms
LINEAR, RELU, SIGMOID = range(3)
ZERO, ONE = np.float32(0), np.float32(1)
# The rows of a block are `width` apart, which pads them with zeros to whole vectors.
PLACE = "start", "rows", "columns", "width"
BLOCK = np.dtype([(name, np.intp) for name in PLACE])


def record(blocks: str, flags: str = "") -> np.dtype:
    fields = [(name, BLOCK) for name in blocks.split()] + [
        (name, np.intp) for name in flags.split()
    ]
    return np.dtype(fields, align=True)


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


def view(dimensions: int) -> Any:
    """(flat, block) -> the block with its padding, as a matrix or as one row.

    It is an intrinsic, since Numba lets no function that counts no references return a view.
    """

    def typed(_: Any, flat: Any, at: Any) -> Any:
        kind = flat.copy(ndim=dimensions)

        def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            start, rows, _, width = (
                context.get_getattr(at, name)(context, builder, at, given[1], name)
                for name in PLACE
            )
            data = builder.gep(context.make_array(flat)(context, builder, given[0]).data, [start])
            shape = [rows, width] if dimensions == 2 else [builder.mul(rows, width)]
            strides = [builder.mul(width, width.type(4)), width.type(4)][-dimensions:]
            array = context.make_array(kind)(context, builder)
            return populate_array(array, data, shape, strides, 4, None)._getvalue()

        return kind(flat, at), emit

    return intrinsic(typed)


block, span = view(2), view(1)


@intrinsic  # type: ignore[untyped-decorator]
def add_times(_: Any, total: Any, row: Any, factor: Any) -> Any:
    """total += row * factor, over whole vectors. Numba's own loop would be scalar on short rows."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        c, a = (Operand(context, builder, signature.args[n], given[n]) for n in (0, 1))

        def factors(i: Any) -> Any:
            if isinstance(factor, types.Array):
                return Operand(context, builder, factor, given[2]).vector(i, i)
            one = builder.insert_element(VECTOR(None), given[2], cgutils.int32_t(0))
            return builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, LANES)(None))

        start, stride = cgutils.intp_t(0), cgutils.intp_t(LANES)
        with cgutils.for_range_slice(builder, start, a.shape[0], stride) as (i, _):
            term = builder.fmul(a.vector(i, i), factors(i))
            builder.store(builder.fadd(c.vector(i, i), term), c.vector_address(i, i), align=4)

    return types.void(total, row, factor), emit


@intrinsic  # type: ignore[untyped-decorator]
def add_sparse_product(_: Any, sums: Any, factors: Any, matrix: Any) -> Any:
    """sums += factors @ matrix, for at most `SPARSE_PIECE`, skipping the factors that are 0."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        c, a, b = (
            Operand(context, builder, *each) for each in zip(signature.args, given, strict=True)
        )
        blocks, whole = Product(builder, c, a, b, None, None, None).blocks, cgutils.intp_t
        # Each row's nonzero factors are the bits of a mask, since a branch on each is mispredicted.
        masks = cgutils.alloca_once(builder, whole, size=SPARSE_PIECE[0])
        for (i,) in blocks(c.shape[0], [1]):
            mask = builder.gep(masks, [i])
            builder.store(whole(0), mask)
            for (k,) in blocks(b.shape[0], [1]):
                bit = builder.zext(cgutils.is_true(builder, builder.load(a.address(i, k))), whole)
                builder.store(builder.or_(builder.load(mask), builder.shl(bit, k)), mask)
        for strip in blocks(builder.udiv(b.shape[1], whole(LANES)), [7, 1]):
            columns = [builder.mul(vector, whole(LANES)) for vector in strip]
            for (i,) in blocks(c.shape[0], [1]):
                totals = {j: cgutils.alloca_once_value(builder, c.vector(i, j)) for j in columns}
                left = cgutils.alloca_once_value(builder, builder.load(builder.gep(masks, [i])))
                with cgutils.for_range(builder, builder.ctpop(builder.load(left))):
                    bits = builder.load(left)
                    builder.store(builder.and_(bits, builder.sub(bits, whole(1))), left)
                    k = builder.cttz(bits, cgutils.true_bit)
                    for j, total in totals.items():
                        term = builder.fmul(a.repeated(i, k), b.vector(k, j))
                        builder.store(builder.fadd(builder.load(total), term), total)
                for j, total in totals.items():
                    builder.store(builder.load(total), c.vector_address(i, j), align=4)

    return types.void(sums, factors, matrix), emit


@in_place
def add_product(c: Array, a: Array, b: Array, is_sparse: int) -> None:
    """c += a @ b, where `a` may have further rows and columns.

    Callers pass `a[:, :]`, whose type has no fixed layout, so that this is compiled once.
    """
    size = PIECE // b.shape[1] // 8 * 8 + 8
    rows, terms = (size, len(b)) if len(c) > len(b) else (len(c), size)
    if is_sparse:
        rows, terms = SPARSE_PIECE
    for top in range(0, len(c), rows):
        for left in range(0, len(b), terms):
            sums, factors, piece = c[top : top + rows], a[top:, left:], b[left : left + terms]
            if is_sparse:
                add_sparse_product(sums, factors, piece)
            else:
                product(sums, factors, piece, sums, None, None, TILE_WIDTH)


@in_place
def express(sheet: Any, values: Array) -> None:
    """X of `Stack.identity`."""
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
def copy(original: Array, into: Array) -> None:
    for i in range(len(original)):
        into[i] = original[i]


@in_place
def clear(flat: Array) -> None:
    for i in range(len(flat)):
        flat[i] = 0


@in_place
def decay(x: float) -> Real:
    """exp(-|x|), as the 1024th power of a series. Unlike `np.exp`, this is vectorised."""
    r = -min(abs(x), 80.0) / 1024
    power = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r / 120))))
    for _ in range(10):
        power *= power
    return np.float32(power)


@in_place
def transpose(original: Array, transposed: Array) -> None:
    for i in range(len(original)):
        for j in range(len(transposed)):
            transposed[j, i] = original[i, j]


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
    batches: tuple[Array, Array, Array, bool],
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
