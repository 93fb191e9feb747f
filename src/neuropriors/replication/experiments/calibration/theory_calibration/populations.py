"""Three designs on a 4 x 4 grid, and Poisson neurons that do and don't follow the theory."""

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.theory import optimum

GRID = pd.DataFrame(np.indices((4, 4)).reshape(2, -1).T, columns=["x", "y"])
DESIGNS = {
    "triangle": GRID[GRID.x <= GRID.y],
    "band": GRID[(GRID.x - GRID.y).abs() <= 1],
    "full": GRID,
}
EQUALLY, BY_ENERGY = "theory, shared equally", "theory, shared by energy"
OWN_GAINS, FEW = "theory, with its own gains", "theory, few and weak"
MODULAR, OPPOSITE, EVEN, RANDOM = "modular", "opposite signs", "evenly mixed", "randomly mixed"


def populations(design: str) -> tuple[str, ...]:
    """Those worth trying. On the full grid, the theory's neurons are modular and all alike."""
    if design == "full":
        return EQUALLY, BY_ENERGY, FEW, EVEN, RANDOM
    return EQUALLY, BY_ENERGY, OWN_GAINS, FEW, MODULAR, OPPOSITE, RANDOM


def tuning_curves(design: str, population: str, neurons: int, rng: np.random.Generator) -> Array:
    """Conditions x neurons. Each runs from 0 to 1, or with `OWN_GAINS` the strongest does."""
    conditions = DESIGNS[design].to_numpy()
    sources = (conditions - conditions.mean(axis=0)) / conditions.std(axis=0)
    encoder = optimum(sources).encoder
    energy = np.vecdot(encoder, encoder)
    weights = rng.choice(
        encoder, neurons, p=energy / energy.sum() if population == BY_ENERGY else None
    )
    if population == MODULAR:
        weights = rng.choice(np.vstack([np.eye(2), -np.eye(2)]), neurons)
    elif population == OPPOSITE:
        weights = weights * [1, -1]
    elif population == EVEN:
        weights = rng.choice([-1, 1], (neurons, 2))
    elif population == RANDOM:
        weights = rng.normal(size=(neurons, 2))
    curves = sources @ weights.T
    curves -= curves.min(axis=0)
    return curves / curves.max(axis=None if population == OWN_GAINS else 0)
