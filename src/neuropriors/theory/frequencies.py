"""Whether a neuron saves energy by mixing two frequencies (App. A.6.2)."""

from math import gcd, pi

import numpy as np

from neuropriors.errors import InputError


def frequency_ratio(p: int, q: int) -> float:
    """The largest (1 + d^2) / h^2 of a neuron cos(pt) + d cos(qt + phase), to about 1e-5.

    The neuron is lowest between the closest two troughs of its waves, and it needs the least bias h
    when they are farthest apart. For coprime p and q, that is pi / pq.

    >>> round(frequency_ratio(1, 2), 3), round(frequency_ratio(2, 3), 3)
    (2.286, 1.0)
    """
    p, q = _coprime(p, q)
    between = np.linspace(0, 1, 1001)
    depths = np.cos([pi / q * between, pi / p * (1 - between)])
    angle = np.linspace(0, pi / 2, 1001)
    bias = (np.column_stack([np.cos(angle), np.sin(angle)]) @ depths).max(axis=1)
    return float(1 / bias.min() ** 2)


def mixing_phase(p: int, q: int) -> float:
    """The phase of cos(qt + phase) that keeps its troughs farthest from those of cos(pt)."""
    p, q = _coprime(p, q)
    return pi * (1 - (q + 1) / p)


def _coprime(p: int, q: int) -> tuple[int, int]:
    if min(p, q) < 1 or p == q or p % 1 or q % 1:
        raise InputError(f"Give two different positive whole frequencies, not {p} and {q}.")
    common = gcd(int(p), int(q))
    return int(p) // common, int(q) // common
