"""Apply the subspace measures to simulated codes whose true geometry is known."""

from itertools import permutations, product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import ortho_group

from neuropriors.arrays import Array
from neuropriors.metrics.difference_scheme import difference_scheme
from neuropriors.metrics.subspaces import principal_angles, subspace_correlation
from neuropriors.replication.core.runs import generator
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.memory.subspace_bias import Measure

# The paper's two figures, and the orthogonal planes at which Eq. 118 is said to be 0.
ANGLES = (72, 85, 90)


def estimates(settings: Measure) -> Tables:
    noisy = product(ANGLES, range(settings.draws))
    additive = product(settings.item_counts, range(settings.additive_draws))
    return {
        "noisy_planes": pd.DataFrame(noisy_planes(settings, *draw) for draw in noisy),
        "additive_codes": pd.DataFrame(additive_code(settings, *draw) for draw in additive),
    }


def planes(angle: float, neurons: int, rng: np.random.Generator) -> Array:
    """Two planes x two unit vectors x neurons, with both principal angles `angle` degrees."""
    first, normal = ortho_group.rvs(neurons, random_state=rng)[:4].reshape(2, 2, neurons)
    turn = np.radians(angle)
    return np.array([first, np.cos(turn) * first + np.sin(turn) * normal])


def as_encodings(vectors: Array) -> Array:
    """Each vector with its negative, so that centring over items leaves the planes as they are."""
    return np.concatenate([vectors, -vectors], axis=1)


def noisy_planes(settings: Measure, angle: int, seed: int) -> dict[str, Any]:
    condition = f"angle-{angle}"
    rng = generator(condition, seed)
    exact = planes(angle, settings.neurons, rng)
    noisy = as_encodings(rng.normal(exact, np.sqrt(settings.noise_variance)))
    first, second = principal_angles(*noisy)
    return {
        "condition": condition,
        "seed": seed,
        "angle": angle,
        "neurons": settings.neurons,
        "noise_variance": settings.noise_variance,
        "first_angle": first,
        "second_angle": second,
        "mean_angle": (first + second) / 2,
        "correlation": subspace_correlation(*noisy),
        "exact_correlation": subspace_correlation(*as_encodings(exact)),
    }


def additive_code(settings: Measure, items: int, seed: int) -> dict[str, Any]:
    """Recover g1 and g2 from g1(a) + g2(b) + c on every sequence with a != b."""
    condition = f"items-{items}"
    rng = generator(condition, seed)
    truth = rng.normal(size=(2, items, settings.neurons))
    truth -= truth.mean(axis=1, keepdims=True)
    sequences = np.array(list(permutations(range(items), 2)))
    activity = truth[0, sequences[:, 0]] + truth[1, sequences[:, 1]]
    activity += rng.normal(size=settings.neurons)
    averages = [[activity[at == item].mean(axis=0) for item in range(items)] for at in sequences.T]

    def error(estimate: Array) -> float:
        return float(np.linalg.norm(estimate - truth) / np.linalg.norm(truth))

    return {
        "condition": condition,
        "seed": seed,
        "items": items,
        "difference_error": error(np.array(difference_scheme(activity, sequences))),
        "averaging_error": error(averages - activity.mean(axis=0)),
    }
