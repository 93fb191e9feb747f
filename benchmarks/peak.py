"""The most arithmetic that this core can do, with vectors as wide as the kernels'."""

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from benchmarks.timing import seconds
from neuropriors.replication.training.products import FUSED, LANES, VECTOR

CHAINS = 12  # independent sums: more than the multipliers can have under way at once
TURNS = 1_000_000


@intrinsic
def multiply_and_add(_, turns):
    """x = x / 2 + 1 on several vectors, over and over, without touching memory."""

    def emit(context, builder, signature, values):
        half, one = VECTOR([0.5] * LANES), VECTOR([1.0] * LANES)
        starts = [VECTOR([chain + 3.0 + lane for lane in range(LANES)]) for chain in range(CHAINS)]
        chains = [cgutils.alloca_once_value(builder, start) for start in starts]
        with cgutils.for_range(builder, values[0]):
            for chain in chains:
                halved = builder.fmul(builder.load(chain), half, flags=FUSED)
                builder.store(builder.fadd(halved, one, flags=FUSED), chain)
        # The result uses every lane of every chain, so that the compiler can drop none.
        total = ir.FloatType()(0)
        for vector in map(builder.load, chains):
            for lane in range(LANES):
                total = builder.fadd(total, builder.extract_element(vector, cgutils.int32_t(lane)))
        return total

    return types.float32(types.intp), emit


@numba.njit
def spin(turns):
    return multiply_and_add(turns)


def peak_gflops() -> float:
    return 2 * CHAINS * LANES * TURNS / seconds(lambda: spin(TURNS), 20) / 1e9
