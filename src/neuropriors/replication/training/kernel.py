"""How this project compiles its CPU fast paths."""

from collections.abc import Callable
from functools import cache
from inspect import getfile
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# Every fast-math licence but the two that assume finite numbers: a diverged run must stay NaN.
FAST_MATH = {"afn", "arcp", "contract", "nsz", "reassoc"}
# A plain 0 or 1 would turn single precision into double.
ZERO, ONE = np.float32(0), np.float32(1)


@cache
def checksum(folder: Path) -> int:
    return crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the machine code on disk for later jobs.

    Numba renews that cache only when the kernel's own file or its name changes. So the name gains
    checksums of the two folders that a kernel may draw on: its own, and this one.
    """
    for file in getfile(function), __file__:
        function.__qualname__ += f"_{checksum(Path(file).parent):x}"
    return numba.njit(cache=True, fastmath=FAST_MATH, error_model="numpy")(function)


def part(function: Function, **options: bool) -> Function:
    """Compile a function that only kernels call, and so needs no wrapper for Python."""
    options |= {"no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    return numba.njit(fastmath=FAST_MATH, error_model="numpy", **options)(function)


def inlined(function: Function) -> Function:
    """Paste `function` into each kernel that calls it."""
    return numba.njit(inline="always")(function)


def in_place(function: Function) -> Function:
    """Compile a `part` that allocates nothing, and so need count no references.

    Counting them on each slice would double the time of a small network's step.
    """
    return part(function, _nrt=False)
