"""Joint distributions of a hidden unit of one teacher and its partner in the other.

Each is a table of probabilities on a square grid, uniform within a cell, so its multiinformation
is exact and the two families can be matched on it.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq

from neuropriors.arrays import Array, Arrays
from neuropriors.errors import InputError
from neuropriors.metrics.multiinformation import multiinformation
from neuropriors.replication.experiments.recurrent.teacher_student import Data


def make(settings: Data) -> Arrays:
    """The independent baseline, and each family at each level."""
    bins = settings.bins
    uniform, ridge = band(bins, 1), band(bins, settings.band)
    families: dict[str, Callable[[float], Array]] = {
        "corner": lambda cut: band(bins, 1 - cut),
        "correlated": lambda share: share * ridge + (1 - share) * uniform,
    }
    rows = [("independent", "independent", 0.0, uniform)]
    for name, family in families.items():
        for rank, level in enumerate(sorted(set(settings.levels)), start=1):
            rows.append((f"{name}-{rank}", name, level, at_level(name, family, level)))
    columns = "condition", "manipulation", "multiinformation", "probability"
    return dict(zip(columns, map(np.array, zip(*rows, strict=True)), strict=True))


def band(bins: int, width: float) -> Array:
    """Uniform within `width` of the diagonal, and fading to nothing over the next cell."""
    first, second = np.indices((bins, bins))
    weights = np.clip(1 + width * (bins - 1) - abs(first - second), 0, 1)
    return weights / weights.sum()


def dependence(table: Array) -> float:
    """The normalised multiinformation (Eq. 110) of a table of probabilities."""
    return multiinformation(np.indices(table.shape).reshape(2, -1).T, table.ravel())


def at_level(name: str, family: Callable[[float], Array], level: float) -> Array:
    """The member, from 0 (independent) to 1, of a family that has the given multiinformation."""
    if level >= (most := dependence(family(1))):
        raise InputError(
            f"The {name} family can't reach a multiinformation of {level:g}, only {most:.3g}. "
            "Lower teacher-student.data.levels, or narrow its band."
        )
    return family(brentq(lambda strength: dependence(family(strength)) - level, 0, 1))
