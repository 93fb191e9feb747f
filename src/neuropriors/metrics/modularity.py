"""From a sources x neurons matrix to one modularity score (Eq. 108)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from neuropriors.arrays import Array

# A neuron is active if its range exceeds this share of the largest range.
ACTIVE_SHARE = 0.1
# A share of a variance or of an entropy below this is rounding error.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Modularity:
    """What each neuron knows of each source, and the score that sums it up.

    Attributes
    ----------
    matrix : ndarray of shape (sources, neurons)
        It keeps an estimate's sign, so noise can make an entry negative.
    active : ndarray of shape (neurons,)
        Whether a neuron's range exceeds a tenth of the largest.
    sources, neurons : tuple of str
        Their names.

    Examples
    --------
    >>> from neuropriors.metrics import linear_cinfom
    >>> found = linear_cinfom([0, 0, 1, 1], [[0, 0], [0, 1], [1, 0], [1, 1]])
    >>> found.score, found.matrix.ravel()
    (1.0, array([1., 0.]))
    """

    matrix: Array
    active: Array
    sources: tuple[str, ...]
    neurons: tuple[str, ...]

    @property
    def used(self) -> Array:
        """The neurons that enter the score: active, and with a positive entry."""
        return self.active & (self.matrix > 0).any(axis=0)

    @property
    def score(self) -> float:
        """Eq. 108: 0 for evenly mixed (or no neuron used), 1 for a single source a neuron."""
        if not self.used.any():
            return 0.0
        return float(selectivity(self.matrix[:, self.used]).mean())

    def to_frame(self) -> pd.DataFrame:
        """A row for each source and neuron: `source`, `neuron`, `information`, `used`."""
        index = pd.MultiIndex.from_product([self.sources, self.neurons], names=["source", "neuron"])
        used = np.tile(self.used, len(self.sources))
        return pd.DataFrame({"information": self.matrix.ravel(), "used": used}, index).reset_index()


def active_neurons(activity: Array) -> Array:
    """Which columns of `activity` (samples x neurons) vary enough to count, by the paper's rule."""
    ranges = np.ptp(activity, axis=0)
    return ranges > ACTIVE_SHARE * ranges.max()


def selectivity(matrix: Array) -> Array:
    """Each neuron's term of Eq. 108: its largest source's share, rescaled from chance to [0, 1].

    >>> selectivity(np.array([[1.0, 0.5, 0.75], [0.0, 0.5, 0.25]]))
    array([1. , 0. , 0.5])
    """
    positive = np.maximum(matrix, 0)
    chance = 1 / len(matrix)
    return (positive.max(axis=0) / positive.sum(axis=0) - chance) / (1 - chance)
