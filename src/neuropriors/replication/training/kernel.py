"""How this project compiles its CPU fast paths."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Every fast-math licence but the two that assume finite numbers: a diverged run must stay NaN.
FAST_MATH = {"afn", "arcp", "contract", "nsz", "reassoc"}


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the machine code on disk for later jobs.

    Numba renews that cache only when the kernel's own file changes, so a kernel may call no
    kernel from another file.
    """
    return numba.njit(cache=True, fastmath=FAST_MATH, error_model="numpy")(function)
