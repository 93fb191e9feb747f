"""The time and peak memory of `theory.predict` on uniform samples of continuous variables."""

import tracemalloc
from itertools import product

import numpy as np

from benchmarks.timing import Timing, seconds
from neuropriors.theory import predict


def run() -> list[Timing]:
    return [timing(*size) for size in product((2, 3, 5, 8), (3, 4, 5, 6))]


def timing(variables: int, exponent: int) -> Timing:
    tracemalloc.start()
    sources = np.random.default_rng(0).random((10**exponent, variables))
    prediction = predict(sources)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    exact = prediction.ratio_bound < prediction.ratio * (1 + 1e-6)
    return Timing(
        f"predict-1e{exponent}-trials-{variables}-variables",
        seconds(lambda: predict(sources), repeats=1),
        peak_mb=peak / 1e6,
        note=f"{prediction.verdict}, ratio {'exact' if exact else 'a lower bound'}; "
        "memory is what it allocates, with the input",
    )
