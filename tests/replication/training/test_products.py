"""This file also runs as a script, in which Numba compiles for a processor with AVX2 alone."""

import os
import subprocess
import sys
from itertools import product as combinations

import numba
import numpy as np
import pytest

from neuropriors.replication.training.products import LANES, product


@numba.njit
def both_ways(forwards, backwards, a, b, bias, floor):
    product(forwards, a, b, bias, floor, None, 2)
    product(backwards, a.T, forwards, backwards, floor, b, 1)


@pytest.mark.slow
def test_products_match_numpys_and_write_nothing_else():
    rng = np.random.default_rng(0)
    for rows, terms, vectors in combinations([1, 8, 21], [1, 4, 11], [1, 2, 5]):
        columns = vectors * LANES
        a, b, bias = (
            rng.standard_normal(shape, np.float32)
            for shape in [(rows, terms), (terms, columns), columns]
        )
        floor = rng.choice(np.float32([0, -np.inf]), columns)
        first, second = np.ones((rows + 2, columns), "f4"), np.ones((terms + 2, columns + 3), "f4")
        expected = np.maximum(a @ b + bias, floor)
        true_first, true_second = first.copy(), second.copy()
        true_first[1:-1], true_second[1:-1, :-3] = expected, (1 + a.T @ expected) * (b > floor)
        both_ways(first[1:-1], second[1:-1], a, b, bias, floor)
        np.testing.assert_allclose(first, true_first, atol=1e-4)
        np.testing.assert_allclose(second, true_second, atol=1e-4)


@pytest.mark.slow
@pytest.mark.skipif(LANES == 8, reason="the test above has already run without AVX-512")
def test_they_also_match_without_avx512():
    older = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
    assert subprocess.check_output([sys.executable, __file__], env=os.environ | older) == b"8\n"


if __name__ == "__main__":
    test_products_match_numpys_and_write_nothing_else()
    print(LANES)
