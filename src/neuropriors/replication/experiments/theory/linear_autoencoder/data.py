"""The three grids of Fig 1, as they are and rotated, and random designs of either verdict."""

import numpy as np

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import generator, label_arrays
from neuropriors.replication.experiments.shared.lattice import lattice
from neuropriors.replication.experiments.theory.designs import MOST_LEVELS, random_design
from neuropriors.replication.experiments.theory.linear_autoencoder import Data
from neuropriors.theory.verdict import predict

TURN = np.radians(30)
ROTATION = np.array([[np.cos(TURN), -np.sin(TURN)], [np.sin(TURN), np.cos(TURN)]])


def make(settings: Data) -> Arrays:
    """`condition` and `family` list the designs. A network sees only `sources @ rotation`.

    Each design has `sources.CONDITION`, `probability.CONDITION` and `rotation.CONDITION`.
    """
    labels, arrays = {}, {}

    def add(name: str, family: str, sources: Array, probability: Array, rotation: Array) -> None:
        labels[name] = {"family": family}
        arrays[f"sources.{name}"], arrays[f"probability.{name}"] = sources, probability
        arrays[f"rotation.{name}"] = rotation

    for name, sources in grids().items():
        even = np.full(len(sources), 1 / len(sources))
        add(name, "grid", sources, even, np.eye(2))
        add(f"{name}-rotated", "rotated grid", sources, even, ROTATION)
    for index, size in enumerate(np.resize(list(MOST_LEVELS), settings.designs_of_each_verdict)):
        drawn = one_of_each(size, settings.near_boundary_below, generator("random design", index))
        for number, (kind, design) in enumerate(drawn.items(), start=3 * index):
            family = "near boundary" if kind == "near" else "random"
            add(f"random-{number}", family, *design, np.eye(size))
    return label_arrays(labels) | arrays


def grids() -> Arrays:
    """A 5 x 5 grid on [-1, 1]^2, with cells cut from its lower left corner."""
    a, b = 4 * lattice([5, 5]).T
    kept = {
        "cut-6": a + b >= 3,
        "cut-6-but-one": (a + b >= 3) | ((a == 1) & (b == 1)),
        "cut-3": a + b >= 2,
    }
    return {name: np.column_stack([a, b])[cells] / 2 - 1 for name, cells in kept.items()}


def one_of_each(size: int, near: float, rng: np.random.Generator) -> dict[str, tuple[Array, Array]]:
    """A modular design and a clearly mixed one, and the first near miss drawn along the way."""
    drawn: dict[str, tuple[Array, Array]] = {}
    while not {"modular", "mixed"} <= drawn.keys():
        design = random_design(size, rng)
        prediction = predict(*design)
        drawn.setdefault("near" if 1 < prediction.ratio < near else prediction.verdict, design)
    return drawn
