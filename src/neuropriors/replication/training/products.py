"""Products of small single-precision matrices, for use inside kernels.

On these a BLAS loses most of its time in packing operands, and Numba's vectoriser does not hold
several sums in registers across a loop. So `product` is written in LLVM's vector instructions: it
keeps a tile of the result in registers, and adds a bias and applies a ReLU while it is there.
"""

from collections.abc import Iterator
from copy import copy
from itertools import accumulate
from math import prod
from typing import Any, Self

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic

from neuropriors.arrays import Array
from neuropriors.replication.training.kernel import inlined

# Numbers in a vector. LLVM splits one that is wider than the CPU's registers.
LANES = 16 if "+avx512f" in (config.CPU_FEATURES or get_host_cpu_features()) else 8
# The most sums that fit in the registers, of which AVX-512 has 32 and AVX2 16, beside the operands.
SUMS = 24 if LANES == 16 else 12
# Rows in a tile. Eight independent sums keep two multipliers busy.
HEIGHT = 8
VECTOR = ir.VectorType(ir.FloatType(), LANES)
ZEROS = VECTOR(None)
FUSED = ["contract"]  # lets a multiplication and an addition become one instruction


@inlined
def padded(columns: int) -> int:
    """So many columns, rounded up to whole vectors."""
    return (columns + LANES - 1) // LANES * LANES


@numba.njit  # type: ignore[untyped-decorator]
def aligned(size: int) -> Array:
    """Zeros that start on a cache line, since a load across two takes twice as long."""
    space = np.zeros(size + 16, np.float32)
    return space[(64 - np.intp(space.ctypes.data) % 64) // 4 :][:size]


def allocate(*shape: int) -> Array:
    """An `aligned` array from Python. NumPy asks for huge pages, as Numba and PyTorch do not."""
    return aligned.py_func(prod(shape)).reshape(shape)


@intrinsic  # type: ignore[untyped-decorator]
def shaped(_: Any, vector: Any, shape: Any) -> Any:
    """`vector.reshape(shape)`, unchecked, but leaving constant sizes constant for the compiler."""
    kind = vector.copy(ndim=len(shape))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        source = context.make_array(vector)(context, builder, values[0])
        sizes = cgutils.unpack_tuple(builder, values[1])
        strides = [*accumulate(sizes[:0:-1], builder.mul, initial=source.itemsize)][::-1]
        result = context.make_array(kind)(context, builder)
        context.populate_array(
            result,
            data=source.data,
            shape=sizes,
            strides=strides,
            itemsize=source.itemsize,
            meminfo=source.meminfo,
        )
        return impl_ret_borrowed(context, builder, kind, result._getvalue())

    return kind(vector, types.UniTuple(types.intp, len(shape))), emit


@inlined
def zeros(shape: tuple[int, ...]) -> Array:
    """An `aligned` array of that shape."""
    return shaped(aligned(np.prod(np.array(shape))), shape)


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def product(_: Any, c: Any, a: Any, b: Any, start: Any, floor: Any, gate: Any, width: Any) -> Any:
    """c = start + a @ b, in tiles of up to `width` vectors. No bounds are checked.

    With a `floor`, the result is raised to it: 0 makes a ReLU, and -inf a linear unit. With a
    `gate` too, the result is instead zeroed where the gate is at its floor, as a gradient is.
    `floor` is a row, and `start` and `gate` are rows or matrices, even `c` itself; any may be None.
    A `start` that is a transposed row gives each row of the result one number, as a column does.
    If `a` has a third axis, of `LANES`, then each lane of a vector has its own matrix `a`.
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
    """Writes the instructions that read and write a matrix. A row stands for every row."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        array = context.make_array(kind)(context, builder, value)
        shape, one = cgutils.unpack_tuple(builder, array.shape), cgutils.intp_t(1)
        in_bytes = cgutils.unpack_tuple(builder, array.strides)
        strides = [builder.sdiv(stride, stride.type(4)) for stride in in_bytes]
        if kind.ndim == 1:
            strides = [cgutils.intp_t(0), one]
        elif kind.layout == "C":
            strides = [shape[1], one] if kind.ndim == 2 else [strides[0], one.type(LANES)]
        elif kind.layout == "F":
            strides = [one, shape[0]]
        self.builder, self.corner, self.strides = builder, array.data, strides[:2]
        self.shape, self.is_transposed = shape, kind.layout == "F"
        self.is_row, self.has_lanes = kind.ndim == 1, kind.ndim == 3

    def address(self, *index: Any) -> Any:
        steps = [cgutils.intp_t(n) if isinstance(n, int) else n for n in index]
        offset = self.builder.add(*map(self.builder.mul, steps, self.strides))
        return self.builder.gep(self.corner, [offset])

    def from_entry(self, i: Any, j: Any) -> Self:
        """The part below and to the right of an entry.

        Its address passes through an empty instruction. Otherwise LLVM would index every access by
        the loop's counter, which on Intel's CPUs splits each multiplication into two operations.
        """
        kind = ir.FunctionType(self.corner.type, [self.corner.type])
        part = copy(self)
        part.corner = self.builder.asm(kind, "", "=r,0", [self.address(i, j)], side_effect=False)
        return part

    def vector_address(self, i: Any, j: Any) -> Any:
        return self.builder.bitcast(self.address(i, j), VECTOR.as_pointer())

    def vector(self, i: Any, j: Any) -> Any:
        return self.builder.load(self.vector_address(i, j), align=4)

    def repeated(self, i: Any, j: Any) -> Any:
        """One entry in every lane, unless each lane has its own."""
        if self.has_lanes:
            return self.vector(i, j)
        firsts = ir.VectorType(cgutils.int32_t, LANES)(None)
        entry = self.builder.load(self.address(i, j))
        one = self.builder.insert_element(ZEROS, entry, cgutils.int32_t(0))
        return self.builder.shuffle_vector(one, one, firsts)


class Product:
    """Writes the instructions of `product`."""

    def __init__(self, builder: Any, *operands: Any) -> None:
        self.builder = builder
        self.c, self.a, self.b, self.start, self.floor, self.gate = operands

    def blocks(self, length: Any, sizes: list[int]) -> Iterator[list[Any]]:
        """Write a loop for each size, over as many blocks as fit in what is left of `length`."""
        builder, done = self.builder, length.type(0)
        for size in sizes:
            count = builder.udiv(builder.sub(length, done), length.type(size))
            with cgutils.for_range(builder, count) as loop:
                first = builder.add(done, builder.mul(loop.index, length.type(size)))
                yield [builder.add(first, length.type(n)) for n in range(size)]
            done = builder.add(done, builder.mul(count, length.type(size)))

    def cover(self, width: int) -> None:
        builder, lanes = self.builder, cgutils.intp_t(LANES)
        ours, theirs = self.c.shape[-1], self.b.shape[1]
        fewer = builder.select(builder.icmp_signed("<", ours, theirs), ours, theirs)
        widths = sorted({width, min(width, 2), 1}, reverse=True)
        for strip in self.blocks(builder.udiv(fewer, lanes), widths):
            left = builder.mul(strip[0], lanes)
            heights = [HEIGHT if HEIGHT * len(strip) <= SUMS else HEIGHT // 2, 1]
            tiles = [[lanes.type(0)]] if self.c.is_row else self.blocks(self.c.shape[0], heights)
            for rows in tiles:
                places = [(i, j * LANES) for i in range(len(rows)) for j in range(len(strip))]
                self.finish(rows[0], left, self.sums(rows[0], left, places))

    def sums(self, top: Any, left: Any, places: list[tuple[int, int]]) -> dict[Any, Any]:
        """start + a @ b at each place of a tile."""
        builder = self.builder
        starts = dict.fromkeys(places, ZEROS)
        if self.start and self.start.is_transposed:
            column = self.start.from_entry(top, 0)
            starts = {(i, j): column.repeated(i, 0) for i, j in places}
        elif self.start:
            tile = self.start.from_entry(top, left)
            starts = {place: tile.vector(*place) for place in places}
        sums = {place: cgutils.alloca_once_value(builder, starts[place]) for place in places}
        # A small tile takes four terms a turn, or the loop's own instructions would slow it.
        for terms in self.blocks(self.b.shape[0], [4, 1] if len(sums) <= HEIGHT else [1]):
            a, b = self.a.from_entry(top, terms[0]), self.b.from_entry(terms[0], left)
            # With too few sums to overlap, a turn's terms are added apart, so that no turn waits.
            apart = len(sums) < HEIGHT and len(terms) > 1
            turn = {place: None if apart else builder.load(sums[place]) for place in places}
            for k in range(len(terms)):
                for i, j in places:
                    term = builder.fmul(a.repeated(i, k), b.vector(k, j), flags=FUSED)
                    turn[i, j] = builder.fadd(turn[i, j], term, flags=FUSED) if turn[i, j] else term
            for place, total in sums.items():
                value = builder.fadd(turn[place], builder.load(total)) if apart else turn[place]
                builder.store(value, total)
        return {place: builder.load(total) for place, total in sums.items()}

    def finish(self, top: Any, left: Any, sums: dict[Any, Any]) -> None:
        """Apply the floor or the gate to a tile, and store it."""
        builder = self.builder
        c, floor, gate = (x and x.from_entry(top, left) for x in (self.c, self.floor, self.gate))
        floors = {j: floor and floor.vector(0, j) for i, j in sums if i == 0}
        for (i, j), value in sums.items():
            if gate:
                shut = builder.fcmp_ordered("<=", gate.vector(i, j), floors[j])
                value = builder.select(shut, ZEROS, value)
            elif floor:
                below = builder.fcmp_ordered("<", value, floors[j])
                value = builder.select(below, floors[j], value)
            builder.store(value, c.vector_address(i, j), align=4)
