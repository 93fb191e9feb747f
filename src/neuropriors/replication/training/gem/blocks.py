"""Matrices as padded blocks of a flat array, and compiled arithmetic that allocates nothing."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from neuropriors.arrays import Array
from neuropriors.replication.training.kernel import in_place
from neuropriors.replication.training.products import LANES, VECTOR, Operand, Product, product

Real = Any  # a single-precision number, which Numba lets mix with doubles

TILE_WIDTH = 3  # in vectors
PIECE = 25_000  # numbers; a larger matrix is multiplied a piece at a time, which stays in the cache
SPARSE_PIECE = 64, 32  # rows and terms
# The rows of a block are `width` apart, which pads them with zeros to whole vectors.
PLACE = "start", "rows", "columns", "width"
BLOCK = np.dtype([(name, np.intp) for name in PLACE])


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
