"""Small discrete designs on which to test the range theory."""

import numpy as np

from neuropriors.arrays import Array
from neuropriors.replication.experiments.shared.lattice import lattice

MOST_LEVELS = {2: 6, 3: 4, 4: 3}


def random_design(sources: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Standardised points x sources, and their probabilities: a lattice with cells left out.

    One corner always goes, because a design with every corner is modular for a trivial reason.
    """
    while True:
        points = lattice(random.integers(2, MOST_LEVELS[sources] + 1, sources).tolist())
        kept = random.random(len(points)) < random.uniform(0.5, 1)
        kept[random.choice(np.flatnonzero((points % 1 == 0).all(axis=1)))] = False
        points = points[kept]
        if len(points) > sources and np.linalg.matrix_rank(points - points[0]) == sources:
            counts = random.integers(1, 5, len(points))
            probability = counts / counts.sum()
            centred = points - probability @ points
            return centred / np.sqrt(probability @ centred**2), probability
