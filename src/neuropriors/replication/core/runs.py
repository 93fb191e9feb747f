"""A run is one condition and one seed. A shard is the runs that one job trains together."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from itertools import product

import numpy as np

from neuropriors.arrays import Array, Arrays


@dataclass(frozen=True)
class Shard:
    """A named group of conditions of one shape, and a block of seeds."""

    group: str
    seeds: range
    device: str = "cpu"

    def runs(self, conditions: Iterable[str]) -> list[tuple[str, int]]:
        """Every condition with every seed of the shard."""
        return list(product(map(str, conditions), self.seeds))


@dataclass(frozen=True)
class Run:
    """What training leaves behind. A failed run is kept, so that tables can count it."""

    condition: str
    seed: int
    arrays: Arrays
    failed: bool = False


def finished(
    names: Iterable[tuple[str, int]], arrays: Iterable[Arrays], failed: Array
) -> list[Run]:
    """The runs of a trained stack, from each one's condition and seed, arrays and fate."""
    return [
        Run(*name, kept, bool(lost)) for name, kept, lost in zip(names, arrays, failed, strict=True)
    ]


def generator(name: str, seed: int) -> np.random.Generator:
    """Random numbers that depend on a name and a seed alone, and so not on a run's shard-mates."""
    return np.random.default_rng([seed, int.from_bytes(sha256(name.encode()).digest()[:16])])
