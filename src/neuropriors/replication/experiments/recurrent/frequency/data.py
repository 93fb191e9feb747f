"""Pairs of frequencies, the waves to produce and the pulses that cue them (App. H.1)."""

import numpy as np

from neuropriors.arrays import Array, Arrays
from neuropriors.errors import InputError
from neuropriors.replication.core.runs import generator
from neuropriors.replication.experiments.recurrent.frequency import KINDS, Data, Kind

MOST_DRAWS = 1000


def make(settings: Data) -> Arrays:
    """A row for each pair, drawn or given as an example. Sequences are pairs x time x 2."""
    pairs = {
        f"{kind}-{index}": (kind, False, draw(kind, settings, generator(kind, index)))
        for kind in KINDS
        for index in range(settings.pairs)
    }
    pairs |= {f"{kind}-example": (kind, True, settings.examples[kind]) for kind in KINDS}
    kinds, is_example, drawn = zip(*pairs.values(), strict=True)
    frequencies = np.array(drawn, dtype=float)
    time = settings.time_step * np.arange(settings.length)
    first, second = frequencies.T
    mixtures = np.column_stack([first + second, abs(first - second)]) / 2
    return {
        "pair": np.array(list(pairs)),
        "kind": np.array(kinds),
        "example": np.array(is_example),
        "frequencies": frequencies,
        "time": time,
        "targets": np.cos(frequencies[:, None] * time[:, None]),
        "linear_inputs": pulses(frequencies, settings),
        "relu_inputs": pulses(mixtures, settings),
    }


def draw(kind: Kind, settings: Data, rng: np.random.Generator) -> tuple[float, float]:
    """A pair by Eqs. 113 to 115, redrawn until it is of its kind and the sequence can carry it."""
    first: float
    second: float
    for _ in range(MOST_DRAWS):
        if kind == "harmonic":
            first = int(rng.integers(1, 11))
            second = 2 * first
        elif kind == "rational":
            first, second = np.sort(rng.integers(1, 21, size=2))
        else:
            first, second = np.pi * rng.uniform(0.5, 4), np.sqrt(rng.uniform(1, 10))
        distinct = abs(first - second) > settings.least_gap and second % first != 0
        if (kind == "harmonic" or distinct) and not settings.objection(first, second):
            return float(first), float(second)
    raise InputError(
        f"None of {MOST_DRAWS} {kind} pairs of frequencies suits the sequence. Shorten "
        "frequency.data.time_step, raise length or lower least_gap."
    )


def pulses(frequencies: Array, settings: Data) -> Array:
    """1 at each time step in which a cycle begins, and 0 elsewhere."""
    steps = np.arange(settings.length + 1)[:, None]
    cycles = steps * settings.time_step * frequencies[:, None] / (2 * np.pi)
    # The margin keeps a cycle that begins exactly on a step from being rounded into the one before.
    return np.diff(np.ceil(cycles - 1e-9), axis=1)
