"""Each item's code in each of two subspaces, even if no sequence repeats an item (App. I.2)."""

import numpy as np
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.metrics.samples import level_codes, paired_samples


def difference_scheme(activity: ArrayLike, items: ArrayLike) -> tuple[Array, Array]:
    """Each item's code when it comes first, and when it comes second (Eq. 123).

    Sequences that differ in one place only are compared, so the other item cancels however the
    sequences were sampled. This is exact if the activity is a sum of one term for each item.

    Parameters
    ----------
    activity : array-like of shape (trials, neurons)
        While both items are held.
    items : array-like of shape (trials, 2)
        Each trial's first and second item.

    Returns
    -------
    pair of ndarray of shape (items, neurons)
        The first and the second item's centred encodings, with the items in sorted order.

    Examples
    --------
    >>> items = [(a, b) for a in range(3) for b in range(3) if a != b]
    >>> first, second = difference_scheme([a + 10 * b for a, b in items], items)
    >>> first.ravel(), second.ravel()
    (array([-1.,  0.,  1.]), array([-10.,   0.,  10.]))
    """
    samples = paired_samples(activity, items)
    if samples.sources.shape[1] != 2:
        raise InputError(f"Expected two items a trial, but got {samples.sources.shape[1]}.")
    codes = level_codes(samples.sources)
    counts = np.zeros(codes.max(axis=0) + 1)
    totals = np.zeros((*counts.shape, samples.activity.shape[1]))
    np.add.at(counts, tuple(codes.T), 1)
    np.add.at(totals, tuple(codes.T), samples.activity)
    means, seen = totals / np.maximum(counts, 1)[..., None], counts > 0
    return _row_encoding(means, seen), _row_encoding(means.swapaxes(0, 1), seen.T)


def _row_encoding(means: Array, seen: Array) -> Array:
    """g(a) - <g>: the mean over b of g(a) - g(b), each from the columns that rows a and b share."""
    shared = seen[:, None, :] & seen[None, :, :]
    if not shared.any(axis=2).all():
        raise InputError(
            "Two items never occur with the same partner, so their difference is unknown. "
            "The difference scheme needs more kinds of sequence."
        )
    share = shared / shared.sum(axis=2, keepdims=True)
    sums = np.einsum("abc,acn->abn", share, means)
    return (sums - sums.swapaxes(0, 1)).mean(axis=1)
