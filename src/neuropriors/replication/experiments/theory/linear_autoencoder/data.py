"""The three grids of Fig 1, as they are and rotated, and random designs of either verdict."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import generator
from neuropriors.replication.experiments.shared.lattice import lattice
from neuropriors.replication.experiments.theory.designs import MOST_LEVELS, random_design
from neuropriors.replication.experiments.theory.linear_autoencoder import Data
from neuropriors.theory.verdict import predict

ROTATION_DEG = 30


@dataclass(frozen=True)
class Design:
    condition: str
    family: str
    sources: Array
    probability: Array
    rotation: Array


def make(settings: Data, data_dir: Path) -> Arrays:
    """`condition` and `family` list the designs. A network sees only `sources @ rotation`.

    Each design has `sources.CONDITION`, `probability.CONDITION` and `rotation.CONDITION`.
    """
    designs = [*grids(), *random_designs(settings)]
    return {
        "condition": np.array([design.condition for design in designs]),
        "family": np.array([design.family for design in designs]),
    } | {
        f"{field}.{design.condition}": getattr(design, field)
        for design in designs
        for field in ("sources", "probability", "rotation")
    }


def grids() -> Iterator[Design]:
    """A 5 x 5 grid on [-1, 1]^2, with cells cut from its lower left corner."""
    a, b = 4 * lattice([5, 5]).T
    kept = {
        "cut-6": a + b >= 3,
        "cut-6-but-one": (a + b >= 3) | ((a == 1) & (b == 1)),
        "cut-3": a + b >= 2,
    }
    cos, sin = np.cos(np.radians(ROTATION_DEG)), np.sin(np.radians(ROTATION_DEG))
    turn = np.array([[cos, -sin], [sin, cos]])
    for name, cells in kept.items():
        sources = np.column_stack([a, b])[cells] / 2 - 1
        probability = np.full(len(sources), 1 / len(sources))
        yield Design(name, "grid", sources, probability, np.eye(2))
        yield Design(f"{name}-rotated", "rotated grid", sources, probability, turn)


def random_designs(settings: Data) -> Iterator[Design]:
    """Equally many modular and clearly mixed designs, and the near misses drawn along the way."""
    sizes = cycle(MOST_LEVELS)
    for index in range(settings.designs_of_each_verdict):
        size = next(sizes)
        random, wanted = generator("random design", index), {"modular", "mixed", "near"}
        while wanted - {"near"}:
            sources, probability = random_design(size, random)
            prediction = predict(sources, probability)
            near = 1 < prediction.ratio < settings.near_boundary_below
            kind = "near" if near else prediction.verdict
            if kind in wanted:
                wanted.remove(kind)
                family = "near boundary" if near else "random"
                name = f"random-{3 * index + 2 - len(wanted)}"
                yield Design(name, family, sources, probability, np.eye(size))
