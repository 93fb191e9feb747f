"""How the subspaces that hold two remembered items are aligned (App. I).

An encoding is items x neurons: the activity that stands for each item in one subspace.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import subspace_angles

from neuropriors.arrays import Array
from neuropriors.errors import InputError


def principal_angles(first: ArrayLike, second: ArrayLike, dimensions: int | None = None) -> Array:
    """Principal angles between two encodings, in degrees, smallest first.

    Each subspace is spanned by the leading `dimensions` principal components of its encoding, or
    by all of them. Noise biases the angles; `subspace_correlation` is safer near 90 degrees.

    >>> principal_angles([[1, 0], [-1, 0]], [[1, 1], [-1, -1]]).round(6)
    array([45.])
    """
    bases = [_components(encoding, dimensions) for encoding in _centred(first, second)]
    return np.sort(np.degrees(subspace_angles(*bases)))


def subspace_correlation(first: ArrayLike, second: ArrayLike) -> float:
    """Eq. 118: the correlation over neurons of an item's two centred codes, averaged over items.

    Noise shrinks it towards 0; `split_half_correlation` removes that bias.
    """
    return split_half_correlation((first, second), (first, second))


def split_half_correlation(
    half: tuple[ArrayLike, ArrayLike], other_half: tuple[ArrayLike, ArrayLike]
) -> float:
    """Eq. 118 from two estimates of (first, second), made from independent halves of the trials.

    Every product is taken across the halves, so their noise adds nothing to it on average. The
    result can pass 1, and is NaN if some item's code has no variance that the halves agree on.
    """
    first, second, other_first, other_second = _centred(*half, *other_half)
    covariance = (_covariance(first, other_second) + _covariance(other_first, second)) / 2
    variances = np.array([_covariance(first, other_first), _covariance(second, other_second)])
    if (variances <= 0).any():
        return float("nan")
    return float((covariance / np.sqrt(variances).prod(axis=0)).mean())


def size_ratio(first: ArrayLike, second: ArrayLike) -> float:
    """Mean length of the first encoding's centred vectors over that of the second's (App. I.4)."""
    sizes = np.linalg.norm(_centred(first, second), axis=2).mean(axis=1)
    return float(sizes[0] / sizes[1]) if sizes[1] > 0 else float("nan")


def half_neuron_spread(
    measure: Callable[[Array, Array], float], first: ArrayLike, second: ArrayLike, seed: int = 0
) -> tuple[float, float]:
    """The paper's error bar: mean and sd of `measure` over 200 random halves of the neurons."""
    encodings = _centred(first, second)
    neurons, rng = encodings.shape[2], np.random.default_rng(seed)
    if neurons < 4:
        raise InputError(f"Halving the neurons needs at least 4, and there are {neurons}.")
    draws = [
        measure(*encodings[:, :, rng.choice(neurons, neurons // 2, replace=False)])
        for _ in range(200)
    ]
    return float(np.mean(draws)), float(np.std(draws, ddof=1))


def _centred(*encodings: ArrayLike) -> Array:
    """Encodings x items x neurons, less each encoding's mean over items."""
    shapes = [np.shape(encoding) for encoding in encodings]
    if len(set(shapes)) > 1 or len(shapes[0]) != 2 or min(shapes[0]) < 2:
        raise InputError(
            f"Encodings must be items x neurons, at least 2 x 2 and of one shape, but got {shapes}."
        )
    stack = np.array(encodings, dtype=float)
    if not np.isfinite(stack).all():
        raise InputError("The encodings have missing or infinite values. Drop those neurons.")
    return stack - stack.mean(axis=1, keepdims=True)


def _components(centred: Array, dimensions: int | None) -> Array:
    """Neurons x dimensions: the leading principal components."""
    _, sizes, components = np.linalg.svd(centred, full_matrices=False)
    # Centring leaves a direction of rounding error, as large as 1e-7 if the data were float32.
    rank = int((sizes > 1e-6 * sizes[0]).sum())
    kept = rank if dimensions is None else dimensions
    if not 1 <= kept <= rank:
        raise InputError(f"An encoding spans {rank} dimensions, so it has no subspace of {kept}.")
    return components[:kept].T


def _covariance(first: Array, second: Array) -> Array:
    """For each item, the covariance over neurons."""
    return ((first - first.mean(axis=1, keepdims=True)) * second).mean(axis=1)
