"""The compiled scan under `recurrence`: states forwards, and the loss's gradient backwards.

Nearly all the work is products of small matrices, on which a BLAS loses much time in packing its
operands. `add_product` holds a tile of the result in vector registers instead. It shares this file
with the scan because Numba renews a cached kernel only when the kernel's own file changes.

Within a scan an array has a row for each time step and sequence, with the sequences of one step
together. A step is then one product, and so is each weight matrix's gradient.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from neuropriors.arrays import Array
from neuropriors.replication.training.kernel import FAST_MATH, Function, kernel

# Single-precision numbers in a vector. LLVM splits one that is wider than the CPU's registers.
LANES = 16 if "+avx512f" in get_host_cpu_features() else 8
# Sequences scanned together: few enough that their states are still in cache on the way back.
BLOCK = 16
# Terms of a product summed in one pass, so that their rows stay in the first-level cache.
DEPTH = 64
ZERO = np.float32(0)

# Input weights, recurrent weights, bias, output weights and output bias, each with a first axis
# of runs. Biases are matrices of one row.
Weights = tuple[Array, ...]


def in_place(function: Function) -> Function:
    """Compile a part of the scan that allocates nothing, and so need count no references.

    Counting them on each step's slices would double the time of a small network's scan.
    """
    return numba.njit(fastmath=FAST_MATH, error_model="numpy", _nrt=False)(function)


class Vectors:
    """Writes LLVM's instructions for vectors, of which the first `lanes` entries touch memory."""

    def __init__(self, builder: Any, lanes: Any) -> None:
        self.builder = builder
        self.zero = ir.VectorType(ir.FloatType(), LANES)(None)
        places = ir.VectorType(lanes.type, LANES)(list(range(LANES)))
        self.access = ir.IntType(32)(4), builder.icmp_signed("<", places, self.repeat(lanes))

    def repeat(self, value: Any) -> Any:
        firsts = ir.VectorType(ir.IntType(32), LANES)(None)
        one = ir.VectorType(value.type, 1)(None)
        one = self.builder.insert_element(one, value, ir.IntType(32)(0))
        return self.builder.shuffle_vector(one, one, firsts)

    def load(self, address: Any) -> Any:
        return self.call("masked.load.{}.p0", self.zero.type, address, *self.access, self.zero)

    def store(self, value: Any, address: Any) -> None:
        self.call("masked.store.{}.p0", ir.VoidType(), value, address, *self.access)

    def multiply_add(self, x: Any, y: Any, z: Any) -> Any:
        return self.call("fmuladd.{}", self.zero.type, x, y, z)

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        name = "llvm." + name.format(f"v{LANES}f32")
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, arguments)


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def add_tile(_: Any, c: Any, a: Any, b: Any, where: Any, height: Any, width: Any) -> Any:
    """c += a @ b on `height` rows by `width` vectors; `where` is (top, left, first term, last).

    A tile that is one vector wide may overhang the last column.
    """
    assert c.layout == b.layout == "C" and c.dtype == a.dtype == b.dtype == types.float32

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arrays = [
            context.make_array(signature.args[n])(context, builder, values[n]) for n in range(3)
        ]

        def address(n: int, *index: Any) -> Any:
            return cgutils.get_item_pointer(context, builder, signature.args[n], arrays[n], index)

        top, left, first, last = cgutils.unpack_tuple(builder, values[3])
        spare = builder.sub(builder.extract_value(arrays[0].shape, 1), left)
        vectors = Vectors(builder, spare if width.literal_value == 1 else left.type(LANES))
        rows = [builder.add(top, top.type(i)) for i in range(height.literal_value)]
        columns = [builder.add(left, left.type(j * LANES)) for j in range(width.literal_value)]
        sums = {
            (i, j): cgutils.alloca_once_value(builder, vectors.load(address(0, i, j)))
            for i in rows
            for j in columns
        }
        with cgutils.for_range(builder, last, start=first) as term:
            for (i, j), total in sums.items():
                x = vectors.repeat(builder.load(address(1, i, term.index)))
                y = vectors.load(address(2, term.index, j))
                builder.store(vectors.multiply_add(x, y, builder.load(total)), total)
        for (i, j), total in sums.items():
            vectors.store(builder.load(total), address(0, i, j))

    return types.void(c, a, b, where, height, width), emit


@in_place
def add_product(c: Array, a: Array, b: Array) -> None:
    """c += a @ b. The main tile has eight independent sums, which keep two multipliers busy."""
    rows, columns = c.shape
    tall, wide = rows - rows % 4, columns - columns % (2 * LANES)
    for first in range(0, len(b), DEPTH):
        last = min(first + DEPTH, len(b))
        for i in range(0, tall, 4):
            for j in range(0, wide, 2 * LANES):
                add_tile(c, a, b, (i, j, first, last), 4, 2)
            for j in range(wide, columns, LANES):
                add_tile(c, a, b, (i, j, first, last), 4, 1)
        for i in range(tall, rows):
            for j in range(0, columns, LANES):
                add_tile(c, a, b, (i, j, first, last), 1, 1)


@kernel
def matrix(rows: int, columns: int) -> Array:
    """An empty matrix that starts on a cache line, since a load across two takes twice as long."""
    space = np.empty(rows * columns + 16, np.float32)
    start = (64 - np.intp(space.ctypes.data) % 64) // 4
    return space[start : start + rows * columns].reshape(rows, columns)


@kernel
def transpose(source: Array) -> Array:
    result = matrix(source.shape[1], source.shape[0])
    for i in range(source.shape[1]):
        for j in range(source.shape[0]):
            result[i, j] = source[j, i]
    return result


@kernel
def gather(sequences: Array, chosen: Array) -> Array:
    """The `chosen` of `sequences` (sequences x time x channels), in a scan's order of rows."""
    _, steps, channels = sequences.shape
    rows = matrix(steps * len(chosen), channels)
    for n, sequence in enumerate(chosen):
        for t in range(steps):
            for channel in range(channels):
                rows[t * len(chosen) + n, channel] = sequences[sequence, t, channel]
    return rows


@kernel
def affine(x: Array, weights: Array, bias: Array) -> Array:
    y = matrix(len(x), bias.shape[1])
    for i in range(len(y)):
        for j in range(bias.shape[1]):
            y[i, j] = bias[0, j]
    add_product(y, x, weights)
    return y


@in_place
def forward(h: Array, recurrent: Array, n: int, relu: bool) -> None:
    """Turn the drive x W_in + b of `n` sequences into their states (Eq. 111), in place."""
    for row in range(0, len(h), n):
        if row > 0:
            add_product(h[row : row + n], h[row - n : row], recurrent)
        if relu:
            for state in h[row : row + n]:
                for j in range(len(state)):
                    state[j] = ZERO if state[j] < 0 else state[j]


@in_place
def backward(d_h: Array, h: Array, transposed: Array, n: int, relu: bool) -> None:
    """Turn the loss's direct gradient on each state into the whole one on the drive, in place."""
    for row in range(len(h) - n, -1, -n):
        if relu:
            for i in range(row, row + n):
                gradient, state = d_h[i], h[i]
                for j in range(len(state)):
                    gradient[j] = gradient[j] if state[j] > 0 else ZERO
        if row > 0:
            add_product(d_h[row - n : row], d_h[row : row + n], transposed)


@in_place
def residual(y: Array, h: Array, weights: Array, bias: Array) -> None:
    """Turn the targets `y` into the readout's errors (Eq. 112), in place."""
    for i in range(len(h)):
        for output in range(len(weights)):
            total = bias[0, output]
            for j in range(h.shape[1]):
                total += h[i, j] * weights[output, j]
            y[i, output] = total - y[i, output]


@in_place
def squares(x: Array, above: float, below: float, gradient: Array) -> float:
    """The sum of x^2, weighted by `above` or `below` as x's sign goes. Writes its `gradient`."""
    positive, negative, total = np.float32(above), np.float32(below), ZERO
    for i in range(x.size):
        half = x.flat[i] * (positive if x.flat[i] > 0 else negative)
        total += half * x.flat[i]
        gradient.flat[i] = half + half
    return float(total)


@kernel
def loss_and_gradient(
    weights: Weights,
    inputs: Array,
    targets: Array,
    batch: Array,
    relu: bool,
    costs: tuple[float, float, float],
    weight_costs: tuple[float, ...],
    losses: Array,
    gradients: Weights,
) -> None:
    """Write each run's `recurrence.loss` on the sequences `batch[run]`, and its gradients.

    `costs` weigh the mean square of the error, of the activity and of its negative part.
    """
    w_in, w_rec, b_rec, w_out, b_out = weights
    d_in, d_rec, d_b_rec, d_out, d_b_out = gradients
    runs, outputs, neurons = w_out.shape
    samples = batch.shape[1] * inputs.shape[2]
    fit = costs[0] / (samples * outputs)
    activity, negativity = costs[1] / (samples * neurons), costs[2] / (samples * neurons)
    ones = matrix(BLOCK * inputs.shape[2], 1)
    ones.fill(1)
    for run in range(runs):
        loss = 0.0
        for k in range(len(weights)):
            loss += squares(weights[k][run], weight_costs[k], weight_costs[k], gradients[k][run])
        transposed = transpose(w_rec[run])
        for first in range(0, batch.shape[1], BLOCK):
            chosen = batch[run, first : first + BLOCK]
            n = len(chosen)
            x, y = gather(inputs[run], chosen), gather(targets[run], chosen)
            h = affine(x, w_in[run], b_rec[run])
            forward(h, w_rec[run], n, relu)
            residual(y, h, w_out[run], b_out[run])

            d_y, d_h = matrix(len(h), outputs), matrix(len(h), neurons)
            loss += squares(y, fit, fit, d_y) + squares(h, activity, activity + negativity, d_h)
            add_product(d_h, d_y, w_out[run])
            backward(d_h, h, transposed, n, relu)

            add_product(d_in[run], x.T, d_h)
            add_product(d_rec[run], h[:-n].T, d_h[n:])
            add_product(d_b_rec[run], ones.T, d_h)
            add_product(d_out[run], d_y.T, h)
            add_product(d_b_out[run], ones.T, d_y)
        losses[run] = loss
