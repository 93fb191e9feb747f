"""CInfoM on recordings, beside the value that it gives to the same neurons by chance."""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.metrics.cinfom import conditioning
from neuropriors.metrics.information import ross_information
from neuropriors.metrics.modularity import ROUNDING, selectivity
from neuropriors.metrics.responses import find_conditions, with_progress
from neuropriors.metrics.samples import paired_samples

NEIGHBOURS = 3
# Trials are shuffled until about this many neurons have been seen, for a standard error near 0.02.
SHUFFLED_NEURONS = 500


@dataclass(frozen=True)
class RecordedCinfom:
    """Each neuron's term of Eq. 108, or NaN if it has no information."""

    observed: Array
    shuffled: Array  # shuffles x neurons

    def scores(self, neurons: Array | slice = slice(None)) -> tuple[float, float]:
        """CInfoM of these neurons, with the true labels and with shuffled ones."""
        return _mean(self.observed[neurons]), _mean(self.shuffled[:, neurons])


def recorded_cinfom(
    activity: ArrayLike, sources: ArrayLike, *, progress: bool = False, seed: int = 0
) -> RecordedCinfom:
    """CInfoM from each neuron's own trials, where NaN marks one that was not recorded.

    Every neuron counts as active, since a recorded neuron's gain is arbitrary.
    """
    samples = paired_samples(activity, sources, allow_missing=True)
    conditions, rng = find_conditions(samples), np.random.default_rng(seed)
    order = np.argsort(conditions.of_trial)
    levels = conditions.levels[conditions.of_trial[order]]

    @lru_cache(maxsize=16)
    def design(present: bytes) -> tuple[list[Array], Array] | None:
        own = levels[np.frombuffer(present, dtype=bool)]
        if len(np.unique(own, axis=0)) == len(own):
            return None
        try:
            joint, others, uncertainty = conditioning(own, tuple(samples.sources.columns))
        except InputError:  # on this neuron's trials, the other sources determine one
            return None
        return [joint, *others], uncertainty

    shuffles = min(20, ceil(SHUFFLED_NEURONS / len(samples.neurons)))
    terms = np.full((1 + shuffles, len(samples.neurons)), np.nan)
    for neuron in with_progress(range(len(samples.neurons)), "Estimating CInfoM", progress):
        values = samples.activity[order, neuron]
        present = ~np.isnan(values)
        if (own_design := design(present.tobytes())) is not None:
            shuffled = rng.permuted(np.tile(np.sort(values[present]), (shuffles, 1)), axis=1)
            terms[:, neuron] = _terms(np.vstack([values[present], shuffled]).T, *own_design)
    return RecordedCinfom(terms[0], terms[1:])


def _terms(activity: Array, labellings: list[Array], uncertainty: Array) -> Array:
    information = np.maximum(ross_information(activity, labellings, NEIGHBOURS), 0)
    matrix = np.minimum((information[0] - information[1:]) / uncertainty[:, None], 1)
    return selectivity(np.where((matrix > ROUNDING).any(axis=0), matrix, np.nan))


def _mean(terms: Array) -> float:
    return 0.0 if np.isnan(terms).all() else float(np.nanmean(terms))
