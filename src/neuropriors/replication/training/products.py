"""Products of small single-precision matrices, for use inside kernels.

On these a BLAS loses most of its time in packing operands, and Numba's vectoriser does not hold
several sums in registers across a loop. So `product` is written in LLVM's vector instructions: it
keeps a tile of the result in registers, and adds a bias and applies a ReLU while it is there.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from neuropriors.arrays import Array

# Numbers in a vector. LLVM splits one that is wider than the CPU's registers.
LANES = 16 if "+avx512f" in (config.CPU_FEATURES or get_host_cpu_features()) else 8
# The most sums that fit in the registers, of which AVX-512 has 32 and AVX2 16, beside the operands.
SUMS = 24 if LANES == 16 else 12
# Rows in a tile. Eight independent sums keep two multipliers busy.
HEIGHT = 8
VECTOR = ir.VectorType(ir.FloatType(), LANES)


@numba.njit(inline="always")  # type: ignore[untyped-decorator]
def padded(columns: int) -> int:
    """So many columns, rounded up to whole vectors."""
    return (columns + LANES - 1) // LANES * LANES


@numba.njit  # type: ignore[untyped-decorator]
def aligned(size: int) -> Array:
    """Zeros that start on a cache line, since a load across two takes twice as long."""
    space = np.zeros(size + 16, np.float32)
    return space[(64 - np.intp(space.ctypes.data) % 64) // 4 :][:size]


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def product(_: Any, c: Any, a: Any, b: Any, start: Any, floor: Any, gate: Any, width: Any) -> Any:
    """c = start + a @ b, in tiles of up to `width` vectors. No bounds are checked.

    With a `floor`, the result is raised to it: 0 makes a ReLU, and -inf a linear unit. With a
    `gate` too, the result is instead zeroed where the gate is at its floor, as a gradient is.
    `floor` is a row, and `start` and `gate` are rows or matrices, even `c` itself; any may be None.
    The product has `c`'s rows, `b`'s terms, and the whole vectors of columns that both have.
    """
    assert c.layout == b.layout == "C" and c.dtype == a.dtype == b.dtype == types.float32

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        operands = [
            None if kind == types.none else Operand(context, builder, kind, value)
            for kind, value in zip(signature.args[:6], values, strict=False)
        ]
        Product(builder, *operands).cover(width.literal_value)

    return types.void(c, a, b, start, floor, gate, width), emit


class Operand:
    """Writes the instructions that read and write an array. A row stands for every row."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self.context, self.builder, self.kind = context, builder, kind
        self.array = context.make_array(kind)(context, builder, value)
        self.shape = cgutils.unpack_tuple(builder, self.array.shape)

    def address(self, *index: Any) -> Any:
        index = index[-self.kind.ndim :]
        return cgutils.get_item_pointer(self.context, self.builder, self.kind, self.array, index)

    def vector(self, i: Any, j: Any) -> Any:
        return self.builder.load(self.vector_address(i, j), align=4)

    def vector_address(self, i: Any, j: Any) -> Any:
        return self.builder.bitcast(self.address(i, j), VECTOR.as_pointer())

    def repeated(self, i: Any, j: Any) -> Any:
        """One entry, in every lane."""
        firsts = ir.VectorType(cgutils.int32_t, LANES)(None)
        entry = self.builder.load(self.address(i, j))
        one = self.builder.insert_element(VECTOR(None), entry, cgutils.int32_t(0))
        return self.builder.shuffle_vector(one, one, firsts)


class Product:
    """Writes the instructions of `product`."""

    def __init__(self, builder: Any, *operands: Any) -> None:
        self.builder = builder
        self.c, self.a, self.b, self.start, self.floor, self.gate = operands

    def blocks(self, length: Any, sizes: list[int]) -> Any:
        """Write a loop for each size, over as many blocks as fit in what is left of `length`."""
        done = length.type(0)
        for size in sizes:
            count = self.builder.udiv(self.builder.sub(length, done), length.type(size))
            with cgutils.for_range(self.builder, count) as loop:
                first = self.builder.add(done, self.builder.mul(loop.index, length.type(size)))
                yield [self.builder.add(first, length.type(n)) for n in range(size)]
            done = self.builder.add(done, self.builder.mul(count, length.type(size)))

    def cover(self, width: int) -> None:
        lanes = cgutils.intp_t(LANES)
        ours, theirs = self.c.shape[1], self.b.shape[1]
        fewer = self.builder.select(self.builder.icmp_signed("<", ours, theirs), ours, theirs)
        vectors = self.builder.udiv(fewer, lanes)
        for strip in self.blocks(vectors, [*range(width, 0, -1)]):
            columns = [self.builder.mul(vector, lanes) for vector in strip]
            height = HEIGHT if HEIGHT * len(strip) <= SUMS else HEIGHT // 2
            for rows in self.blocks(self.c.shape[0], [height, 1]):
                self.tile(rows, columns)

    def tile(self, rows: list[Any], columns: list[Any]) -> None:
        builder, fast = self.builder, ["contract"]
        sums = {
            (i, j): cgutils.alloca_once_value(
                builder, self.start.vector(i, j) if self.start else VECTOR(None)
            )
            for i in rows
            for j in columns
        }
        # A single row would wait on each addition, so it sums four terms apart before adding them.
        for terms in self.blocks(self.b.shape[0], [1] if len(rows) > 1 else [4, 1]):
            for (i, j), total in sums.items():
                part, *others = (
                    builder.fmul(self.a.repeated(i, k), self.b.vector(k, j), flags=fast)
                    for k in terms
                )
                for other in [*others, builder.load(total)]:
                    part = builder.fadd(part, other, flags=fast)
                builder.store(part, total)
        floors = {j: self.floor and self.floor.vector(rows[0], j) for j in columns}
        for (i, j), total in sums.items():
            value, floor = builder.load(total), floors[j]
            if self.gate:
                shut = builder.fcmp_ordered("<=", self.gate.vector(i, j), floor)
                value = builder.select(shut, VECTOR(None), value)
            elif self.floor:
                value = builder.select(builder.fcmp_ordered("<", value, floor), floor, value)
            builder.store(value, self.c.vector_address(i, j), align=4)
