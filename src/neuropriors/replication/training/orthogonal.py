"""Random orthogonal weights."""

import numpy as np

from neuropriors.arrays import Array


def orthogonal(rows: int, columns: int, rng: np.random.Generator) -> Array:
    """A uniformly random matrix whose rows, or columns if they are fewer, are orthonormal.

    >>> w = orthogonal(2, 5, np.random.default_rng(0))
    >>> np.allclose(w @ w.T, np.eye(2))
    True
    """
    q, r = np.linalg.qr(rng.normal(size=(max(rows, columns),) * 2))
    return (q * np.sign(np.diag(r)))[:rows, :columns]
