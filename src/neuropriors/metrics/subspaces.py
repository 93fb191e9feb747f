"""How the subspaces that hold two remembered items are aligned (App. I).

An encoding is items x neurons: the activity that stands for each item in one subspace.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import subspace_angles

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import as_count, as_floats, check_row_order


def principal_angles(first: ArrayLike, second: ArrayLike, dimensions: int | None = None) -> Array:
    """The principal angles between two encodings.

    Noise biases the angles; `subspace_correlation` is safer near 90 degrees.

    Parameters
    ----------
    first, second : array-like of shape (items, neurons)
        The activity that stands for each item, in each subspace.
    dimensions : int, optional
        How many leading principal components span each subspace. By default, all.

    Returns
    -------
    ndarray
        In degrees, smallest first.

    Examples
    --------
    >>> principal_angles([[1, 0], [-1, 0]], [[1, 1], [-1, -1]]).round(6)
    array([45.])
    """
    bases = [_components(encoding, dimensions) for encoding in _centred(first, second)]
    return np.sort(np.degrees(subspace_angles(*bases)))


def subspace_correlation(first: ArrayLike, second: ArrayLike) -> float:
    """The correlation over neurons of an item's two centred codes, averaged over items (Eq. 118).

    Parameters
    ----------
    first, second : array-like of shape (items, neurons)
        The activity that stands for each item, in each subspace.

    Returns
    -------
    float
        From -1 to 1. Noise shrinks it towards 0; `split_half_correlation` removes that bias.

    Examples
    --------
    >>> code = np.eye(3)
    >>> round(subspace_correlation(code, -2 * code), 6)
    -1.0
    """
    return split_half_correlation((first, second), (first, second))


def split_half_correlation(
    half: tuple[ArrayLike, ArrayLike], other_half: tuple[ArrayLike, ArrayLike]
) -> float:
    """`subspace_correlation` without the bias of noise.

    Every product is taken across the halves, so their noise adds nothing to it on average.

    Parameters
    ----------
    half, other_half : pair of array-like of shape (items, neurons)
        Two estimates of (first, second), made from independent halves of the trials.

    Returns
    -------
    float
        It can pass 1, and is NaN if some item's code has no variance that the halves agree on.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> half, other_half = rng.normal(size=(4, 5000)) + rng.normal(size=(2, 2, 4, 5000))
    >>> round(subspace_correlation(*half), 1), round(split_half_correlation(half, other_half), 1)
    (0.5, 1.0)
    """
    first, second, other_first, other_second = _centred(*half, *other_half)
    covariance = (_covariance(first, other_second) + _covariance(other_first, second)) / 2
    variances = np.array([_covariance(first, other_first), _covariance(second, other_second)])
    if (variances <= 0).any():
        return float("nan")
    return float((covariance / np.sqrt(variances).prod(axis=0)).mean())


def size_ratio(first: ArrayLike, second: ArrayLike) -> float:
    """The mean length of one encoding's centred vectors over that of another's (App. I.4).

    Parameters
    ----------
    first, second : array-like of shape (items, neurons)
        The activity that stands for each item, in each subspace.

    Returns
    -------
    float
        NaN if `second` is the same for every item.

    Examples
    --------
    >>> size_ratio(2 * np.eye(3), np.eye(3))
    2.0
    """
    sizes = np.linalg.norm(_centred(first, second), axis=2).mean(axis=1)
    return float(sizes[0] / sizes[1]) if sizes[1] > 0 else float("nan")


def half_neuron_spread(
    measure: Callable[[Array, Array], float], first: ArrayLike, second: ArrayLike, seed: int = 0
) -> tuple[float, float]:
    """The paper's error bar: how a measure varies over 200 random halves of the neurons.

    Parameters
    ----------
    measure : callable
        Of two encodings, such as `subspace_correlation`.
    first, second : array-like of shape (items, neurons)
        The activity that stands for each item, in each subspace.
    seed : int, default 0
        Seeds the halves.

    Returns
    -------
    pair of float
        The measure's mean and standard deviation over the halves.

    Examples
    --------
    >>> code = np.random.default_rng(0).normal(size=(3, 20))
    >>> half_neuron_spread(size_ratio, 2 * code, code)
    (2.0, 0.0)
    """
    encodings = _centred(first, second)
    neurons, rng = encodings.shape[2], np.random.default_rng(seed)
    if neurons < 4:
        raise InputError(f"Halving the neurons needs at least 4, and there are {neurons}.")
    draws = [
        measure(*encodings[:, :, rng.choice(neurons, neurons // 2, replace=False)])
        for _ in range(200)
    ]
    return float(np.mean(draws)), float(np.std(draws, ddof=1))


def _centred(*encodings: Any) -> Array:
    """Encodings x items x neurons, less each encoding's mean over items."""
    for other in encodings[1:]:
        check_row_order(first=encodings[0], second=other)
        if hasattr(encodings[0], "columns") and hasattr(other, "columns"):
            check_row_order(**{"first.T": encodings[0].T, "second.T": other.T})
    arrays = [as_floats(encoding, "encoding") for encoding in encodings]
    shapes = [array.shape for array in arrays]
    if len(set(shapes)) > 1 or len(shapes[0]) != 2 or min(shapes[0]) < 2:
        raise InputError(
            f"Encodings must be items x neurons, at least 2 x 2 and of one shape, but got {shapes}."
        )
    stack = np.array(arrays)
    if not np.isfinite(stack).all():
        raise InputError("The encodings have missing or infinite values. Drop those neurons.")
    return stack - stack.mean(axis=1, keepdims=True)


def _components(centred: Array, dimensions: int | None) -> Array:
    """Neurons x dimensions: the leading principal components."""
    _, sizes, components = np.linalg.svd(centred, full_matrices=False)
    # Centring leaves a direction of rounding error, as large as 1e-7 if the data were float32.
    rank = int((sizes > 1e-6 * sizes[0]).sum())
    kept = rank if dimensions is None else as_count(dimensions, "dimensions", least=0)
    if not 1 <= kept <= rank:
        raise InputError(f"An encoding spans {rank} dimensions, so it has no subspace of {kept}.")
    return components[:kept].T


def _covariance(first: Array, second: Array) -> Array:
    """For each item, the covariance over neurons."""
    return ((first - first.mean(axis=1, keepdims=True)) * second).mean(axis=1)
